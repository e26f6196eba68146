package dev.ebb.controller.rules;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides a rule's next step. A step that changes the phase does nothing else, so the status always says what is about
 * to be done, and any step may be repeated after a crash.
 */
final class Cycle {
    /** A change to a status that nobody waits for is written this often. */
    static final Duration ACCRUE_EVERY = Duration.ofMinutes(10);

    private Cycle() {}

    static Step step(Rule rule, Situation situation) {
        Draft draft = new Draft(rule, situation.now());
        Membership membership = situation.membership();
        Reason refusal = membership.refusal() != null
                ? membership.refusal()
                : situation.dependencies().refusal();
        draft.check("Ready", refusal);
        if (draft.phase == Phase.AWAKE) {
            new Awake(draft, situation).step(refusal);
        } else {
            Routes routes = Routes.of(rule, recorded(draft.members, situation.holdings()), situation);
            draft.routes = routes.all();
            if (draft.phase == Phase.WAKING) {
                new Waking(draft, situation).step();
            } else {
                new Sleep(draft, situation).step(refusal != null ? refusal : routes.blocker());
            }
        }
        if (rule.keepAwakeUntil() instanceof Instant until) {
            draft.lookAt(until);
        }
        return draft.step();
    }

    /** The step after the API server has refused a change for good. A stop is given up, and a wake goes on trying. */
    static Step refused(Rule rule, String cause, Instant now) {
        Draft draft = new Draft(rule, now);
        Reason reason = new Reason("Refused", "the API server refused: " + cause);
        if (draft.phase == Phase.STOPPING) {
            draft.beginWake(draft.pause(reason, Sleep.RETRY_AFTER, ""));
        } else if (!draft.reason.equals(reason)) {
            draft.reason = reason;
            draft.tell(true, reason);
        }
        return draft.step();
    }

    /** Those that still exist. */
    static List<Workload> recorded(List<Member> members, Holdings holdings) {
        return members.stream()
                .flatMap(member -> Stream.ofNullable(holdings.workload(member)))
                .toList();
    }

    /** What keeps a rule awake whatever its traffic, or null. */
    static @Nullable Reason hold(Rule rule, Situation situation) {
        if (rule.deleting()) {
            return new Reason("Deleted", "the rule is being deleted");
        }
        if (rule.isKeptAwake(situation.now())) {
            return Reason.of("KeptAwake", "kept awake until %s", String.valueOf(rule.keepAwakeUntil()));
        }
        if (situation.dependencies().awakeDependant() instanceof Rule.Name dependant) {
            return Reason.of("Dependant", "the rule %s depends on it, and is not asleep", dependant);
        }
        return null;
    }
}
