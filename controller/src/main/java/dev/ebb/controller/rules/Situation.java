package dev.ebb.controller.rules;

import dev.ebb.controller.use.Coverage;
import dev.ebb.controller.use.Traffic;
import dev.ebb.controller.use.Usage;
import dev.ebb.controller.use.UseDefinition;
import dev.ebb.v1.Peer;
import dev.ebb.v1.WakerPlan;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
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
 * @param scope null unless the rule has a {@code deleteAfter}
 */
record Situation(
        Instant now,
        Holdings holdings,
        Membership membership,
        Dependencies dependencies,
        UseDefinition use,
        Coverage coverage,
        List<CallerEgress> callers,
        Standby waker,
        Schedule.Position schedule,
        Proxy proxy,
        Disuse.@Nullable Scope scope,
        String systemNamespace,
        Facts facts) {
    /**
     * How the waker stands for one rule.
     *
     * @param missingSince null while one is linked and listens on the rule's ports
     * @param listeningSince since when one has, without a break; null while none does
     * @param trouble why not, if that is known
     * @param refused whether the API server has refused it, so that waiting is of no use
     * @param knockedFrom when the controller began to call the rule's Services
     * @param routedAt when the rule's Services were seen to lead to it; null until then
     * @param unrouted one that has not been seen to
     * @param demand who has asked it for the application
     * @param accepting the backends that it has found to take connections
     */
    record Standby(
            @Nullable Instant missingSince,
            @Nullable Instant listeningSince,
            String trouble,
            boolean refused,
            @Nullable Instant knockedFrom,
            @Nullable Instant routedAt,
            String unrouted,
            @Nullable String demand,
            Set<WakerPlan.Backend> accepting) {}

    /** What is looked up only now and then. */
    interface Facts {
        boolean isScraped(Replica pod, int port);

        /** The field manager that last set its replicas, or empty. */
        String manager(Workload workload);

        /** Whether the workload was stopped so lately that a pod of it may be ending, and not show it yet. */
        boolean isFalling(Peer workload);

        /** When this replica of the controller last withdrew the pod, if it did lately. */
        @Nullable
        Instant withdrawnAt(Replica pod);

        /** What the wakers last said of the rule's application. */
        List<Wakers.Heard> heard(Rule rule);

        /** How many pods a waker starts with. */
        int wakerReplicas();
    }

    Situation with(Coverage otherCoverage, Proxy otherProxy) {
        return new Situation(
                now,
                holdings,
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
                facts);
    }

    Usage usage() {
        return use.usage();
    }

    boolean isForcedDown() {
        return schedule.state() == Schedule.State.FORCED;
    }

    /** Whether a waker's pod runs, heard or not. */
    boolean hasRunningWaker() {
        return holdings.pods(WakerDeployment.peer(holdings.namespace())).stream()
                .anyMatch(Replica::ready);
    }

    /** Whether a connection may be passed to it. */
    boolean serves(Replica pod) {
        return pod.serves() && isStaying(pod);
    }

    /** Whether it has an address, and is not on its way out. */
    boolean isStaying(Replica pod) {
        return !pod.terminating()
                && !pod.addresses().isEmpty()
                && pod.workload() instanceof Peer workload
                && !facts.isFalling(workload);
    }

    long ready(Member member) {
        return holdings.pods(member.peer(holdings.namespace())).stream()
                .filter(this::serves)
                .count();
    }

    /**
     * Whether pods that no rule is stopping answer on this port, so that the waker stays out of it. A selector may take in
     * pods that serve nothing, which count only where the waker would turn callers away.
     */
    boolean isServedByOthers(Exposure service, Exposure.Port port) {
        Set<Peer> stopping = holdings.rules().stream()
                .filter(rule -> rule.status().phase() != Phase.AWAKE)
                .flatMap(rule -> rule.status().workloads().stream())
                .map(member -> member.peer(holdings.namespace()))
                .collect(Collectors.toCollection(HashSet::new));
        stopping.addAll(Membership.peers(membership.workloads()));
        return holdings.pods(service).stream()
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
