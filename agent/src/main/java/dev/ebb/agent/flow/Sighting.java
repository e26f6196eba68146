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
 * @param hostname the name by which the client had found the server's address; empty if none is known
 */
public record Sighting(
        Flow flow, Counts change, Instant first, @Nullable Instant last, String hostname, Fingerprints fingerprints) {

    /** What the other side also reads off the flow's first and latest connection or datagram; 0 if there is none. */
    public record Fingerprints(long first, long last) {
        public static final Fingerprints NONE = new Fingerprints(0, 0);
    }

    public Sighting(Flow flow, Counts change, Instant first, @Nullable Instant last) {
        this(flow, change, first, last, "", Fingerprints.NONE);
    }

    /** As of when its addresses are named. */
    public Instant time() {
        return last == null ? first : last;
    }
}
