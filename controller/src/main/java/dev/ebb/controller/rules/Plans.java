package dev.ebb.controller.rules;

import dev.ebb.v1.Peer;
import dev.ebb.v1.WakerPlan;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Tells the waker of a rule. */
record Plans(Rule rule, Situation situation, Callers callers) {
    /** A knock may still be on its way when an earlier one is heard. */
    private static final Duration LAST_KNOCK = Duration.ofSeconds(1);

    /** Whose calls are not use. */
    interface Callers {
        /** Address ranges. {@code port} is the pod's own, or 0 if that is not known. */
        List<String> ignored(List<Peer> servers, int port, boolean scrape);
    }

    WakerPlan.Application application() {
        Status status = rule.status();
        Spec.Waker settings = rule.spec().waker();
        Holdings holdings = situation.holdings();
        WakerPlan.Application.Builder application = WakerPlan.Application.newBuilder()
                .setName(rule.name())
                .setPhase(WakerPlan.Phase.valueOf(status.phase().name()))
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
        for (Member member : Member.inStartOrder(status.workloads())) {
            Peer peer = member.peer(rule.namespace());
            holdings.pods(peer).forEach(pod -> application.addAllMembers(pod.addresses()));
            if (!member.isCronJob() && member.replicas() > 0) {
                boolean failing = holdings.workload(member) instanceof Workload workload
                        && !workload.trouble().isEmpty();
                application.addWorkloads(WakerPlan.Workload.newBuilder()
                        .setName(member.name())
                        .setStarted(member.state() == Member.State.STARTED)
                        .setReady((int) situation.ready(member))
                        .setWanted(member.replicas())
                        // The cause may name quotas and policies, and the page is public.
                        .setTrouble(failing ? "FailedCreate" : Waking.trouble(peer, holdings)));
            }
        }
        return application.build();
    }

    private WakerPlan.Route route(Status.Route route) {
        Holdings holdings = situation.holdings();
        WakerPlan.Route.Builder plan = WakerPlan.Route.newBuilder()
                .setPort(route.port())
                .setUdp(route.protocol().equals("UDP"))
                .setService(route.service());
        if (holdings.service(route.service()) instanceof Exposure service
                && service.port(route) instanceof Exposure.Port port) {
            boolean steady = isSteady(service);
            if (steady) {
                plan.addBackends(WakerPlan.Backend.newBuilder()
                        .setAddress(service.clusterAddresses().getFirst())
                        .setPort(port.number()));
            }
            for (Replica pod : holdings.pods()) {
                if (!steady && service.selects(pod.labels()) && situation.serves(pod) && port.on(pod) != 0) {
                    plan.addBackends(WakerPlan.Backend.newBuilder()
                            .setAddress(address(pod, service))
                            .setPort(port.on(pod)));
                }
            }
            List<Workload> servers = Cycle.recorded(rule.status().workloads(), holdings).stream()
                    .filter(workload -> holdings.selects(service, workload))
                    .toList();
            int number = servers.isEmpty() ? 0 : port.among(servers.getFirst().ports());
            plan.addAllIgnored(
                    callers.ignored(servers.stream().map(Workload::peer).toList(), number, route.scrape()));
        }
        return plan.build();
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
