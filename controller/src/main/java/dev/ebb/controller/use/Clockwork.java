package dev.ebb.controller.use;

import dev.ebb.common.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The part of an edge's traffic that keeps to rhythms.
 *
 * @param beats one for each rhythm, the most frequent first
 * @param lastOther when the edge last had anything else; the epoch if it never has
 * @param connections how many open connections the rhythms account for
 * @param mixed whether the edge has often had other requests too
 * @param pings whether a kept connection carries what is too short to be HTTP, as a WebSocket's pings are
 */
public record Clockwork(List<Beat> beats, Instant lastOther, long connections, boolean mixed, boolean pings) {
    /** {@code bytes} are of both directions. */
    public record Beat(Duration period, long bytes, long calls) {}

    /** Such as "412 B every 20s and 16 B every 30s". */
    public String text() {
        return beats.stream()
                .limit(4)
                .map(each -> each.bytes + " B every " + Durations.text(each.period))
                .collect(Collectors.joining(" and "));
    }
}
