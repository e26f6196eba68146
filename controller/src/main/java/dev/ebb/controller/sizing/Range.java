package dev.ebb.controller.sizing;

/** From {@code min} to {@code max}, with both. It is empty if they cross. */
record Range(long min, long max) {
    /** More than any machine has, and exact as a double. */
    static final long MOST = 1L << 50;

    static final Range ANY = new Range(1, MOST);

    Range and(Range other) {
        long least = Math.max(min, other.min);
        long most = Math.min(max, other.max);
        return new Range(least, most);
    }

    Range atLeast(double least) {
        return new Range(Math.max(min, (long) Math.ceil(least)), max);
    }

    Range atMost(double most) {
        return new Range(min, Math.min(max, (long) most));
    }

    boolean isEmpty() {
        return min > max;
    }

    boolean has(long amount) {
        return amount >= min && amount <= max;
    }

    long nearest(long amount) {
        return Math.clamp(amount, min, max);
    }
}
