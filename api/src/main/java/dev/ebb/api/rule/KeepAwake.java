package dev.ebb.api.rule;

import java.time.Duration;
import java.util.List;

/**
 * A rule's settings for what counts as use.
 *
 * @param silentFor zero if open connections keep nothing awake
 * @param clockwork whether traffic of a steady period and size is use
 * @param drains whether the rule wakes now and then so that its consumers can do their work
 * @param stopAnyway the names of members that are stopped although they would be left running
 */
public record KeepAwake(
        Duration silentFor, boolean workers, boolean cpu, boolean clockwork, boolean drains, List<String> stopAnyway) {
    public static final KeepAwake DEFAULT = new KeepAwake(Duration.ofHours(1), true, true, true, false, List.of());

    public KeepAwake withoutClockwork() {
        return new KeepAwake(silentFor, workers, cpu, false, drains, stopAnyway);
    }

    public boolean stopsAnyway(String member) {
        return stopAnyway.contains(member);
    }
}
