package dev.ebb.agent.flow;

import dev.ebb.common.Counts;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What happened on a flow since its last sighting. Its addresses are named as of {@code last}.
 *
 * @param change what to add to the totals
 * @param first the flow's first activity, or any later one up to the first in this sighting
 * @param last the flow's latest connection attempt or payload, on the source's clock; a close does not move it.
 *     Null if it has had neither.
 */
public record Sighting(
        Flow flow, Counts change, Instant first, @Nullable Instant last) {
    /** As of when its addresses are named. */
    public Instant time() {
        return last == null ? first : last;
    }
}
