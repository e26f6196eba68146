package dev.ebb.common;

import java.time.Duration;
import java.time.Instant;

/** Spaces out the warnings of a fault that lasts. For one thread at a time. */
public final class Throttle {
    private final Duration every;
    private Instant quietUntil = Instant.MIN;

    public Throttle(Duration every) {
        this.every = every;
    }

    /** Whether to warn now. A yes starts a quiet time. */
    public boolean allows(Instant now) {
        if (now.isBefore(quietUntil)) {
            return false;
        }
        quietUntil = now.plus(every);
        return true;
    }

    /** The fault is over, so the next one is told at once. */
    public void reset() {
        quietUntil = Instant.MIN;
    }
}
