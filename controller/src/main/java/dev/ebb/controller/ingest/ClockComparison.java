package dev.ebb.controller.ingest;

import dev.ebb.common.Span;
import dev.ebb.common.Times;
import java.time.Duration;
import java.time.Instant;

/**
 * Finds out whether this controller's clock is ahead of that of the one that wrote the store, which would make all stored use look
 * older than it is. Both have dated one moment: the start of an agent's coverage.
 */
final class ClockComparison {
    /** How far an agent's clock and the controller's may drift apart while the controller restarts. */
    private static final Duration DRIFT = Duration.ofSeconds(1);

    /** If no heartbeat is prompt enough to tell for this long, the clock counts as ahead. */
    private static final Duration GIVE_UP_AFTER = Duration.ofSeconds(30);

    enum Result {
        NOT_AHEAD,
        AHEAD,
        /** The heartbeat may only have been late. */
        UNDECIDED
    }

    private final Instant storedStart;
    private Instant since = Instant.MAX;

    ClockComparison(Instant storedStart) {
        this.storedStart = storedStart;
    }

    /** {@code start} spans the times on this clock that a heartbeat allows for that moment. */
    Result compare(Span start, Instant now) {
        if (!isLaterThanStored(start.last())) {
            return Result.NOT_AHEAD;
        }
        since = Times.earlier(since, now);
        return isLaterThanStored(start.first()) || !since.plus(GIVE_UP_AFTER).isAfter(now)
                ? Result.AHEAD
                : Result.UNDECIDED;
    }

    private boolean isLaterThanStored(Instant start) {
        return start.minus(DRIFT).isAfter(storedStart);
    }
}
