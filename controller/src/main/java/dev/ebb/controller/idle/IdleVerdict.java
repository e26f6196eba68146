package dev.ebb.controller.idle;

import dev.ebb.common.Durations;
import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.controller.idle.CoverageTracker.Covered;
import dev.ebb.controller.idle.CoverageTracker.InDoubt;
import dev.ebb.controller.map.NetworkMap.Use;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Idleness.State;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Whether a workload is idle. The window ends where coverage does, a second or so before {@code now}.
 *
 * @param stoppedBy the rule that has scaled it to zero
 * @param lastUsed {@link Instant#MIN} if it never was
 */
public record IdleVerdict(
        Peer workload,
        CoverageTracker.Coverage coverage,
        @Nullable String stoppedBy,
        Instant lastUsed,
        Duration window,
        Duration retention,
        Instant now) {

    public State state() {
        if (!(coverage instanceof Covered covered)) {
            return stoppedBy == null ? State.UNKNOWN : State.ASLEEP;
        }
        if (lastUsed.isAfter(windowStart())) {
            return State.ACTIVE;
        }
        return remembered(covered).isAfter(windowStart()) ? State.UNKNOWN : State.IDLE;
    }

    /** How long it had gone unused when its coverage ended; null if it has none. */
    public @Nullable Duration idle() {
        if (!(coverage instanceof Covered covered)) {
            return null;
        }
        Instant since = Times.later(lastUsed, remembered(covered));
        return Duration.between(Times.earlier(since, covered.to()), covered.to());
    }

    private Instant windowStart() {
        return (coverage instanceof Covered covered ? covered.to() : now).minus(window);
    }

    // Use from before the retention has been forgotten, so that time is as good as uncovered.
    private Instant remembered(Covered covered) {
        return Times.later(covered.from(), now.minus(retention));
    }

    /** {@code uses} has the latest first. */
    Idleness idleness(List<Use> uses) {
        Idleness.Builder idleness = Idleness.newBuilder()
                .setGroup(workload.getGroup())
                .setKind(workload.getKind())
                .setNamespace(workload.getNamespace())
                .setName(workload.getName())
                .setState(state())
                .setReason(reason(uses));
        if (!uses.isEmpty()) {
            idleness.setLastUsed(Times.proto(lastUsed));
        }
        if (coverage instanceof Covered covered) {
            idleness.setUnusedSince(Times.proto(Times.later(lastUsed, remembered(covered))));
        }
        uses.stream()
                .filter(use -> use.last().isAfter(windowStart()))
                .forEach(use -> idleness.addKeptAwakeBy(use.client()));
        return idleness.build();
    }

    private String reason(List<Use> uses) {
        return switch (coverage) {
            case InDoubt doubt -> stoppedBy == null ? doubt.reason() : "stopped by the rule " + stoppedBy;
            case Covered covered ->
                switch (state()) {
                    case ACTIVE ->
                        "used " + ago(lastUsed) + " ago by "
                                + Peers.text(uses.getFirst().client());
                    case IDLE -> "no use for " + ago(Times.later(lastUsed, remembered(covered)));
                    default ->
                        window.compareTo(retention) >= 0
                                ? "the controller keeps only " + Durations.text(retention)
                                        + " of history: raise --retention"
                                : "no use, but covered for only " + ago(remembered(covered)) + " of "
                                        + Durations.text(window);
                };
        };
    }

    private String ago(Instant time) {
        return Durations.rough(Duration.between(Times.earlier(time, now), now));
    }
}
