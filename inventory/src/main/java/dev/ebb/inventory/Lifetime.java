package dev.ebb.inventory;

import dev.ebb.common.Times;
import java.time.Duration;
import java.time.Instant;

/**
 * When an object held its addresses.
 *
 * @param until {@link Instant#MAX} while it lives
 * @param endKnown whether {@code until} is when it really ended, rather than when a watch, which lags, said so
 */
public record Lifetime(Instant from, Instant until, boolean endKnown) {
    public static Lifetime since(Instant from) {
        return new Lifetime(from, Instant.MAX, false);
    }

    public boolean ended() {
        return !until.equals(Instant.MAX);
    }

    /** How far outside this life a time lies; zero only if it is within. */
    Duration distance(Instant time) {
        if (time.isBefore(from)) {
            return time.until(from);
        }
        return time.isBefore(until) ? Duration.ZERO : until.until(time).plusNanos(1);
    }

    /** This life, for an object that was seen to be gone at {@code time}. */
    Lifetime goneAt(Instant time) {
        return new Lifetime(from, Times.earlier(until, time), endKnown);
    }
}
