package dev.ebb.operator.sleep.routing;

import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleSettings;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.api.rule.Schedule;
import dev.ebb.common.IgnoreRule;
import dev.ebb.controller.use.Traffic;
import dev.ebb.kube.Installation;
import dev.ebb.operator.sleep.decide.Membership;
import dev.ebb.operator.sleep.decide.RuleContext;
import dev.ebb.operator.sleep.decide.RuleStateMachine;
import dev.ebb.operator.sleep.decide.WakerRoutes;
import dev.ebb.operator.sleep.decide.WakingStep;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.ServiceView;
import dev.ebb.operator.snapshot.WorkloadView;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import dev.ebb.v1.WakerPlan;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Tells a waker of a rule. */
public record WakerPlans(Rule rule, RuleContext context, Callers callers) {
    /** How long the waker goes on taking calls after a wake, for DNS caches and load balancers that lag. */
    public static final Duration LINGER = Duration.ofSeconds(40);

    /** A route probe may still be on its way when an earlier one is heard. */
    private static final Duration LAST_ROUTE_PROBE = Duration.ofSeconds(1);

    /** Whose calls are not use. */
    public interface Callers {
        /** Address ranges. {@code own} are the rule's, and {@code port} is the pod's own, or 0 if that is not known. */
        List<String> ignored(List<IgnoreRule> own, List<Peer> servers, int port);

        /** Address ranges. */
        List<String> collectors();
    }

    public WakerPlan.Application application(String waker) {
        RuleStatus status = rule.status();
        RuleSettings.Waker settings = rule.settings().waker();
        NamespaceSnapshot snapshot = context.snapshot();
        WakerPlan.Application.Builder application = WakerPlan.Application.newBuilder()
                .setName(rule.name())
                .setPhase(
                        rule.awaitsPods(context.now())
                                ? WakerPlan.Phase.WAKING
                                : WakerPlan.Phase.valueOf(status.phase().name()))
                .setHidePage(settings.hidePage())
                .setRefuseWebSockets(!settings.webSocketsWake())
                .setHoldMillis((int) settings.holdFor().toMillis())
                .setMaxHeld(settings.maxHeld())
                .addAllHealthPaths(settings.healthPaths())
                .addAllHealthAgents(settings.healthUserAgents())
                .setInPath(context.proxy().isWanted())
                .setProbingRoutes(status.phase() == Phase.STOPPING
                        && !(context.waker().routedAt() instanceof Instant routed
                                && routed.plus(LAST_ROUTE_PROBE).isBefore(context.now())));
        if (context.isForcedDown()) {
            application
                    .setDownUntil(context.schedule().until())
                    .setDownUntilMillis(
                            context.schedule().next() instanceof Schedule.Change next
                                    ? next.at().toEpochMilli()
                                    : Long.MAX_VALUE);
        }
        // Several Services of the same pods may share a place, which is then held if any of them is.
        Set<WakerRoutes.Place> listening = new HashSet<>();
        status.routes().stream()
                .filter(route -> route.waker().equals(waker))
                .sorted(Comparator.comparing(route -> !route.held()))
                .filter(route -> listening.add(WakerRoutes.Place.of(route)))
                .forEach(route -> application.addRoutes(route(route)));
        // A Job's calls are use like anyone's, and must find the application there.
        for (Member member : Member.inStartOrder(status.workloads())) {
            if (!member.isCronJob()) {
                snapshot.pods(member.peer(rule.namespace())).forEach(pod -> application.addAllMembers(pod.addresses()));
                if (snapshot.workload(member) instanceof WorkloadView workload
                        && Math.max(member.replicas(), workload.replicas()) > 0) {
                    application.addWorkloads(progress(member, workload));
                }
            }
        }
        return application.build();
    }

