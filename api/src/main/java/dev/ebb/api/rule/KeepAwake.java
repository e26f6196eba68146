package dev.ebb.api.rule;

import java.time.Duration;
import java.util.List;

/**
 * A rule's settings for what counts as use.
 *
 * @param silentFor zero if open connections keep nothing awake
 * @param stopAnyway the names of members that are stopped although they would be left running
 */
public record KeepAwake(Duration silentFor, boolean workers, boolean cpu, List<String> stopAnyway) {
    public static final KeepAwake DEFAULT = new KeepAwake(Duration.ofHours(1), true, true, List.of());

    public boolean stopsAnyway(String member) {
        return stopAnyway.contains(member);
    }
}
