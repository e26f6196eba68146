package dev.ebb.daemon;

/**
 * Keeps the heap near what is live. Left alone, the JVM lets old garbage fill the whole heap before it collects any,
 * and a small heap would refuse large cluster files and floods of edges.
 */
public final class HeapKeeper {
    private final long slackBytes;
    private final double share;
    private long limit;

    /** Garbage may come to this much, or to half of what is live. */
    public HeapKeeper(int slackMebibytes) {
        this(slackMebibytes, 0.5);
    }

    /** Or to this share of it. */
    public HeapKeeper(int slackMebibytes, double share) {
        this.share = share;
        slackBytes = (long) slackMebibytes << 20;
        limit = used() + slackBytes;
    }

    public void step() {
        if (used() > limit) {
            System.gc();
            long live = used();
            limit = live + Math.max(slackBytes, (long) (live * share));
        }
    }

    /** For when much has just become garbage. */
    public void release() {
        limit = Math.min(limit, slackBytes);
        step();
    }

    private static long used() {
        Runtime runtime = Runtime.getRuntime();
        return runtime.totalMemory() - runtime.freeMemory();
    }
}
