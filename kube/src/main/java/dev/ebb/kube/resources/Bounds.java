package dev.ebb.kube.resources;

/** From {@code min} to {@code max}, with both. It is empty if they cross. */
public record Bounds(long min, long max) {
    /** More than any machine has, and exact as a double. */
    public static final long MOST = 1L << 50;

    public static final Bounds ANY = new Bounds(1, MOST);

    public Bounds and(Bounds other) {
        long least = Math.max(min, other.min);
        long most = Math.min(max, other.max);
        return new Bounds(least, most);
    }

    public Bounds atLeast(double least) {
        return new Bounds(Math.max(min, (long) Math.ceil(least)), max);
    }

    public Bounds atMost(double most) {
        return new Bounds(min, Math.min(max, (long) most));
    }

    public boolean isEmpty() {
        return min > max;
    }

    public boolean has(long amount) {
        return amount >= min && amount <= max;
    }

    public long nearest(long amount) {
        return Math.clamp(amount, min, max);
    }
}
