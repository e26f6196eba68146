package dev.ebb.controller.clockwork;

/** What a report counts of an edge. Each has rhythms of its own, so a request and its reply may come in two reports. */
enum Measure {
    /** A request only a few bytes long must stand out beside a check. */
    TO_SERVER(2, 0, 6, 0.02),
    /** Replies have dates, counters and compression in them. */
    TO_CLIENT(4, 0.01, 16, 0.1),
    /** Those that carry no request. */
    CONNECTIONS(0, 0, 0, 0);

    private final int leastBytes;
    private final double leastShare;
    private final int mostBytes;
    private final double mostShare;

    Measure(int leastBytes, double leastShare, int mostBytes, double mostShare) {
        this.leastBytes = leastBytes;
        this.leastShare = leastShare;
        this.mostBytes = mostBytes;
        this.mostShare = mostShare;
    }

    /** How far any beat may be from its rhythm's size. */
    double widest(double size) {
        return mostBytes + mostShare * size;
    }

    /** The same for a rhythm whose sizes have been off by {@code spread} on average. */
    double tolerance(double size, double spread) {
        return Math.min(widest(size), leastBytes + leastShare * size + 4 * spread);
    }
}
