package dev.ebb.operator.sleep.decide;

import dev.ebb.api.rule.RuleStatus;
import dev.ebb.common.Durations;
import dev.ebb.common.Times;
import dev.ebb.controller.use.Coverage;
import dev.ebb.controller.use.Use;
import dev.ebb.kube.meta.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * Whether an application has gone a whole covered window without use.
 *
 * @param status that of the condition Idle: True, False or Unknown
 * @param due when to ask again at the latest
 */
record IdleCheck(String status, Reason reason, Instant due) {
    private static final Duration SOONEST = Duration.ofMillis(500);

    /** Work that the last use has set off shows in a sample that is taken this much later. */
    private static final Duration SHOWS_AFTER = Duration.ofSeconds(5);

    boolean isIdle() {
        return status.equals("True");
    }

    static IdleCheck of(List<Use> uses, RuleStatus.Timer timer, Duration window, Coverage coverage, Instant now) {
        Instant soon = now.plus(SOONEST);
        Instant later = Times.later(soon, now.plus(window.dividedBy(10)));
        Instant last = uses.stream().map(Use::at).reduce(timer.at(), Times::later);
        // The window ends where coverage does.
        Instant end = coverage.isInDoubt() ? now : Times.earlier(coverage.to(), now);
        Instant due = last.plus(window).isAfter(end) ? Times.later(soon, last.plus(window)) : later;
        Use use = RuleUses.after(uses, end.minus(window), end);
        if (timer.at().plus(window).isAfter(end)
                && (use == null || (!use.underWay() && !use.at().isAfter(timer.at())))) {
            return new IdleCheck("False", Reason.of("Restarted", "the timer restarted: %s", timer.cause()), due);
        }
        if (use != null) {
            return new IdleCheck("False", RuleUses.reason(use), due);
        }
        if (coverage.isInDoubt()) {
            // A doubt ends at no known time, so the passes that refresh a status find that out.
            return new IdleCheck("Unknown", new Reason("NotCovered", coverage.doubt()), now.plus(window));
        }
        if (coverage.from().plus(window).isAfter(end) || last.plus(SHOWS_AFTER).isAfter(coverage.sampledTo())) {
            Reason brief = Reason.of(
                    "NotCovered", "no use, but it has not been watched for a whole %s", Durations.text(window));
            return new IdleCheck(
                    "Unknown", brief, Times.later(soon, coverage.from().plus(window)));
        }
        return new IdleCheck("True", Reason.of("Idle", "no use for %s", Durations.text(window)), later);
    }
}
