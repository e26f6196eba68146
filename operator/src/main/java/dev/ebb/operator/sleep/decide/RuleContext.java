package dev.ebb.operator.sleep.decide;

import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.PodFootprint;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.Schedule;
import dev.ebb.common.Address;
import dev.ebb.common.ResourceRequests;
import dev.ebb.controller.use.Coverage;
import dev.ebb.controller.use.ObservedUse;
import dev.ebb.controller.use.Traffic;
import dev.ebb.controller.use.UseDefinition;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.NetworkPolicyView;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.ServiceView;
import dev.ebb.v1.Peer;
import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerReport;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * All that a rule's next step depends on.
 *
 * @param use of the rule's workloads, and of those that share a Service with them
 * @param coverage of the workloads that it would stop, and that have replicas
 * @param callers the egress policies of those that call them
 * @param scaledBy the field manager of each member that somebody has scaled up during a stop or a sleep
 * @param scope null unless the rule has a {@code deleteAfter}
 */
public record RuleContext(
        Instant now,
        NamespaceSnapshot snapshot,
        Membership membership,
        Dependencies dependencies,
        UseDefinition use,
        Coverage coverage,
        List<CallerEgress> callers,
        WakerState waker,
        Schedule.Position schedule,
        ProxyDetection proxy,
        AutoDelete.@Nullable Scope scope,
        String systemNamespace,
        Map<Peer, String> scaledBy,
        Facts facts) {
    /**
     * How the waker stands for one rule.
     *
     * @param missingSince null while one is linked and listens on the rule's ports
     * @param listeningSince since when one has, without a break; null while none does
     * @param trouble why not, if that is known
     * @param refused whether the API server has refused it, so that waiting is of no use
     * @param probedFrom when the controller began to call the rule's Services
     * @param routedAt when the rule's Services were seen to lead to it; null until then
     * @param unrouted one that has not been seen to
     * @param demand who has asked it for the application
     * @param mayHoldCalls whether it says that it holds a caller, or can't be asked
     * @param accepting the backends that it has found to take connections
     */
    public record WakerState(
            @Nullable Instant missingSince,
            @Nullable Instant listeningSince,
            String trouble,
            boolean refused,
            @Nullable Instant probedFrom,
            @Nullable Instant routedAt,
            String unrouted,
            WakerReport.@Nullable Demand demand,
            boolean mayHoldCalls,
            Set<WakerPlan.Backend> accepting) {}

    /** A workload that calls a rule's, with its pods' labels and the NetworkPolicies of its namespace. */
    public record CallerEgress(Peer caller, Map<String, String> labels, List<NetworkPolicyView> policies) {}

    /** What this replica remembers. None of it takes a call. */
    public interface Facts {
        boolean isScraped(PodView pod, int port);

        /** Who has this address now. */
        Peer holder(Address address);

        /** Whether the workload was stopped so lately that a pod of it may be ending, and not show it yet. */
        boolean isFalling(Peer workload);

        /** When this replica of the controller last withdrew the pod, if it did lately. */
        @Nullable
        Instant withdrawnAt(PodView pod);

        /** What the wakers last said of the rule's application. */
        List<WakerActivity> heard(Rule rule);

        /** Whether it is this rule's turn, among those that a change of their policy wakes. */
        boolean admitsWake(Rule rule);

        /** {@code requests} are of the workload's pods together. */
        PodFootprint footprint(Peer workload, ResourceRequests requests);

        /** How many pods a waker starts with. */
        int wakerReplicas();
    }

    public RuleContext with(Coverage otherCoverage, ProxyDetection otherProxy) {
        return new RuleContext(
                now,
                snapshot,
                membership,
                dependencies,
                use,
                otherCoverage,
                callers,
                waker,
                schedule,
                otherProxy,
                scope,
                systemNamespace,
                scaledBy,
                facts);
    }

    public ObservedUse usage() {
        return use.usage();
    }

    public boolean isForcedDown() {
        return schedule.state() == Schedule.State.FORCED;
    }

    /** Whether a pod of each of these wakers runs, heard or not. */
    public boolean areRunning(List<String> wakers) {
        return !wakers.isEmpty()
                && wakers.stream()
                        .allMatch(each -> snapshot.wakerPods(each).stream().anyMatch(PodView::ready));
    }

    /** Whether a connection may be passed to it. */
    boolean serves(PodView pod) {
        return pod.serves() && isStaying(pod);
    }

    /** Whether it has an address, and is not on its way out. */
    public boolean isStaying(PodView pod) {
        return !pod.terminating()
                && !pod.addresses().isEmpty()
                && pod.workload() instanceof Peer workload
                && !facts.isFalling(workload);
    }

    public long ready(Member member) {
        return snapshot.pods(member.peer(snapshot.namespace())).stream()
                .filter(this::serves)
                .count();
    }

    /**
     * Whether pods that no rule is stopping answer on this port, so that the waker stays out of it. A selector may take in
     * pods that serve nothing, which count only where the waker would turn callers away.
     */
    public boolean isServedByOthers(ServiceView service, ServiceView.Port port) {
        Set<Peer> stopping = snapshot.rules().stream()
                .filter(rule -> rule.status().phase() != Phase.AWAKE)
                .flatMap(rule -> rule.status().workloads().stream())
                .map(member -> member.peer(snapshot.namespace()))
                .collect(Collectors.toCollection(HashSet::new));
        stopping.addAll(Membership.peers(membership.workloads()));
        return snapshot.pods(service).stream()
                .filter(pod -> serves(pod) && !stopping.contains(pod.workload()) && port.on(pod) != 0)
                .anyMatch(pod -> isForcedDown()
                        || pod.declaredPorts().contains(Integer.toString(port.on(pod)))
                        || isAnswered(call -> call.server().equals(pod.workload()) && call.port() == port.on(pod)));
    }

    /** Whether the map has such a call, and an answer to it. */
    boolean isAnswered(Predicate<Traffic> which) {
        return usage().calls().filter(which).anyMatch(call -> call.counts().bytesToClient() > 0);
    }
}
