package dev.ebb.inventory;

/** A container's request and limit of one resource, in millicores or bytes. Each is 0 if it has none. */
public record Size(long request, long limit) {
    public static final Size NONE = new Size(0, 0);

    public Size max(Size other) {
        return new Size(Math.max(request, other.request), Math.max(limit, other.limit));
    }

    public Size min(Size other) {
        return new Size(Math.min(request, other.request), Math.min(limit, other.limit));
    }
}
