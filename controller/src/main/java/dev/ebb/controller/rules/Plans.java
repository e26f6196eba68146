package dev.ebb.controller.rules;

import dev.ebb.controller.use.Traffic;
import dev.ebb.inventory.kube.Installation;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import dev.ebb.v1.WakerPlan;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Tells the waker of a rule. */
record Plans(Rule rule, Situation situation, Callers callers) {
    /** A knock may still be on its way when an earlier one is heard. */
    private static final Duration LAST_KNOCK = Duration.ofSeconds(1);

    /** Whose calls are not use. */
    interface Callers {
        /** Address ranges. {@code port} is the pod's own, or 0 if that is not known. */
        List<String> ignored(List<Peer> servers, int port);

        /** Address ranges. */
        List<String> collectors();
    }

    WakerPlan.Application application() {
        Status status = rule.status();
        Spec.Waker settings = rule.spec().waker();
        Holdings holdings = situation.holdings();
        WakerPlan.Application.Builder application = WakerPlan.Application.newBuilder()
                .setName(rule.name())
                .setPhase(
                        rule.awaitsPods(situation.now())
                                ? WakerPlan.Phase.WAKING
                                : WakerPlan.Phase.valueOf(status.phase().name()))
                .setHidePage(settings.hidePage())
                .setHoldMillis((int) settings.holdFor().toMillis())
                .setMaxHeld(settings.maxHeld())
                .addAllHealthPaths(settings.healthPaths())
                .addAllHealthAgents(settings.healthUserAgents())
                .setInPath(situation.proxy().isWanted())
                .setKnocking(status.phase() == Phase.STOPPING
                        && !(situation.waker().routedAt() instanceof Instant routed
                                && routed.plus(LAST_KNOCK).isBefore(situation.now())));
        if (situation.isForcedDown()) {
            application
                    .setDownUntil(situation.schedule().until())
                    .setDownUntilMillis(
                            situation.schedule().next() instanceof Schedule.Change next
                                    ? next.at().toEpochMilli()
                                    : Long.MAX_VALUE);
        }
        // Several headless Services may share one.
        Set<String> listening = new HashSet<>();
        status.routes().stream()
                .filter(route -> listening.add(Routes.key(route)))
                .forEach(route -> application.addRoutes(route(route)));
        // A Job's calls are use like anyone's, and must find the application there.
        for (Member member : Member.inStartOrder(status.workloads())) {
            if (!member.isCronJob()) {
                holdings.pods(member.peer(rule.namespace())).forEach(pod -> application.addAllMembers(pod.addresses()));
                if (holdings.workload(member) instanceof Workload workload
                        && Math.max(member.replicas(), workload.replicas()) > 0) {
                    application.addWorkloads(progress(member, workload));
                }
            }
        }
        return application.build();
    }

    private WakerPlan.Workload.Builder progress(Member member, Workload workload) {
        Status status = rule.status();
        boolean started = member.state() == Member.State.STARTED || status.phase() == Phase.AWAKE;
        long ready = situation.ready(member);
        // The cause may name quotas and policies, and the page is public.
        String trouble =
                workload.trouble().isEmpty() ? Waking.trouble(workload.peer(), situation.holdings()) : "FailedCreate";
        boolean overdue = started
                && ready == 0
                && rule.awaitsPods(situation.now())
                && (status.phase() == Phase.AWAKE
                        || (status.since() instanceof Instant since
                                && !since.plus(Waking.READY_WITHIN.multipliedBy(member.stage() + 1L))
                                        .isAfter(situation.now())));
        return WakerPlan.Workload.newBuilder()
                .setName(member.name())
                .setStarted(started)
                .setReady((int) ready)
                .setWanted(started ? workload.replicas() : member.replicas())
                .setTrouble(trouble.isEmpty() && overdue ? "no pod has become ready" : trouble);
    }

    private WakerPlan.Route route(Status.Route route) {
        Holdings holdings = situation.holdings();
        WakerPlan.Route.Builder plan = WakerPlan.Route.newBuilder()
                .setPort(route.port())
                .setUdp(route.protocol().equals("UDP"))
                .setService(route.service())
                .setProbe(route.held() && rule.awaitsPods(situation.now()));
        if (holdings.service(route.service()) instanceof Exposure service
                && service.port(route) instanceof Exposure.Port port) {
            if (isSteady(service)) {
                plan.addBackendsBuilder()
                        .setAddress(service.clusterAddresses().getFirst())
                        .setPort(port.number());
            } else {
                holdings.pods(service).stream()
                        .filter(pod -> situation.isStaying(pod)
                                && port.on(pod) != 0
                                && (pod.ready() || (route.held() && service.publishesNotReady())))
                        .forEach(pod -> plan.addBackendsBuilder()
                                .setAddress(address(pod, service))
                                .setPort(port.on(pod)));
            }
            List<Workload> servers = Cycle.recorded(rule.status().workloads(), holdings).stream()
                    .filter(workload -> holdings.selects(service, workload))
                    .toList();
            int number = servers.isEmpty()
                    ? 0
                    : port.among(servers.getFirst().template().ports());
            plan.addAllIgnored(
                    callers.ignored(servers.stream().map(Workload::peer).toList(), number));
            plan.setPatienceMillis(
                    (int) FirstBytes.patience(port, number, servers).toMillis());
            if (route.scrape()) {
                plan.addAllCollectors(callers.collectors())
                        .setOnlyScraped(isOnlyScraped(Membership.peers(servers), number));
            }
        }
        return plan.build();
    }

    /** Whether the map shows collectors fetching from this port, and none sending data to it. */
    private boolean isOnlyScraped(Set<Peer> servers, int port) {
        return situation.usage().traffic().stream()
                .filter(call -> servers.contains(call.server())
                        && call.port() == port
                        && !Installation.isWaker(call.client())
                        && situation.use().roles().isInfrastructure(call.client()))
                .map(Traffic::edgeClass)
                .collect(Collectors.toSet())
                .equals(Set.of(Edge.Class.SCRAPE));
    }

    /**
     * Whether the waker stays in the path, and the Service has long since stopped leading to it. It then dials the
     * Service, so that calls outlast the pods' replacement while no controller is there to tell of it.
     */
    private boolean isSteady(Exposure service) {
        Status status = rule.status();
        return situation.proxy().services().contains(service)
                && status.phase() == Phase.AWAKE
                && status.since() instanceof Instant since
                && since.plus(Reconciler.LINGER).isBefore(situation.now())
                && !service.isHeadless()
                && !service.sticky()
                && !service.nodeLocal();
    }

    // A server may listen in one family only. The kubelet probes the pod's first address.
    private static String address(Replica pod, Exposure service) {
        return pod.addresses().stream()
                .filter(address -> service.families().contains(address.contains(":") ? "IPv6" : "IPv4"))
                .findFirst()
                .orElse(pod.addresses().getFirst());
    }
}
