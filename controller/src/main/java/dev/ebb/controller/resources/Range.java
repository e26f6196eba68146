package dev.ebb.controller.resources;

/** From {@code min} to {@code max}, with both. It is empty if they cross. */
public record Range(long min, long max) {
    /** More than any machine has, and exact as a double. */
    public static final long MOST = 1L << 50;

    public static final Range ANY = new Range(1, MOST);

    public Range and(Range other) {
        long least = Math.max(min, other.min);
        long most = Math.min(max, other.max);
        return new Range(least, most);
    }

    public Range atLeast(double least) {
        return new Range(Math.max(min, (long) Math.ceil(least)), max);
    }

    public Range atMost(double most) {
        return new Range(min, Math.min(max, (long) most));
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
