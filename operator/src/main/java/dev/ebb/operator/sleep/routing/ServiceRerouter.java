package dev.ebb.operator.sleep.routing;

import com.google.common.collect.Comparators;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Kind;
import dev.ebb.operator.sleep.RuleWriter;
import dev.ebb.operator.sleep.SleepEnvironment;
import dev.ebb.operator.sleep.decide.RuleContext;
import dev.ebb.operator.sleep.decide.ServiceHandover;
import dev.ebb.operator.sleep.decide.WakerActivity;
import dev.ebb.operator.snapshot.IngressView;
import dev.ebb.operator.snapshot.NamespaceReader;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.ServiceRouter;
import dev.ebb.operator.snapshot.ServiceView;
import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerReport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Leads one rule's Services to the waker and back, and knows how far that has come. */
public final class ServiceRerouter implements AutoCloseable {
    private static final Duration RESYNC_EVERY = Duration.ofSeconds(3);

    public final IngressRerouter rerouter;
    private final ApiClient api;
    private final SleepEnvironment.Network network;
    private final NamespaceWakers wakers;
    private final NamespaceReader reader;

    /** What ends the probing of routes at each Service. */
    private final Map<String, Runnable> routeProbes = new HashMap<>();

    /** The Services that have been held, each with when Kubernetes was last asked to bring it up to date. */
    private final Map<String, Instant> released = new HashMap<>();

    private @Nullable Instant missingSince;
    private @Nullable Instant listeningSince;
    private @Nullable Instant probedFrom;
    private @Nullable Instant routedAt;
    private String unrouted = "";

    public ServiceRerouter(SleepEnvironment environment, NamespaceWakers wakers, NamespaceReader reader) {
        api = environment.api();
        network = environment.network();
        rerouter = new IngressRerouter(api, wakers, reader);
        this.wakers = wakers;
        this.reader = reader;
    }

    public RuleContext.WakerState wakerState(Rule rule, NamespaceSnapshot snapshot) {
        // One report may both end a silence and ask for a wake, with no update between.
        Instant stillMissingSince = missingSince == null || wakers.areListening(rule) ? null : missingSince;
        WakerReport.Demand demand = wakers.reports(rule)
                .flatMap(report -> report.getDemandsList().stream())
                .filter(each -> each.getApplication().equals(rule.name()))
                .findFirst()
                .orElse(null);
        Set<WakerPlan.Backend> accepting = wakers.reports(rule)
                .flatMap(report -> report.getAcceptingList().stream())
                .collect(Collectors.toSet());
        return new RuleContext.WakerState(
                stillMissingSince,
                listeningSince,
                wakers.trouble(rule, snapshot),
                wakers.isRefused(rule, stillMissingSince != null, snapshot),
                probedFrom,
                routedAt,
                unrouted,
                demand,
                wakers.mayHoldCalls(rule, snapshot),
                accepting);
    }

    /** Says whether anything has changed. */
    public boolean update(Rule rule, RuleContext context) throws IOException {
        NamespaceSnapshot snapshot = context.snapshot();
        Phase phase = rule.status().phase();
        List<?> before = progress();

        List<RuleStatus.Route> routes = rule.status().routes().stream()
                .filter(route -> leadsToWaker(rule, route, context))
                .toList();
        boolean missing =
                routes.stream().anyMatch(route -> listening(rule, route).isEmpty());
        missingSince = missing ? Objects.requireNonNullElse(missingSince, context.now()) : null;
        listeningSince = missing || routes.isEmpty() ? null : Objects.requireNonNullElse(listeningSince, context.now());
        boolean wrote = writeSlices(rule, routes, context);
        wrote |= writeEndpoints(rule, routes, context);
        wrote |= resync(rule, context);
        if (phase != Phase.STOPPING || missing) {
            close();
            unrouted = "";
            routedAt = null;
            probedFrom = phase == Phase.STOPPING ? probedFrom : null;
        } else if (routedAt == null) {
            probedFrom = Objects.requireNonNullElse(probedFrom, context.now());
            routedAt = probeRoute(rule, routes, snapshot) ? context.now() : null;
        }
        return wrote || !before.equals(progress());
    }

    private List<?> progress() {
        return Arrays.asList(missingSince, listeningSince, probedFrom, routedAt, unrouted);
    }

