package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Paths;
import dev.ebb.inventory.kube.ApiClient;
import dev.ebb.v1.WakerPlan;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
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
final class Routing implements AutoCloseable {
    private static final Duration RESYNC_EVERY = Duration.ofSeconds(3);

    final Diversion diversion;
    private final ApiClient api;
    private final Surroundings.Network network;
    private final Wakers wakers;

    /** What ends the knocking at each Service. */
    private final Map<String, Runnable> knocks = new HashMap<>();

    /** The Services that have been held, each with when Kubernetes was last asked to bring it up to date. */
    private final Map<String, Instant> released = new HashMap<>();

    private @Nullable Instant missingSince;
    private @Nullable Instant listeningSince;
    private @Nullable Instant knockedFrom;
    private @Nullable Instant routedAt;
    private String unrouted = "";

    Routing(Surroundings world, Wakers wakers, Survey survey) {
        api = world.api();
        network = world.network();
        diversion = new Diversion(api, wakers, survey);
        this.wakers = wakers;
    }

    Situation.Standby standby(Rule rule, Holdings holdings) {
        String demand = wakers.reports(rule.name())
                .flatMap(report -> report.getDemandsList().stream())
                .filter(each -> each.getApplication().equals(rule.name()))
                .map(each -> "the Service %s was called from %s".formatted(each.getService(), each.getClient()))
                .findFirst()
                .orElse(null);
        Set<WakerPlan.Backend> accepting = wakers.reports(rule.name())
                .flatMap(report -> report.getAcceptingList().stream())
                .collect(Collectors.toSet());
        return new Situation.Standby(
                missingSince,
                listeningSince,
                wakers.trouble(holdings),
                wakers.isRefused(missingSince != null, holdings),
                knockedFrom,
                routedAt,
                unrouted,
                demand,
                accepting);
    }

    /** Says whether anything has changed. */
    boolean update(Rule rule, Situation situation) throws IOException {
        Holdings holdings = situation.holdings();
        Phase phase = rule.status().phase();
        Situation.Standby before = standby(rule, holdings);
        List<Replica> listening = wakers.listening(rule.name());
        List<Status.Route> routes = rule.status().routes().stream()
                .filter(route -> leadsToWaker(rule, route, situation))
                .toList();
        boolean missing = listening.isEmpty() && !routes.isEmpty();
        missingSince = missing ? Objects.requireNonNullElse(missingSince, situation.now()) : null;
        listeningSince = listening.isEmpty() || routes.isEmpty()
                ? null
                : Objects.requireNonNullElse(listeningSince, situation.now());
        boolean wrote = writeSlices(rule, routes, listening, situation);
        wrote |= resync(rule, situation);
        if (phase != Phase.STOPPING || missing) {
            close();
            unrouted = "";
            routedAt = null;
            knockedFrom = phase == Phase.STOPPING ? knockedFrom : null;
        } else if (routedAt == null) {
            knockedFrom = Objects.requireNonNullElse(knockedFrom, situation.now());
            routedAt = knock(rule, routes, holdings) ? situation.now() : null;
        }
        return wrote || !before.equals(standby(rule, holdings));
    }

    private static boolean leadsToWaker(Rule rule, Status.Route route, Situation situation) {
        if (rule.awaitsPods(situation.now())) {
            return Handover.needsWaker(route, rule.status().workloads(), situation);
        }
        return rule.status().phase() != Phase.AWAKE
                && situation.holdings().service(route.service()) instanceof Exposure service
                && service.port(route) instanceof Exposure.Port port
                && !situation.isServedByOthers(service, port);
    }

    /** Sees to it that Kubernetes takes in the pods of each Service that is no longer held. */
    private boolean resync(Rule rule, Situation situation) throws IOException {
        Holdings holdings = situation.holdings();
        boolean wrote = false;
        for (Status.Route route : rule.status().routes()) {
            // Another controller may have held it.
            if (route.held() || rule.status().phase() == Phase.WAKING) {
                released.putIfAbsent(route.service(), situation.now());
            }
            if (!route.held()
                    && released.get(route.service()) instanceof Instant last
                    && holdings.service(route.service()) instanceof Exposure service) {
                if (!isBehind(service, situation)) {
                    released.compute(
                            service.name(), (_, _) -> rule.awaitsPods(situation.now()) ? situation.now() : null);
                } else if (last.plus(RESYNC_EVERY).isBefore(situation.now())) {
                    released.put(service.name(), situation.now());
                    for (Holdings.Slice slice : holdings.routed().get(service.name())) {
                        new Writes(api).resync(rule.namespace(), slice.name(), situation.now());
                    }
                    wrote = true;
                }
            }
        }
        return wrote;
    }

