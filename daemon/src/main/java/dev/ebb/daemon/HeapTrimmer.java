package dev.ebb.daemon;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
/**
 * Keeps the heap near what is in use. The serial collector grows the old generation up to its limit before it collects any of it, so a
 * controller with little to hold would come to fill its pod's limit too. For one thread.
 */
public final class HeapTrimmer {
    private static final long LEAST_GROWTH_BYTES = 32 << 20;

    /** Of the heap's pools, only the old generation has thresholds. */
    private final List<MemoryPoolMXBean> old = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
            .toList();

    /** Collects all garbage, if the old generation has grown by a quarter since that was last done. */
    public void step() {
        for (MemoryPoolMXBean pool : old) {
            long live = pool.getCollectionUsage().getUsed();
            if (pool.getUsage().getUsed() > live + Math.max(LEAST_GROWTH_BYTES, live / 4)) {
                System.gc();
            }
        }
    }
}