    private WakerPlan.Workload.Builder progress(Member member, WorkloadView workload) {
        RuleStatus status = rule.status();
        boolean started = member.state() == Member.State.STARTED || status.phase() == Phase.AWAKE;
        long ready = context.ready(member);
        // The cause may name quotas and policies, and the page is public.
        String trouble =
                workload.trouble().isEmpty() ? WakingStep.trouble(workload.peer(), context.snapshot()) : "FailedCreate";
        boolean overdue = started
                && ready == 0
                && rule.awaitsPods(context.now())
                && (status.phase() == Phase.AWAKE
                        || (status.since() instanceof Instant since
                                && !since.plus(WakingStep.READY_WITHIN.multipliedBy(member.stage() + 1L))
                                        .isAfter(context.now())));
        return WakerPlan.Workload.newBuilder()
                .setName(member.name())
                .setStarted(started)
                .setReady((int) ready)
                .setWanted(started ? workload.replicas() : member.replicas())
                .setTrouble(trouble.isEmpty() && overdue ? "no pod has become ready" : trouble);
    }

    private WakerPlan.Route route(RuleStatus.Route route) {
        NamespaceSnapshot snapshot = context.snapshot();
        WakerPlan.Route.Builder plan = WakerPlan.Route.newBuilder()
                .setPort(route.port())
                .setUdp(route.protocol().equals("UDP"))
                .setService(route.service())
                .setProbe(route.held() && rule.awaitsPods(context.now()));
        if (snapshot.service(route.service()) instanceof ServiceView service
                && service.port(route) instanceof ServiceView.Port port) {
            if (isSteady(service)) {
                plan.addBackendsBuilder()
                        .setAddress(service.clusterAddresses().getFirst())
                        .setPort(port.number());
            } else {
                snapshot.pods(service).stream()
                        .filter(pod -> context.isStaying(pod)
                                && port.on(pod) != 0
                                && (pod.ready() || (route.held() && service.publishesNotReady())))
                        .forEach(pod -> plan.addBackendsBuilder()
                                .setAddress(address(pod, service))
                                .setPort(port.on(pod)));
            }
            List<WorkloadView> servers = RuleStateMachine.recorded(rule.status().workloads(), snapshot).stream()
                    .filter(workload -> snapshot.selects(service, workload))
                    .toList();
            int number = servers.isEmpty()
                    ? 0
                    : port.among(servers.getFirst().template().ports());
            plan.addAllIgnored(callers.ignored(
                    rule.settings().ignored(),
                    servers.stream().map(WorkloadView::peer).toList(),
                    number));
            plan.setTimeoutMillis(
                    (int) FirstByteTimeout.timeout(port, number, servers).toMillis());
            if (route.scrape()) {
                plan.addAllCollectors(callers.collectors())
                        .setOnlyScraped(isOnlyScraped(Membership.peers(servers), number));
            }
        }
        return plan.build();
    }

    /** Whether the map shows collectors fetching from this port, and none sending data to it. */
    private boolean isOnlyScraped(Set<Peer> servers, int port) {
        return context.usage().traffic().stream()
                .filter(call -> servers.contains(call.server())
                        && call.port() == port
                        && !Installation.isWaker(call.client())
                        && context.use().roles().isInfrastructure(call.client()))
                .map(Traffic::edgeClass)
                .collect(Collectors.toSet())
                .equals(Set.of(Edge.Class.SCRAPE));
    }

    /**
     * Whether the waker stays in the path, and the Service has long since stopped leading to it. It then dials the
     * Service, so that calls outlast the pods' replacement while no controller is there to tell of it.
     */
    private boolean isSteady(ServiceView service) {
        RuleStatus status = rule.status();
        return context.proxy().services().contains(service)
                && status.phase() == Phase.AWAKE
                && status.since() instanceof Instant since
                && since.plus(LINGER).isBefore(context.now())
                && !service.isHeadless()
                && !service.sticky()
                && !service.nodeLocal();
    }

    // A server may listen in one family only. The kubelet probes the pod's first address.
    private static String address(PodView pod, ServiceView service) {
        return pod.addresses().stream()
                .filter(address -> service.families().contains(address.contains(":") ? "IPv6" : "IPv4"))
                .findFirst()
                .orElse(pod.addresses().getFirst());
    }
}