    /** Whether it has a pod that it should lead to, and does not. */
    private static boolean isBehind(Exposure service, Situation situation) {
        return situation.holdings().pods(service).stream()
                .filter(pod ->
                        situation.isStaying(pod) && !pod.withdrawn() && (pod.ready() || service.publishesNotReady()))
                .anyMatch(pod -> service.ports().stream()
                        .anyMatch(port ->
                                port.on(pod) != 0 && !situation.holdings().routes(service, port, pod)));
    }

    private boolean writeSlices(Rule rule, List<Status.Route> routes, List<Replica> listening, Situation situation)
            throws IOException {
        Holdings holdings = situation.holdings();
        Map<String, List<WakerSlices.Slice>> wanted = new TreeMap<>();
        for (Exposure service : holdings.services()) {
            if (routes.stream().anyMatch(route -> route.service().equals(service.name()))) {
                wanted.put(
                        service.name(),
                        WakerSlices.of(
                                rule, service, routes, WakerSlices.hostname(rule, service, holdings), listening));
            }
        }
        List<Replica> heard = Wakers.staying(
                wakers.serving(rule.name()).stream().map(Wakers.Heard::pod).toList());
        for (Exposure service : diversion.leading(rule, situation)) {
            wanted.put(service.name() + Door.SUFFIX, WakerSlices.ofTwin(rule, service, heard));
        }
        Set<String> unwanted = holdings.slices().keySet().stream()
                .filter(name -> name.contains(WakerSlices.mark(rule)))
                .collect(Collectors.toCollection(HashSet::new));
        boolean wrote = false;
        for (var service : wanted.entrySet()) {
            // A waker that the controller can't reach just now goes on holding calls, for as long as its pod is there.
            if (service.getValue().isEmpty() && situation.hasRunningWaker()) {
                unwanted.removeIf(name -> name.startsWith(WakerSlices.prefix(rule, service.getKey())));
            }
            for (WakerSlices.Slice slice : service.getValue()) {
                unwanted.remove(slice.name());
                if (!slice.digest().equals(holdings.slices().get(slice.name()))) {
                    api.apply(Paths.slices(rule.namespace(), slice.name()), Paths.MANAGER, slice.manifest());
                    wrote = true;
                }
            }
        }
        for (String name : unwanted) {
            api.delete(Paths.slices(rule.namespace(), name));
        }
        return wrote || !unwanted.isEmpty();
    }

    /** Says whether every Service has been seen to lead to the waker. */
    private boolean knock(Rule rule, List<Status.Route> routes, Holdings holdings) {
        Set<Integer> heard = wakers.reports(rule.name())
                .flatMap(report -> report.getKnockedList().stream())
                .collect(Collectors.toSet());
        Map<String, InetSocketAddress> waiting = new TreeMap<>();
        Set<String> tried = new HashSet<>();
        for (Status.Route route : routes) {
            if (holdings.service(route.service()) instanceof Exposure service
                    && Knocks.canTry(route, service)
                    && tried.add(service.name())
                    && service.port(route) instanceof Exposure.Port port
                    && !heard.contains(route.port())) {
                InetAddress address =
                        InetAddress.ofLiteral(service.clusterAddresses().getFirst());
                waiting.put(service.name(), new InetSocketAddress(address, port.number()));
            }
        }
        List.copyOf(knocks.keySet()).stream()
                .filter(name -> !waiting.containsKey(name))
                .forEach(name -> Objects.requireNonNull(knocks.remove(name)).run());
        waiting.forEach((name, address) -> knocks.computeIfAbsent(name, _ -> network.knock(address)));
        unrouted = String.join(", ", waiting.keySet());
        return waiting.isEmpty();
    }

    @Override
    public void close() {
        knocks.values().forEach(Runnable::run);
        knocks.clear();
    }
}
