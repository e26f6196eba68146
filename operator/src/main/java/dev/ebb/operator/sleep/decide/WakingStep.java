package dev.ebb.operator.sleep.decide;

import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.kube.meta.Reason;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.WorkloadView;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The step of a rule that is waking: start each stage once those before it are ready. */
public record WakingStep(StepBuilder builder, RuleContext context) {
    /** Then the next stage starts anyway, since a workload may not become ready until its callers run. */
    public static final Duration READY_WITHIN = Duration.ofMinutes(2);

    static final String STUCK = "NotReady";

    /** The first to start first. */
    static List<List<Member>> stages(List<Member> members) {
        return List.copyOf(members.stream()
                .collect(Collectors.groupingBy(Member::stage, TreeMap::new, Collectors.toList()))
                .values());
    }

    void step() {
        Rule rule = builder.rule;
        // A request to sleep waits until the wake is over.
        builder.request = rule.asks("sleep") ? builder.request : rule.request();
        int turn = context.dependencies().awaited() == null ? 0 : 1;
        boolean open = turn == 0;
        for (List<Member> stage : stages(builder.members)) {
            if (open || rule.deleting() || builder.hasPassed(builder.since, READY_WITHIN.multipliedBy(turn))) {
                stage.forEach(this::start);
                open = stage.stream().allMatch(this::isUp);
            }
            turn++;
        }
        if (!builder.actions.isEmpty()) {
            return;
        }
        boolean started = builder.members.stream().allMatch(member -> member.state() == Member.State.STARTED);
        boolean late = builder.hasPassed(builder.since, READY_WITHIN.multipliedBy(rule.deleting() ? 1 : turn));
        Reason missing = missing(late);
        if (started && (late || isOver())) {
            builder.finishWake(
                    missing == null ? new Reason(RuleStatus.WOKEN, "it has come up") : missing,
                    context.membership().revision());
            if (missing != null) {
                builder.conditions.check(RuleStatus.WOKEN, missing);
            }
        } else if (missing != null) {
            if (!builder.reason.word().equals(STUCK)) {
                builder.conditions.tell(true, missing);
            }
            builder.reason = missing;
        }
    }

    private void start(Member member) {
        if (member.state() == Member.State.STARTED || context.snapshot().hides(member)) {
            return;
        }
        // If it has replicas, it was never stopped, or someone else has chosen their number.
        if (context.snapshot().workload(member) instanceof WorkloadView workload && member.replicas() > 0) {
            if (workload.replicas() == 0) {
                builder.actions.add(new RuleStep.Scale(workload, member.replicas()));
            } else if (member.state() == Member.State.RUNNING) {
                builder.actions.add(new RuleStep.CancelStop(workload));
            }
        }
        if (!member.scaler().isEmpty()) {
            builder.actions.add(new RuleStep.PauseScaler(member.scaler(), false));
        }
        builder.put(member, Member.State.STARTED);
    }

    /** Whether every member has a ready pod, and every Service leads to one. */
    boolean isOver() {
        return builder.members.stream().allMatch(this::isUp) && awaitedService().isEmpty();
    }

    private Optional<String> awaitedService() {
        return builder.routes.stream()
                .filter(route -> ServiceHandover.needsWaker(route, builder.members, context))
                .map(RuleStatus.Route::service)
                .findFirst();
    }

    private boolean isUp(Member member) {
        return !isExpected(member, context.snapshot()) || context.ready(member) > 0;
    }

    /** Whether it has pods, or will. */
    static boolean isExpected(Member member, NamespaceSnapshot snapshot) {
        return !member.isCronJob()
                && snapshot.workload(member) instanceof WorkloadView workload
                && (workload.replicas() > 0 || (member.state() != Member.State.STARTED && member.replicas() > 0));
    }

    /** What does not come up, and why. Until it is {@code late}, only where Kubernetes names a cause. */
    @Nullable
    Reason missing(boolean late) {
        NamespaceSnapshot snapshot = context.snapshot();
        List<Member> down = Member.inStartOrder(builder.members).stream()
                .filter(member -> !isUp(member))
                .toList();
        for (WorkloadView workload : RuleStateMachine.recorded(down, snapshot)) {
            String trouble = workload.trouble().isEmpty() ? trouble(workload.peer(), snapshot) : workload.trouble();
            if (!trouble.isEmpty() || late) {
                return Reason.of(
                        STUCK,
                        "%s does not come up: %s",
                        workload.title(),
                        trouble.isEmpty() ? "no pod is ready" : trouble);
            }
        }
        return awaitedService()
                .filter(_ -> late)
                .map(name -> Reason.of(STUCK, "no pod takes the connections of the Service %s", name))
                .orElse(null);
    }

    public static String trouble(Peer workload, NamespaceSnapshot snapshot) {
        return snapshot.pods(workload).stream()
                .map(PodView::trouble)
                .filter(each -> !each.isEmpty())
                .findFirst()
                .orElse("");
    }
}
