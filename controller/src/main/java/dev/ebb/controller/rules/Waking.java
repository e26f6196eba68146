package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Reason;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The step of a rule that is waking: start each stage once those before it are ready. */
record Waking(Draft draft, Situation situation) {
    /** Then the next stage starts anyway, since a workload may not become ready until its callers run. */
    static final Duration READY_WITHIN = Duration.ofMinutes(2);

    static final String STUCK = "NotReady";

    /** A condition that is there, and False, while something has not come up since the last wake. */
    static final String WOKEN = "Woken";

    /** The first to start first. */
    static List<List<Member>> stages(List<Member> members) {
        return List.copyOf(members.stream()
                .collect(Collectors.groupingBy(Member::stage, TreeMap::new, Collectors.toList()))
                .values());
    }

    void step() {
        Rule rule = draft.rule;
        // A request to sleep waits until the wake is over.
        draft.request = rule.asks("sleep") ? draft.request : rule.request();
        int turn = situation.dependencies().awaited() == null ? 0 : 1;
        boolean open = turn == 0;
        for (List<Member> stage : stages(draft.members)) {
            if (open || rule.deleting() || draft.hasPassed(draft.since, READY_WITHIN.multipliedBy(turn))) {
                stage.forEach(this::start);
                open = stage.stream().allMatch(this::isUp);
            }
            turn++;
        }
        if (!draft.actions.isEmpty()) {
            return;
        }
        boolean started = draft.members.stream().allMatch(member -> member.state() == Member.State.STARTED);
        boolean late = draft.hasPassed(draft.since, READY_WITHIN.multipliedBy(rule.deleting() ? 1 : turn));
        Reason missing = missing(late);
        if (started && (late || isOver())) {
            draft.finishWake(
                    missing == null ? new Reason(WOKEN, "it has come up") : missing,
                    situation.membership().revision());
            if (missing != null) {
                draft.conditions.check(WOKEN, missing);
            }
        } else if (missing != null) {
            if (!draft.reason.word().equals(STUCK)) {
                draft.conditions.tell(true, missing);
            }
            draft.reason = missing;
        }
    }

    private void start(Member member) {
        if (member.state() == Member.State.STARTED || situation.holdings().hides(member)) {
            return;
        }
        // If it has replicas, it was never stopped, or someone else has chosen their number.
        if (situation.holdings().workload(member) instanceof Workload workload
                && workload.replicas() == 0
                && member.replicas() > 0) {
            draft.actions.add(new Step.Scale(workload, member.replicas()));
        }
        if (!member.scaler().isEmpty()) {
            draft.actions.add(new Step.PauseScaler(member.scaler(), false));
        }
        draft.put(member, Member.State.STARTED);
    }

    /** Whether every member has a ready pod, and every Service leads to one. */
    boolean isOver() {
        return draft.members.stream().allMatch(this::isUp) && awaitedService().isEmpty();
    }

    private Optional<String> awaitedService() {
        return draft.routes.stream()
                .filter(route -> Handover.needsWaker(route, draft.members, situation))
                .map(Status.Route::service)
                .findFirst();
    }

    private boolean isUp(Member member) {
        return !isExpected(member, situation.holdings()) || situation.ready(member) > 0;
    }

    /** Whether it has pods, or will. */
    static boolean isExpected(Member member, Holdings holdings) {
        return !member.isCronJob()
                && holdings.workload(member) instanceof Workload workload
                && (workload.replicas() > 0 || (member.state() != Member.State.STARTED && member.replicas() > 0));
    }

    /** What does not come up, and why. Until it is {@code late}, only where Kubernetes names a cause. */
    @Nullable
    Reason missing(boolean late) {
        Holdings holdings = situation.holdings();
        List<Member> down = Member.inStartOrder(draft.members).stream()
                .filter(member -> !isUp(member))
                .toList();
        for (Workload workload : Cycle.recorded(down, holdings)) {
            String trouble = workload.trouble().isEmpty() ? trouble(workload.peer(), holdings) : workload.trouble();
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

    static String trouble(Peer workload, Holdings holdings) {
        return holdings.pods(workload).stream()
                .map(Replica::trouble)
                .filter(each -> !each.isEmpty())
                .findFirst()
                .orElse("");
    }
}
