package dev.ebb.daemon;

/**
 * Keeps the heap near what is live. Left alone, the JVM lets old garbage fill the whole heap before it collects any,
 * and a small heap would refuse large cluster files and floods of edges.
 */
public final class HeapKeeper {
    private final long slackBytes;
    private final double share;
    private final int restsPerPause;
    private long restsUntil = System.nanoTime();
    private long limit;

    /** Garbage may come to this much, or to half of what is live. */
    public HeapKeeper(int slackMebibytes) {
        this(slackMebibytes, 0.5, 0);
    }

    /** For a heap whose collection takes seconds. Garbage may come to a quarter, or to more while collecting would take a twentieth of the time. */
    public static HeapKeeper ofLargeHeap(int slackMebibytes) {
        return new HeapKeeper(slackMebibytes, 0.25, 20);
    }

    private HeapKeeper(int slackMebibytes, double share, int restsPerPause) {
        this.share = share;
        this.restsPerPause = restsPerPause;
        slackBytes = (long) slackMebibytes << 20;
        limit = used() + slackBytes;
    }

    public void step() {
        long began = System.nanoTime();
        if (used() > limit && began - restsUntil >= 0) {
            System.gc();
            restsUntil = began + (System.nanoTime() - began) * restsPerPause;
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
