package dev.ebb.operator.sleep.decide;

import dev.ebb.api.rule.LeftRunning;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleSettings;
import dev.ebb.common.Digests;
import dev.ebb.common.Peers;
import dev.ebb.kube.Installation;
import dev.ebb.kube.meta.LabelSelector;
import dev.ebb.kube.meta.Reason;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.WorkloadView;
import dev.ebb.v1.Peer;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which workloads a rule covers, and why it is refused, if it is.
 *
 * @param left those of them that are left running
 */
public record Membership(
        List<WorkloadView> all,
        List<LeftRunning> left,
        @Nullable Reason refusal) {
    static final int MAX_WORKLOADS = 200;

    public static Membership of(Rule rule, NamespaceSnapshot snapshot) {
        List<WorkloadView> covered = covered(rule, snapshot);
        return new Membership(
                covered.stream().limit(MAX_WORKLOADS).toList(), List.of(), refusal(rule, covered, snapshot));
    }

    public Membership leaving(List<LeftRunning> running) {
        return new Membership(all, running, refusal);
    }

    /** Those that the rule stops. */
    public List<WorkloadView> workloads() {
        return all.stream()
                .filter(each -> left.stream()
                        .noneMatch(
                                other -> other.peer(each.peer().getNamespace()).equals(each.peer())))
                .toList();
    }

    public static Set<Peer> peers(List<WorkloadView> workloads) {
        return workloads.stream().map(WorkloadView::peer).collect(Collectors.toSet());
    }

    private static List<WorkloadView> covered(Rule rule, NamespaceSnapshot snapshot) {
        return snapshot.workloads().stream()
                .filter(each -> !each.excluded() && !Installation.isWaker(each.peer()))
                .filter(each ->
                        rule.settings().workloads().contains(each.id().peer("")) || selects(rule.settings(), each))
                .sorted(Comparator.comparing(WorkloadView::peer, Peers.ORDER))
                .toList();
    }

    // What an operator controls is left out, since that would only put its replicas back.
    private static boolean selects(RuleSettings spec, WorkloadView workload) {
        boolean ordinary = workload.id().isCronJob()
                ? spec.suspendCronJobs()
                : Set.of("apps/Deployment", "apps/StatefulSet").contains(NamespaceSnapshot.kindOf(workload.peer()));
        return ordinary
                && workload.owner().isEmpty()
                && spec.selector() instanceof LabelSelector selector
                && selector.matches(workload.labels());
    }

    private static @Nullable Reason refusal(Rule rule, List<WorkloadView> covered, NamespaceSnapshot snapshot) {
        if (!rule.malformed().isEmpty()) {
            return new Reason("Malformed", rule.malformed());
        }
        for (Peer named : rule.settings().workloads()) {
            String title = named.getKind() + " " + named.getName();
            if (snapshot.unreadable().get(NamespaceSnapshot.kindOf(named)) instanceof String why) {
                return Reason.of("NotScalable", "%s can't be scaled: %s", title, why);
            }
            if (snapshot.workload(
                            named.toBuilder().setNamespace(snapshot.namespace()).build())
                    == null) {
                return Reason.of("WorkloadNotFound", "there is no %s in this namespace", title);
            }
        }
        if (covered.isEmpty()) {
            return new Reason("NoWorkloads", "the rule covers no workload");
        }
        if (covered.size() > MAX_WORKLOADS) {
            return Reason.of(
                    "TooManyWorkloads", "a rule covers at most %d workloads, not %d", MAX_WORKLOADS, covered.size());
        }
        for (Rule other : snapshot.rules()) {
            if (!other.uid().equals(rule.uid())) {
                // A rule that only watches takes nothing from one that acts.
                List<WorkloadView> claimed =
                        rule.settings().enforce() && !other.settings().enforce() ? List.of() : covered(other, snapshot);
                for (WorkloadView workload : covered) {
                    if (claimed.contains(workload) || isHeld(workload, other)) {
                        return Reason.of(
                                "Conflict",
                                "the rule %s claims %s too: take it out of one of them",
                                other.name(),
                                workload.title());
                    }
                }
            }
        }
        return null;
    }

    // A rule that has been edited still has its old workloads to restore.
    private static boolean isHeld(WorkloadView workload, Rule other) {
        return other.status().phase() != Phase.AWAKE
                && other.status().workloads().stream()
                        .anyMatch(member -> member.peer(other.namespace()).equals(workload.peer()));
    }

    /** Changes with a rollout, and with the set of workloads. */
    String revision() {
        return Digests.of(all.stream().map(WorkloadView::revision).collect(Collectors.joining()));
    }
}
