package dev.ebb.cli;

/**
 * Keeps the heap near what is live. Left alone, the JVM lets old garbage fill a quarter of the machine before it
 * collects any, and a fixed limit would refuse large cluster files.
 */
final class HeapKeeper {
    private static final long SLACK_BYTES = 48 << 20;

    private long limit = used() + SLACK_BYTES;

    void step() {
        if (used() > limit) {
            System.gc();
            long live = used();
            limit = live + Math.max(SLACK_BYTES, live / 2);
        }
    }

    /** For when much has just become garbage. */
    void release() {
        limit = Math.min(limit, SLACK_BYTES);
        step();
    }

    private static long used() {
        Runtime runtime = Runtime.getRuntime();
        return runtime.totalMemory() - runtime.freeMemory();
    }
}