    private List<PodView> listening(Rule rule, RuleStatus.Route route) {
        return wakers.named(route.waker()).listening(rule.name());
    }

    /** For a proxy Service, which needs no more than that the waker has the application. */
    private List<PodView> serving(Rule rule, ServiceView service) {
        return ManagedWaker.staying(routesOf(service, rule.status().routes()).stream()
                .limit(1)
                .flatMap(route -> wakers.named(route.waker()).serving(rule.name()).stream())
                .map(WakerActivity::pod)
                .toList());
    }

    private static List<RuleStatus.Route> routesOf(ServiceView service, List<RuleStatus.Route> routes) {
        return routes.stream()
                .filter(route -> route.service().equals(service.name()))
                .toList();
    }

    /** Whether the waker stays in a Service after a wake, as a load balancer would drop it before it takes the new pods. */
    public static boolean awaitsLoadBalancer(Rule rule, RuleStatus.Route route, RuleContext context) {
        NamespaceSnapshot snapshot = context.snapshot();
        RuleStatus status = rule.status();
        if (rule.deleting()
                || snapshot.slices().keySet().stream()
                        .noneMatch(name -> name.startsWith(WakerSlices.prefix(rule, route.service())))) {
            return false;
        }
        Duration wait = snapshot.slowest(snapshot.services(List.of(route)), ServiceRouter::registersWithin);
        return wait.isPositive()
                && (status.phase() == Phase.WAKING
                        || (status.phase() == Phase.AWAKE
                                && status.since() instanceof Instant since
                                && since.plus(Comparators.max(
                                                wait, rule.settings().waker().settleFor()))
                                        .isAfter(context.now())));
    }

    private static boolean leadsToWaker(Rule rule, RuleStatus.Route route, RuleContext context) {
        if (awaitsLoadBalancer(rule, route, context)) {
            return true;
        }
        if (rule.awaitsPods(context.now())) {
            return ServiceHandover.needsWaker(route, rule.status().workloads(), context);
        }
        return rule.status().phase() != Phase.AWAKE
                && context.snapshot().service(route.service()) instanceof ServiceView service
                && service.port(route) instanceof ServiceView.Port port
                && !context.isServedByOthers(service, port);
    }

    /** Sees to it that Kubernetes takes in the pods of each Service that is no longer held. */
    private boolean resync(Rule rule, RuleContext context) throws IOException {
        NamespaceSnapshot snapshot = context.snapshot();
        boolean wrote = false;
        for (RuleStatus.Route route : rule.status().routes()) {
            // Another controller may have held it.
            if (route.held() || rule.status().phase() == Phase.WAKING) {
                released.putIfAbsent(route.service(), context.now());
            }
            if (!route.held()
                    && released.get(route.service()) instanceof Instant last
                    && snapshot.service(route.service()) instanceof ServiceView service) {
                if (!isBehind(service, context)) {
                    released.compute(service.name(), (_, _) -> rule.awaitsPods(context.now()) ? context.now() : null);
                } else if (last.plus(RESYNC_EVERY).isBefore(context.now())) {
                    released.put(service.name(), context.now());
                    for (NamespaceSnapshot.Slice slice : snapshot.routed().get(service.name())) {
                        new RuleWriter(api).resync(rule.namespace(), slice.name(), context.now());
                    }
                    wrote = true;
                }
            }
        }
        return wrote;
    }

    /** Whether it has a pod that it should lead to, and does not. */
    private static boolean isBehind(ServiceView service, RuleContext context) {
        return context.snapshot().pods(service).stream()
                .filter(pod ->
                        context.isStaying(pod) && !pod.withdrawn() && (pod.ready() || service.publishesNotReady()))
                .anyMatch(pod -> service.ports().stream()
                        .anyMatch(
                                port -> port.on(pod) != 0 && !context.snapshot().routes(service, port, pod)));
    }

