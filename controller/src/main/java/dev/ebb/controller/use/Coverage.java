package dev.ebb.controller.use;

import dev.ebb.common.Times;
import java.time.Instant;

/**
 * For which time any use of a workload, or of several, would have been seen.
 *
 * @param doubt why it would not be now; empty if it would
 * @param sampledTo when the containers were last sampled; {@link Instant#MAX} where no agent samples them
 */
public record Coverage(String doubt, Instant from, Instant to, Instant sampledTo) {
    /** Of no workload at all. */
    public static final Coverage COMPLETE = new Coverage("", Instant.EPOCH, Instant.MAX, Instant.MAX);

    public static Coverage none(String doubt) {
        return new Coverage(doubt, Instant.EPOCH, Instant.MAX, Instant.MAX);
    }

    public boolean isInDoubt() {
        return !doubt.isEmpty();
    }

    public Coverage and(Coverage other) {
        return new Coverage(
                isInDoubt() ? doubt : other.doubt,
                Times.later(from, other.from),
                Times.earlier(to, other.to),
                Times.earlier(sampledTo, other.sampledTo));
    }
}
