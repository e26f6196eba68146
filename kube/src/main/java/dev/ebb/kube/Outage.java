package dev.ebb.kube;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;

/** A run of failures at one task. It spaces out the retries, and logs the 1st, 8th, 64th and so on, and the end. */
public final class Outage {
    private static final Duration FIRST_WAIT = Duration.ofMillis(250);

    private final Logger log;
    private final String task;
    private final Duration longestWait;
    private long failures;
    private long nextLogged = 1;

    /** {@code task} completes "Can't ...". */
    public Outage(Logger log, String task, Duration longestWait) {
        this.log = log;
        this.task = task;
        this.longestWait = longestWait;
    }

    /** Returns how long to wait before the next try. */
    public synchronized Duration failed(String cause) {
        if (++failures == nextLogged) {
            nextLogged *= 8;
            log.warn("Can't {}, and will keep trying: {}", task, cause);
        }
        Duration wait = FIRST_WAIT.multipliedBy(1L << Math.min(failures - 1, 20));
        return jittered(wait.compareTo(longestWait) < 0 ? wait : longestWait);
    }

    public synchronized void over() {
        if (failures > 0) {
            log.info("Can {} again", task);
        }
        failures = 0;
        nextLogged = 1;
    }

    /** Between half of it and all of it, so that the agents of a cluster don't return in step. */
    static Duration jittered(Duration wait) {
        return wait.minusMillis(ThreadLocalRandom.current().nextLong(wait.toMillis() / 2 + 1));
    }
}
