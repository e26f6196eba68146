package dev.ebb.cli;

/**
 * Keeps the heap near what is live. Left alone, the JVM lets old garbage fill a quarter of the machine before it
 * collects any, and a fixed limit would refuse large cluster files.
 */
final class HeapKeeper {
    private static final long SLACK_BYTES = 64 << 20;

    private long limit = used() + SLACK_BYTES;

    void step() {
        if (used() > limit) {
            System.gc();
            long live = used();
            limit = live + Math.max(SLACK_BYTES, live / 2);
        }
    }

    private static long used() {
        Runtime runtime = Runtime.getRuntime();
        return runtime.totalMemory() - runtime.freeMemory();
    }
}
