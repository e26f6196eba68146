package dev.ebb.operator.sleep.decide;

import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Phase;
import dev.ebb.kube.meta.Reason;
import dev.ebb.operator.trial.Evidence;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Whether calls to what is being stopped can count on the waker. */
record StopEvidence(StepBuilder builder, RuleContext.WakerState waker) implements Evidence {
    /** An image may have to be pulled, or a node added. */
    static final Duration WAKER_STARTS_WITHIN = Duration.ofMinutes(3);

    static final Duration WAKER_RETURNS_WITHIN = Duration.ofSeconds(30);

    /** A waker that takes longer than this to start has something in its way. */
    private static final Duration SHOWN_AFTER = Duration.ofSeconds(10);

    @Override
    public @Nullable Reason harm() {
        if (waker.refused()) {
            return unavailable();
        }
        if (waker.missingSince() instanceof Instant missing) {
            boolean down = builder.members.stream().anyMatch(member -> member.state() == Member.State.STOPPED);
            return builder.hasPassed(missing, down ? WAKER_RETURNS_WITHIN : WAKER_STARTS_WITHIN) ? unavailable() : null;
        }
        return builder.phase == Phase.STOPPING
                        && waker.routedAt() == null
                        && !waker.unrouted().isEmpty()
                        && builder.hasPassed(builder.since, WAKER_STARTS_WITHIN)
                ? new Reason("NotRouted", "calls to the Service " + waker.unrouted() + " don't reach the waker")
                : null;
    }

    @Override
    public @Nullable Reason doubt() {
        return waker.missingSince() == null ? null : unavailable();
    }

    boolean isSlow() {
        return waker.missingSince() instanceof Instant missing && builder.hasPassed(missing, SHOWN_AFTER);
    }

    private Reason unavailable() {
        return new Reason("WakerUnavailable", "the waker is not available: " + waker.trouble());
    }
}
