package dev.ebb.operator.sleep.decide;

import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.kube.meta.Reason;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.ServiceView;
import dev.ebb.operator.snapshot.WorkloadView;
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
public record ServiceHandover(StepBuilder builder, RuleContext context) {
    /** A waker takes a moment to confirm each new phase, and a wake may begin in that moment. */
    private static final Duration UNHEARD_FOR = Duration.ofSeconds(10);

    void step() {
        Rule rule = builder.rule;
        boolean begins = builder.phase == Phase.WAKING && rule.status().phase() != Phase.WAKING;
        boolean goesOn = rule.awaitsPods(builder.now) && !rule.deleting();
        boolean isStopping = builder.phase == Phase.STOPPING || builder.phase == Phase.ASLEEP;
        boolean carried = context.areRunning(rule.status().wakers())
                && !(context.waker().missingSince() instanceof Instant missing
                        && builder.hasPassed(missing, UNHEARD_FOR));
        Set<String> before = rule.status().routes().stream()
                .filter(RuleStatus.Route::held)
                .map(RuleStatus.Route::service)
                .collect(Collectors.toSet());
        Set<String> held = context.snapshot().services().stream()
                .filter(service -> carried && canBeHeld(service))
                .filter(service -> isStopping
                        ? outlastsDrain(service)
                        : isReadyTooSoon(service)
                                && (begins || (goesOn && before.contains(service.name()) && !isListening(service))))
                .map(ServiceView::name)
                .collect(Collectors.toSet());
        builder.routes = builder.routes.stream()
                .map(route -> route.holding(held.contains(route.service())))
                .toList();

        if (builder.phase == Phase.AWAKE
                && rule.status().phase() == Phase.AWAKE
                && builder.conditions.has(RuleStatus.WOKEN)) {
            Reason missing = new WakingStep(builder, context).missing(true);
            if (missing == null) {
                builder.conditions.drop(RuleStatus.WOKEN);
            } else {
                builder.conditions.check(RuleStatus.WOKEN, missing);
                builder.lookAt(builder.since.plus(rule.settings().waker().holdFor()));
            }
        }
    }

    // The pods of a headless Service that publishes them early look for each other by it, before they listen.
    private boolean canBeHeld(ServiceView service) {
        return !(service.isHeadless() && service.publishesNotReady())
                && service.ports().stream().noneMatch(port -> context.isServedByOthers(service, port));
    }

    /** Whether marking its pods unready would not keep them out until they have gone. */
    private boolean outlastsDrain(ServiceView service) {
        List<PodView> pods = context.snapshot().pods(service);
        List<Member> behind = builder.members.stream()
                .filter(member -> pods.stream()
                        .anyMatch(pod -> member.peer(builder.rule.namespace()).equals(pod.workload())))
                .toList();
        return !behind.isEmpty()
                && (service.publishesNotReady() || behind.stream().anyMatch(Member::endsInTurn));
    }

    private boolean isReadyTooSoon(ServiceView service) {
        // In the step that starts a member, its replicas are not there yet.
        List<Member> members = builder.rule.status().phase() == Phase.AWAKE
                ? builder.members
                : builder.rule.status().workloads();
        List<WorkloadView> behind = coming(members, context.snapshot()).stream()
                .filter(each -> context.snapshot().selects(service, each))
                .toList();
        return !behind.isEmpty()
                && tcpPorts(service).findAny().isPresent()
                && (service.publishesNotReady()
                        || behind.size() > 1
                        || !behind.getFirst().template().probed());
    }

    private static Stream<ServiceView.Port> tcpPorts(ServiceView service) {
        return service.ports().stream().filter(port -> port.protocol().equals("TCP"));
    }

    /** On each port that has ever answered or, if none is known to have, on any. Many have one that nothing listens on. */
    private boolean isListening(ServiceView service) {
        List<PodView> pods = context.snapshot().pods(service);
        List<ServiceView.Port> called = tcpPorts(service)
                .filter(port -> pods.stream()
                        .anyMatch(pod -> context.isAnswered(
                                call -> call.server().equals(pod.workload()) && call.port() == port.on(pod))))
                .toList();
        return called.isEmpty()
                ? tcpPorts(service).anyMatch(port -> isListening(pods, port))
                : called.stream().allMatch(port -> isListening(pods, port));
    }

    /** All pods of some workload do, but for those that can't start. Another workload may never serve this port. */
    private boolean isListening(List<PodView> pods, ServiceView.Port port) {
        return pods.stream()
                .filter(pod -> !pod.terminating() && pod.trouble().isEmpty())
                .collect(Collectors.groupingBy(pod -> Optional.ofNullable(pod.workload())))
                .values()
                .stream()
                .anyMatch(replicas -> replicas.stream()
                        .allMatch(pod -> context.waker().accepting().stream()
                                .anyMatch(each -> each.getPort() == port.on(pod)
                                        && pod.addresses().contains(each.getAddress()))));
    }

    private static List<WorkloadView> coming(List<Member> members, NamespaceSnapshot snapshot) {
        return RuleStateMachine.recorded(
                members.stream()
                        .filter(each -> WakingStep.isExpected(each, snapshot))
                        .toList(),
                snapshot);
    }

    /** Until Kubernetes has its own slice lead to a pod. Every consumer learns of that before it learns that ours is gone. */
    public static boolean needsWaker(RuleStatus.Route route, List<Member> members, RuleContext context) {
        NamespaceSnapshot snapshot = context.snapshot();
        if (!(snapshot.service(route.service()) instanceof ServiceView service
                && service.port(route) instanceof ServiceView.Port port)) {
            return false;
        }
        List<WorkloadView> coming = coming(members, snapshot);
        Set<Peer> own = Membership.peers(coming);
        // A slice that lags may still list a pod that is on its way out.
        boolean served = context.isServedByOthers(service, port)
                || snapshot.pods(service).stream()
                        .anyMatch(pod -> own.contains(pod.workload())
                                && context.serves(pod)
                                && !pod.withdrawn()
                                && snapshot.routes(service, port, pod));
        return route.held()
                || (!served && coming.stream().anyMatch(each -> mayServe(each, service, port, members, snapshot)));
    }

    /** By the labels that its pods have, or had. */
    private static boolean mayServe(
            WorkloadView workload,
            ServiceView service,
            ServiceView.Port port,
            List<Member> members,
            NamespaceSnapshot snapshot) {
        boolean selected = snapshot.selects(service, workload)
                || members.stream()
                        .anyMatch(each -> each.name().equals(workload.name()) && service.selects(each.podLabels()));
        boolean unknown = workload.template().containers().isEmpty()
                && snapshot.pods(workload.peer()).isEmpty();
        return unknown
                || (selected
                        && (port.among(workload.template().ports()) != 0
                                || snapshot.pods(workload.peer()).stream().anyMatch(pod -> port.on(pod) != 0)));
    }
}
