package dev.ebb.operator.sleep.decide;

import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleName;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.api.rule.Schedule;
import dev.ebb.kube.meta.Reason;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.WorkloadView;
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
public final class RuleStateMachine {

    private RuleStateMachine() {}

    public static RuleStep step(Rule rule, RuleContext context) {
        StepBuilder builder = new StepBuilder(rule, context.now());
        Membership membership = context.membership();
        Reason refusal = membership.refusal() != null
                ? membership.refusal()
                : context.dependencies().refusal();
        builder.conditions.check("Ready", refusal);
        if (builder.phase == Phase.AWAKE) {
            new AwakeStep(builder, context).step(refusal);
        } else {
            WakerRoutes routes = WakerRoutes.of(rule, recorded(builder.members, context.snapshot()), context);
            builder.routes = routes.all();
            if (builder.phase == Phase.WAKING) {
                new WakingStep(builder, context).step();
            } else {
                new AsleepStep(builder, context).step(refusal != null ? refusal : routes.blocker());
            }
        }
        new ServiceHandover(builder, context).step();
        if (rule.status().timer() instanceof RuleStatus.Timer timer
                && !timer.revision().isEmpty()
                && !timer.revision().equals(membership.revision())) {
            ReplicaConflicts.deployed(builder);
        }
        builder.touch = rule.touch().text();
        showSchedule(builder, context.schedule());
        showProxy(builder, context);
        if (rule.settings().deleteAfter() instanceof Duration limit
                && context.scope() instanceof AutoDelete.Scope scope) {
            new AutoDelete(builder, context, limit, scope).step(refusal);
        } else {
            builder.deletion = null;
            builder.conditions.drop(AutoDelete.DELETABLE);
        }
        if (rule.keepAwakeUntil() instanceof Instant until) {
            builder.lookAt(until);
        }
        return builder.step();
    }

    private static void showSchedule(StepBuilder builder, Schedule.Position position) {
        builder.schedule =
                builder.rule.settings().schedule().windows().isEmpty() ? null : RuleStatus.Scheduled.of(position);
        if (position.next() instanceof Schedule.Change next) {
            builder.lookAt(next.at());
        }
    }

    private static void showProxy(StepBuilder builder, RuleContext context) {
        ProxyDetection proxy = context.proxy();
        if (!builder.rule.settings().proxy() || builder.rule.deleting()) {
            builder.conditions.drop(ProxyDetection.PROXIED);
        } else if (proxy.contested()) {
            String message =
                    "something keeps putting the Ingress back: have it ignore the names of the backends' Services."
                            + " Ebb tries again in a day, or when this rule is edited";
            builder.pause(new Reason(ProxyDetection.CONTESTED, message), ReplicaConflicts.YIELD_FOR, "");
        } else if (proxy.fault() == null && proxy.doubt(context.waker().trouble()) instanceof Reason pending) {
            builder.conditions.set(ProxyDetection.PROXIED, "False", pending);
        } else {
            builder.conditions.check(ProxyDetection.PROXIED, proxy.fault());
        }
    }

    /** The step after the API server has refused a change for good. A stop is given up, and a wake goes on trying. */
    public static RuleStep refused(Rule rule, String cause, Instant now) {
        StepBuilder builder = new StepBuilder(rule, now);
        Reason reason = new Reason("Refused", "the API server refused: " + cause);
        if (builder.phase == Phase.STOPPING) {
            builder.giveUp(reason);
        } else if (!builder.reason.equals(reason)) {
            builder.reason = reason;
            builder.conditions.tell(true, reason);
        }
        return builder.step();
    }

    /** Those that still exist. */
    public static List<WorkloadView> recorded(List<Member> members, NamespaceSnapshot snapshot) {
        return members.stream()
                .flatMap(member -> Stream.ofNullable(snapshot.workload(member)))
                .toList();
    }

    /** What keeps a rule awake whatever its traffic, or null. A request to sleep may have {@code waived} a keep-awake. */
    static @Nullable Reason hold(Rule rule, @Nullable Instant waived, RuleContext context) {
        return rule.deleting()
                ? new Reason("Deleted", "the rule is being deleted")
                : heldByOthers(rule, waived, context);
    }

    static @Nullable Reason heldByOthers(Rule rule, @Nullable Instant waived, RuleContext context) {
        if (rule.isKeptAwake(context.now()) && !Objects.equals(waived, rule.keepAwakeUntil())) {
            return Reason.of("KeptAwake", "kept awake until %s", String.valueOf(rule.keepAwakeUntil()));
        }
        if (context.dependencies().awakeDependant() instanceof RuleName dependant) {
            return Reason.of("Dependant", "the rule %s depends on it, and is not asleep", dependant);
        }
        return null;
    }
}
