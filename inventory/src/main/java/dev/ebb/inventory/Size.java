package dev.ebb.inventory;

/** A container's request and limit of one resource, in millicores or bytes. Each is 0 if it has none. */
public record Size(long request, long limit) {
    public static final Size NONE = new Size(0, 0);
}
