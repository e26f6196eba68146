package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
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
        draft.conditions.check("Ready", refusal);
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
        new Handover(draft, situation).step();
        if (rule.status().timer() instanceof Status.Timer timer
                && !timer.revision().isEmpty()
                && !timer.revision().equals(membership.revision())) {
            Rivals.deployed(draft);
        }
        draft.touch = rule.touch().text();
        showSchedule(draft, situation.schedule());
        showProxy(draft, situation);
        if (rule.spec().deleteAfter() instanceof Duration limit && situation.scope() instanceof Disuse.Scope scope) {
            new Disuse(draft, situation, limit, scope).step(refusal);
        } else {
            draft.deletion = null;
            draft.conditions.drop(Disuse.DELETABLE);
        }
        if (rule.keepAwakeUntil() instanceof Instant until) {
            draft.lookAt(until);
        }
        return draft.step();
    }

    private static void showSchedule(Draft draft, Schedule.Position position) {
        draft.schedule = draft.rule.spec().schedule().windows().isEmpty() ? null : Status.Scheduled.of(position);
        if (position.next() instanceof Schedule.Change next) {
            draft.lookAt(next.at());
        }
    }

    private static void showProxy(Draft draft, Situation situation) {
        Proxy proxy = situation.proxy();
        if (!draft.rule.spec().proxy() || draft.rule.deleting()) {
            draft.conditions.drop(Proxy.PROXIED);
        } else if (proxy.contested()) {
            String message =
                    "something keeps putting the Ingress back: have it ignore the names of the backends' Services."
                            + " Ebb tries again in a day, or when this rule is edited";
            draft.pause(new Reason(Proxy.CONTESTED, message), Rivals.YIELD_FOR, "");
        } else if (proxy.fault() == null && proxy.doubt(situation.waker().trouble()) instanceof Reason pending) {
            draft.conditions.set(Proxy.PROXIED, "False", pending);
        } else {
            draft.conditions.check(Proxy.PROXIED, proxy.fault());
        }
    }

    /** The step after the API server has refused a change for good. A stop is given up, and a wake goes on trying. */
    static Step refused(Rule rule, String cause, Instant now) {
        Draft draft = new Draft(rule, now);
        Reason reason = new Reason("Refused", "the API server refused: " + cause);
        if (draft.phase == Phase.STOPPING) {
            draft.giveUp(reason);
        } else if (!draft.reason.equals(reason)) {
            draft.reason = reason;
            draft.conditions.tell(true, reason);
        }
        return draft.step();
    }

    /** Those that still exist. */
    static List<Workload> recorded(List<Member> members, Holdings holdings) {
        return members.stream()
                .flatMap(member -> Stream.ofNullable(holdings.workload(member)))
                .toList();
    }

    /** What keeps a rule awake whatever its traffic, or null. A request to sleep may have {@code waived} a keep-awake. */
    static @Nullable Reason hold(Rule rule, @Nullable Instant waived, Situation situation) {
        if (rule.deleting()) {
            return new Reason("Deleted", "the rule is being deleted");
        }
        if (rule.isKeptAwake(situation.now()) && !Objects.equals(waived, rule.keepAwakeUntil())) {
            return Reason.of("KeptAwake", "kept awake until %s", String.valueOf(rule.keepAwakeUntil()));
        }
        if (situation.dependencies().awakeDependant() instanceof Rule.Name dependant) {
            return Reason.of("Dependant", "the rule %s depends on it, and is not asleep", dependant);
        }
        return null;
    }
}
