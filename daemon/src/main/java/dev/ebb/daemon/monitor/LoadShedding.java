package dev.ebb.daemon.monitor;

import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether the process uses more CPU than it should. One thread steps it; any may ask. */
final class LoadShedding {
    static final Duration WINDOW = Duration.ofSeconds(5);

    /** Shedding lowers the load, so it ends only well below the threshold. */
    private static final double RESUME_BELOW = 0.8;

    private static final Logger LOG = LoggerFactory.getLogger(LoadShedding.class);

    final CpuThreshold threshold;
    private final Supplier<Duration> cpuTime;
    private Instant windowStart;
    private Duration usedBefore;
    private volatile boolean on;

    LoadShedding(CpuThreshold threshold, Supplier<Duration> cpuTime, Instant now) {
        this.threshold = threshold;
        this.cpuTime = cpuTime;
        windowStart = now;
        usedBefore = cpuTime.get();
    }

    void step(Instant now) {
        Duration elapsed = Duration.between(windowStart, now);
        if (elapsed.compareTo(WINDOW) < 0) {
            return;
        }
        Duration used = cpuTime.get();
        double cores = (double) used.minus(usedBefore).toNanos() / elapsed.toNanos();
        windowStart = now;
        usedBefore = used;
        if (!on && cores > threshold.cores()) {
            on = true;
            LOG.warn("shedding load, as {} millicores are above --cpu-threshold", Math.round(cores * 1000));
        } else if (on && cores < RESUME_BELOW * threshold.cores()) {
            on = false;
            LOG.info("no longer shedding load");
        }
    }

    boolean isOn() {
        return on;
    }
}
