package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Reason;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The step of a rule that is waking: start each stage once those before it are ready. */
record Waking(Draft draft, Situation situation) {
    /** Then the next stage starts anyway, since a workload may not become ready until its callers run. */
    static final Duration READY_WITHIN = Duration.ofMinutes(2);

    static final String STUCK = "NotReady";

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
        Member down = draft.members.stream()
                .filter(member -> !isUp(member))
                .min(Comparator.comparingInt(Member::stage))
                .orElse(null);
        boolean started = draft.members.stream().allMatch(member -> member.state() == Member.State.STARTED);
        boolean routed =
                draft.routes.stream().noneMatch(route -> needsWaker(route.service(), draft.members, situation));
        boolean late = draft.hasPassed(draft.since, READY_WITHIN.multipliedBy(rule.deleting() ? 1 : turn));
        if (started && ((down == null && (routed || late)) || (late && rule.deleting()))) {
            draft.finishWake(
                    new Reason("Woken", "it has come up"),
                    situation.membership().revision());
        } else if (down != null && situation.holdings().workload(down) instanceof Workload workload) {
            explain(workload, late);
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

    private boolean isUp(Member member) {
        return !isExpected(member, situation.holdings()) || situation.ready(member) > 0;
    }

    /** Whether it has pods, or will. */
    private static boolean isExpected(Member member, Holdings holdings) {
        return !member.isCronJob()
                && holdings.workload(member) instanceof Workload workload
                && (workload.replicas() > 0 || (member.state() != Member.State.STARTED && member.replicas() > 0));
    }

    /** Until Kubernetes has its own slice lead to a pod. Every consumer learns of that before it learns that ours is gone. */
    static boolean needsWaker(String name, List<Member> members, Situation situation) {
        Holdings holdings = situation.holdings();
        if (!(holdings.service(name) instanceof Exposure service)) {
            return false;
        }
        Set<String> routed = holdings.routed().getOrDefault(name, Set.of());
        // A slice that lags may still list a pod that is on its way out.
        boolean served = holdings.pods().stream()
                .filter(pod -> !pod.withdrawn())
                .filter(pod -> !pod.terminating()
                        && pod.workload() instanceof Peer workload
                        && !situation.facts().isFalling(workload))
                .anyMatch(pod -> pod.addresses().stream().anyMatch(routed::contains));
        List<Workload> coming = Cycle.recorded(
                members.stream().filter(each -> isExpected(each, holdings)).toList(), holdings);
        return !served
                && coming.stream()
                        .anyMatch(each -> holdings.selects(service, each)
                                || holdings.pods(each.peer()).size() < Math.max(1, each.replicas()));
    }

    private void explain(Workload workload, boolean late) {
        String trouble =
                workload.trouble().isEmpty() ? trouble(workload.peer(), situation.holdings()) : workload.trouble();
        if (!trouble.isEmpty() || late) {
            Reason stuck = Reason.of(
                    STUCK,
                    "%s does not come up: %s",
                    workload.title(),
                    trouble.isEmpty() ? "no pod is ready" : trouble);
            if (!draft.reason.word().equals(STUCK)) {
                draft.conditions.tell(true, stuck);
            }
            draft.reason = stuck;
        }
    }

    static String trouble(Peer workload, Holdings holdings) {
        return holdings.pods(workload).stream()
                .map(Replica::trouble)
                .filter(each -> !each.isEmpty())
                .findFirst()
                .orElse("");
    }
}