    private boolean writeSlices(Rule rule, List<RuleStatus.Route> routes, RuleContext context) throws IOException {
        NamespaceSnapshot snapshot = context.snapshot();
        Map<String, List<WakerSlices.Slice>> wanted = new TreeMap<>();
        for (ServiceView service : snapshot.services(routes).toList()) {
            List<PodView> listening = listening(rule, routesOf(service, routes).getFirst());
            wanted.put(
                    service.name(),
                    WakerSlices.of(rule, service, routes, WakerSlices.hostname(rule, service, snapshot), listening));
        }
        for (ServiceView service : rerouter.leading(rule, context)) {
            wanted.put(
                    service.name() + IngressView.SUFFIX,
                    WakerSlices.ofProxyService(rule, service, serving(rule, service)));
        }
        Set<String> unwanted = snapshot.slices().keySet().stream()
                .filter(name -> name.contains(WakerSlices.mark(rule)))
                .collect(Collectors.toCollection(HashSet::new));
        boolean wrote = false;
        for (var service : wanted.entrySet()) {
            // A waker that the controller can't reach just now goes on holding calls, for as long as its pod is there.
            if (service.getValue().isEmpty() && isWakerRunning(rule, IngressView.original(service.getKey()), context)) {
                unwanted.removeIf(name -> name.startsWith(WakerSlices.prefix(rule, service.getKey())));
            }
            for (WakerSlices.Slice slice : service.getValue()) {
                unwanted.remove(slice.name());
                if (!slice.digest().equals(snapshot.slices().get(slice.name()))) {
                    api.apply(Kind.SLICE.path(rule.namespace(), slice.name()), ApiPaths.MANAGER, slice.manifest());
                    wrote = true;
                }
            }
        }
        for (String name : unwanted) {
            api.delete(Kind.SLICE.path(rule.namespace(), name));
        }
        return wrote || !unwanted.isEmpty();
    }

    private static boolean isWakerRunning(Rule rule, String service, RuleContext context) {
        return context.areRunning(rule.status().routes().stream()
                .filter(route -> route.service().equals(service))
                .map(RuleStatus.Route::waker)
                .toList());
    }

    private boolean writeEndpoints(Rule rule, List<RuleStatus.Route> routes, RuleContext context) throws IOException {
        WakerEndpoints endpoints = new WakerEndpoints(api, reader, rule, context);
        boolean wrote = false;
        for (ServiceView service :
                context.snapshot().services(rule.status().routes()).toList()) {
            List<RuleStatus.Route> own = rule.status().phase() == Phase.AWAKE ? List.of() : routesOf(service, routes);
            List<PodView> listening = own.isEmpty() ? List.of() : listening(rule, own.getFirst());
            if (!listening.isEmpty()) {
                wrote |= endpoints.keep(service, own, listening);
            } else if (own.isEmpty() || !isWakerRunning(rule, service.name(), context)) {
                wrote |= endpoints.release(service);
            }
        }
        for (ServiceView service : rerouter.leading(rule, context)) {
            wrote |= endpoints.keepForProxyService(
                    service, routesOf(service, rule.status().routes()), serving(rule, service));
        }
        return wrote;
    }

    /** Says whether every Service has been seen to lead to the waker. */
    private boolean probeRoute(Rule rule, List<RuleStatus.Route> routes, NamespaceSnapshot snapshot) {

        Map<String, InetSocketAddress> waiting = new TreeMap<>();
        Set<String> tried = new HashSet<>();
        for (RuleStatus.Route route : routes) {
            if (snapshot.service(route.service()) instanceof ServiceView service
                    && RouteProber.canTry(route, service)
                    && tried.add(service.name())
                    && service.port(route) instanceof ServiceView.Port port
                    && wakers.named(route.waker())
                            .reports(rule.name())
                            .noneMatch(report -> report.getProbedList().contains(route.port()))) {
                InetAddress address =
                        InetAddress.ofLiteral(service.clusterAddresses().getFirst());
                waiting.put(service.name(), new InetSocketAddress(address, port.number()));
            }
        }
        List.copyOf(routeProbes.keySet()).stream()
                .filter(name -> !waiting.containsKey(name))
                .forEach(
                        name -> Objects.requireNonNull(routeProbes.remove(name)).run());
        waiting.forEach((name, address) -> routeProbes.computeIfAbsent(name, _ -> network.probeRoute(address)));
        unrouted = String.join(", ", waiting.keySet());
        return waiting.isEmpty();
    }

    @Override
    public void close() {
        routeProbes.values().forEach(Runnable::run);
        routeProbes.clear();
    }
}
