package dev.ebb.api.rule;

import com.fasterxml.jackson.annotation.JsonGetter;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** How much disuse has been counted toward a rule's {@code deleteAfter}, between {@code since} and {@code asOf}. */
public record DisuseCount(
        Instant since,
        Instant asOf,
        long unusedSeconds,

        @JsonPropertyDescription("A digest of the workloads' templates.")
        String revision,

        @JsonPropertyDescription("How much it takes. Present once there has been a warning.")
        @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        long dueSeconds) {
    public static DisuseCount from(Instant now, String revision) {
        return new DisuseCount(now, now, 0, revision, 0);
    }

    public Duration unused() {
        return Duration.ofSeconds(unusedSeconds);
    }

    /** Zero until there has been a warning. */
    public Duration due() {
        return Duration.ofSeconds(dueSeconds);
    }

    /** Counts the whole seconds of a stretch. */
    public DisuseCount plus(Instant from, Instant to) {
        Duration more = from.until(to).truncatedTo(ChronoUnit.SECONDS);
        return more.isPositive()
                ? new DisuseCount(
                        unusedSeconds == 0 ? from : since,
                        from.plus(more),
                        unusedSeconds + more.toSeconds(),
                        revision,
                        dueSeconds)
                : this;
    }

    public DisuseCount dueAfter(Duration total) {
        return new DisuseCount(since, asOf, unusedSeconds, revision, total.toSeconds());
    }

    /** When the namespace goes at the earliest. Null until there has been a warning. */
    @JsonGetter("deleteAt")
    @JsonPropertyDescription("The earliest time. Present once there has been a warning.")
    public @Nullable Instant deleteAt() {
        return dueSeconds == 0 ? null : asOf.plusSeconds(dueSeconds - unusedSeconds);
    }
}
