package dev.ebb.agent.capture.file;

import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * What there is to say of a capture besides its sightings.
 *
 * @param first the earliest packet's time, or the epoch if there was none
 * @param last the latest packet's time, likewise
 * @param skipped how many of the packets were not counted, by reason
 * @param warnings one line for each file that could not be read to its end
 */
public record CaptureSummary(
        long packets,
        Instant first,
        Instant last,
        Map<SkipReason, Long> skipped,
        List<String> warnings,
        List<Loss> losses) {

    /**
     * A reason why counts may be wrong for a stretch of the capture.
     *
     * @param count how many packets or connections it affected; 0 if that is not known
     */
    public record Loss(String detail, long count, Instant from, Instant to) {}
}
