package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Reason;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides which Services are kept from their pods, as they pass to the waker and back.
 *
 * <p>Kubernetes leads a Service to a pod that has no probe as soon as it runs, and with {@code publishNotReadyAddresses}
 * even before. Such a Service is <i>held</i>: the chart's admission policy reads that in the rule's status, and keeps
 * new pods out of its EndpointSlices until the waker has found that they take connections. So is one that
 * would lead to pods which are ending.
 */
record Handover(Draft draft, Situation situation) {
    /** A waker takes a moment to confirm a new plan. */
    private static final Duration UNHEARD_FOR = Duration.ofSeconds(10);

    void step() {
        Rule rule = draft.rule;
        boolean begins = draft.phase == Phase.WAKING && rule.status().phase() != Phase.WAKING;
        boolean goesOn = rule.awaitsPods(draft.now) && !rule.deleting();
        boolean isStopping = draft.phase == Phase.STOPPING || draft.phase == Phase.ASLEEP;
        boolean carried = situation.hasRunningWaker()
                && !(situation.waker().missingSince() instanceof Instant missing
                        && (begins || draft.hasPassed(missing, UNHEARD_FOR)));
        Set<String> before = rule.status().routes().stream()
                .filter(Status.Route::held)
                .map(Status.Route::service)
                .collect(Collectors.toSet());
        Set<String> held = situation.holdings().services().stream()
                .filter(service -> carried && canBeHeld(service))
                .filter(service -> isStopping
                        ? outlastsDrain(service)
                        : isReadyTooSoon(service)
                                && (begins || (goesOn && before.contains(service.name()) && !isListening(service))))
                .map(Exposure::name)
                .collect(Collectors.toSet());
        draft.routes = draft.routes.stream()
                .map(route -> route.holding(held.contains(route.service())))
                .toList();

        if (draft.phase == Phase.AWAKE && rule.status().phase() == Phase.AWAKE && draft.conditions.has(Waking.WOKEN)) {
            Reason missing = new Waking(draft, situation).missing(true);
            if (missing == null) {
                draft.conditions.drop(Waking.WOKEN);
            } else {
                draft.conditions.check(Waking.WOKEN, missing);
                draft.lookAt(draft.since.plus(rule.spec().waker().holdFor()));
            }
        }
    }

    // The pods of a headless Service that publishes them early look for each other by it, before they listen.
    private boolean canBeHeld(Exposure service) {
        return !(service.isHeadless() && service.publishesNotReady())
                && service.ports().stream().noneMatch(port -> situation.isServedByOthers(service, port));
    }

    /** Whether marking its pods unready would not keep them out until they have gone. */
    private boolean outlastsDrain(Exposure service) {
        List<Replica> pods = situation.holdings().pods(service);
        List<Member> behind = draft.members.stream()
                .filter(member -> pods.stream()
                        .anyMatch(pod -> member.peer(draft.rule.namespace()).equals(pod.workload())))
                .toList();
        return !behind.isEmpty()
                && (service.publishesNotReady() || behind.stream().anyMatch(Member::endsInTurn));
    }

    private boolean isReadyTooSoon(Exposure service) {
        // In the step that starts a member, its replicas are not there yet.
        List<Member> members = draft.rule.status().phase() == Phase.AWAKE
                ? draft.members
                : draft.rule.status().workloads();
        List<Workload> behind = coming(members, situation.holdings()).stream()
                .filter(each -> situation.holdings().selects(service, each))
                .toList();
        return !behind.isEmpty()
                && tcpPorts(service).findAny().isPresent()
                && (service.publishesNotReady()
                        || behind.size() > 1
                        || !behind.getFirst().template().probed());
    }

    private static Stream<Exposure.Port> tcpPorts(Exposure service) {
        return service.ports().stream().filter(port -> port.protocol().equals("TCP"));
    }

    /** On each port that has ever answered or, if none is known to have, on any. Many have one that nothing listens on. */
    private boolean isListening(Exposure service) {
        List<Replica> pods = situation.holdings().pods(service);
        List<Exposure.Port> called = tcpPorts(service)
                .filter(port -> pods.stream()
                        .anyMatch(pod -> situation.isAnswered(
                                call -> call.server().equals(pod.workload()) && call.port() == port.on(pod))))
                .toList();
        return called.isEmpty()
                ? tcpPorts(service).anyMatch(port -> isListening(pods, port))
                : called.stream().allMatch(port -> isListening(pods, port));
    }

    /** All pods of some workload do, but for those that can't start. Another workload may never serve this port. */
    private boolean isListening(List<Replica> pods, Exposure.Port port) {
        return pods.stream()
                .filter(pod -> !pod.terminating() && pod.trouble().isEmpty())
                .collect(Collectors.groupingBy(pod -> Optional.ofNullable(pod.workload())))
                .values()
                .stream()
                .anyMatch(replicas -> replicas.stream()
                        .allMatch(pod -> situation.waker().accepting().stream()
                                .anyMatch(each -> each.getPort() == port.on(pod)
                                        && pod.addresses().contains(each.getAddress()))));
    }

    private static List<Workload> coming(List<Member> members, Holdings holdings) {
        return Cycle.recorded(
                members.stream()
                        .filter(each -> Waking.isExpected(each, holdings))
                        .toList(),
                holdings);
    }

    /** Until Kubernetes has its own slice lead to a pod. Every consumer learns of that before it learns that ours is gone. */
    static boolean needsWaker(Status.Route route, List<Member> members, Situation situation) {
        Holdings holdings = situation.holdings();
        if (!(holdings.service(route.service()) instanceof Exposure service
                && service.port(route) instanceof Exposure.Port port)) {
            return false;
        }
        List<Workload> coming = coming(members, holdings);
        Set<Peer> own = Membership.peers(coming);
        // A slice that lags may still list a pod that is on its way out.
        boolean served = situation.isServedByOthers(service, port)
                || holdings.pods(service).stream()
                        .anyMatch(pod -> own.contains(pod.workload())
                                && situation.serves(pod)
                                && !pod.withdrawn()
                                && holdings.routes(service, port, pod));
        return route.held()
                || (!served && coming.stream().anyMatch(each -> mayServe(each, service, port, members, holdings)));
    }

    /** By the labels that its pods have, or had. */
    private static boolean mayServe(
            Workload workload, Exposure service, Exposure.Port port, List<Member> members, Holdings holdings) {
        boolean selected = holdings.selects(service, workload)
                || members.stream()
                        .anyMatch(each -> each.name().equals(workload.name()) && service.selects(each.podLabels()));
        boolean unknown = workload.template().containers().isEmpty()
                && holdings.pods(workload.peer()).isEmpty();
        return unknown
                || (selected
                        && (port.among(workload.template().ports()) != 0
                                || holdings.pods(workload.peer()).stream().anyMatch(pod -> port.on(pod) != 0)));
    }
}
