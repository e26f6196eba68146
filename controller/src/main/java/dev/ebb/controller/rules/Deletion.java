package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Fields;
import dev.ebb.inventory.kube.Tree;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How much disuse has been counted toward a rule's {@code deleteAfter}, between {@code since} and {@code asOf}.
 *
 * @param revision of the workloads' templates
 * @param due how much it takes, once there has been a warning; zero until then
 */
public record Deletion(Instant since, Instant asOf, Duration unused, String revision, Duration due) {
    static Deletion from(Instant now, String revision) {
        return new Deletion(now, now, Duration.ZERO, revision, Duration.ZERO);
    }

    static @Nullable Deletion read(Tree deletion) {
        return deletion.time("since") instanceof Instant since && deletion.time("asOf") instanceof Instant asOf
                ? new Deletion(
                        since,
                        asOf,
                        Duration.ofSeconds((long) deletion.number("unusedSeconds")),
                        deletion.text("revision"),
                        Duration.ofSeconds((long) deletion.number("dueSeconds")))
                : null;
    }

    /** Counts the whole seconds of a stretch. */
    Deletion plus(Instant from, Instant to) {
        Duration more = from.until(to).truncatedTo(ChronoUnit.SECONDS);
        return more.isPositive()
                ? new Deletion(unused.isZero() ? from : since, from.plus(more), unused.plus(more), revision, due)
                : this;
    }

    Deletion dueAfter(Duration total) {
        return new Deletion(since, asOf, unused, revision, total);
    }

    /** When the namespace goes at the earliest. Null until there has been a warning. */
    public @Nullable Instant deleteAt() {
        return due.isZero() ? null : asOf.plus(due).minus(unused);
    }

    Map<String, Object> json() {
        return Fields.of(
                "since",
                since,
                "asOf",
                asOf,
                "unusedSeconds",
                unused.toSeconds(),
                "revision",
                revision,
                "dueSeconds",
                due.isZero() ? null : due.toSeconds(),
                "deleteAt",
                deleteAt());
    }
}
