package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Reason;
import dev.ebb.controller.kube.Selector;
import dev.ebb.controller.use.LeftRunning;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Peers;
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
record Membership(
        List<Workload> all,
        List<LeftRunning> left,
        @Nullable Reason refusal) {
    static final int MAX_WORKLOADS = 200;

    static Membership of(Rule rule, Holdings holdings) {
        List<Workload> covered = covered(rule, holdings);
        return new Membership(
                covered.stream().limit(MAX_WORKLOADS).toList(), List.of(), refusal(rule, covered, holdings));
    }

    Membership leaving(List<LeftRunning> running) {
        return new Membership(all, running, refusal);
    }

    /** Those that the rule stops. */
    List<Workload> workloads() {
        return all.stream()
                .filter(each ->
                        left.stream().noneMatch(other -> other.workload().equals(each.peer())))
                .toList();
    }

    static Set<Peer> peers(List<Workload> workloads) {
        return workloads.stream().map(Workload::peer).collect(Collectors.toSet());
    }

    private static List<Workload> covered(Rule rule, Holdings holdings) {
        return holdings.workloads().stream()
                .filter(each -> !each.excluded() && !each.peer().equals(WakerDeployment.peer(holdings.namespace())))
                .filter(each -> rule.spec().workloads().contains(each.id().peer("")) || selects(rule.spec(), each))
                .sorted(Comparator.comparing(Workload::peer, Peers.ORDER))
                .toList();
    }

    // What an operator controls is left out, since that would only put its replicas back.
    private static boolean selects(Spec spec, Workload workload) {
        boolean ordinary = workload.id().isCronJob()
                ? spec.suspendCronJobs()
                : Set.of("apps/Deployment", "apps/StatefulSet").contains(Survey.kindOf(workload.peer()));
        return ordinary
                && workload.owner().isEmpty()
                && spec.selector() instanceof Selector selector
                && selector.matches(workload.labels());
    }

    private static @Nullable Reason refusal(Rule rule, List<Workload> covered, Holdings holdings) {
        if (!rule.malformed().isEmpty()) {
            return new Reason("Malformed", rule.malformed());
        }
        for (Peer named : rule.spec().workloads()) {
            String title = named.getKind() + " " + named.getName();
            if (holdings.unreadable().get(Survey.kindOf(named)) instanceof String why) {
                return Reason.of("NotScalable", "%s can't be scaled: %s", title, why);
            }
            if (holdings.workload(
                            named.toBuilder().setNamespace(holdings.namespace()).build())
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
        for (Rule other : holdings.rules()) {
            if (!other.uid().equals(rule.uid())) {
                // A rule that only watches takes nothing from one that acts.
                List<Workload> claimed =
                        rule.spec().enforce() && !other.spec().enforce() ? List.of() : covered(other, holdings);
                for (Workload workload : covered) {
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
    private static boolean isHeld(Workload workload, Rule other) {
        return other.status().phase() != Phase.AWAKE
                && other.status().workloads().stream()
                        .anyMatch(member -> member.peer(other.namespace()).equals(workload.peer()));
    }

    /** Changes with a rollout, and with the set of workloads. */
    String revision() {
        return Workload.digest(all.stream().map(Workload::revision).collect(Collectors.joining()));
    }
}
