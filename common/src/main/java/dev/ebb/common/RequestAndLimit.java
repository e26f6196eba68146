package dev.ebb.common;

/** A container's request and limit of one resource, in millicores or bytes. Each is 0 if it has none. */
public record RequestAndLimit(long request, long limit) {
    public static final RequestAndLimit NONE = new RequestAndLimit(0, 0);

    public RequestAndLimit max(RequestAndLimit other) {
        return new RequestAndLimit(Math.max(request, other.request), Math.max(limit, other.limit));
    }

    public RequestAndLimit min(RequestAndLimit other) {
        return new RequestAndLimit(Math.min(request, other.request), Math.min(limit, other.limit));
    }
}
