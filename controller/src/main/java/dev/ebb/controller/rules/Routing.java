package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Paths;
import dev.ebb.inventory.kube.Api;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Leads one rule's Services to the waker and back, and knows how far that has come. */
final class Routing implements AutoCloseable {
    final Diversion diversion;
    private final Api api;
    private final Wakers wakers;
    private final Map<String, Knocks> knocks = new HashMap<>();
    private @Nullable Instant missingSince;
    private @Nullable Instant listeningSince;
    private @Nullable Instant knockedFrom;
    private @Nullable Instant routedAt;
    private String unrouted = "";

    Routing(Api api, Wakers wakers, Survey survey) {
        diversion = new Diversion(api, wakers, survey);
        this.api = api;
        this.wakers = wakers;
    }

    Situation.Standby standby(Rule rule, Holdings holdings) {
        String demand = wakers.reports(rule.name())
                .flatMap(report -> report.getDemandsList().stream())
                .filter(each -> each.getApplication().equals(rule.name()))
                .map(each -> "the Service %s was called from %s".formatted(each.getService(), each.getClient()))
                .findFirst()
                .orElse(null);
        return new Situation.Standby(
                missingSince, listeningSince, wakers.trouble(holdings), knockedFrom, routedAt, unrouted, demand);
    }

    /** Says whether anything has changed. */
    boolean update(Rule rule, Situation situation) throws IOException {
        Holdings holdings = situation.holdings();
        Phase phase = rule.status().phase();
        Situation.Standby before = standby(rule, holdings);
        List<Replica> listening = wakers.listening(rule.name());
        List<Exposure> services = rule.status().routes().stream()
                .map(Status.Route::service)
                .distinct()
                .filter(name -> phase != Phase.AWAKE)
                .filter(name -> phase != Phase.WAKING
                        || Waking.needsWaker(name, rule.status().workloads(), situation))
                .flatMap(name -> Stream.ofNullable(holdings.service(name)))
                .toList();
        boolean missing = listening.isEmpty() && !services.isEmpty();
        missingSince = missing ? Objects.requireNonNullElse(missingSince, situation.now()) : null;
        listeningSince = listening.isEmpty() || services.isEmpty()
                ? null
                : Objects.requireNonNullElse(listeningSince, situation.now());
        boolean wrote = writeSlices(rule, services, listening, situation);
        if (phase != Phase.STOPPING || missing) {
            close();
            routedAt = null;
            knockedFrom = phase == Phase.STOPPING ? knockedFrom : null;
        } else if (routedAt == null) {
            knockedFrom = Objects.requireNonNullElse(knockedFrom, situation.now());
            routedAt = knock(rule, services) ? situation.now() : null;
        }
        return wrote || !before.equals(standby(rule, holdings));
    }

    private boolean writeSlices(Rule rule, List<Exposure> services, List<Replica> listening, Situation situation)
            throws IOException {
        Holdings holdings = situation.holdings();
        Map<String, List<WakerSlices.Slice>> wanted = new TreeMap<>();
        for (Exposure service : services) {
            wanted.put(
                    service.name(),
                    WakerSlices.of(rule, service, WakerSlices.hostname(rule, service, holdings), listening));
        }
        List<Replica> heard = Wakers.staying(
                wakers.heard(rule.name()).stream().map(Wakers.Heard::pod).toList());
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
    private boolean knock(Rule rule, List<Exposure> services) {
        Set<Integer> heard = wakers.reports(rule.name())
                .flatMap(report -> report.getKnockedList().stream())
                .collect(Collectors.toSet());
        Map<String, InetSocketAddress> waiting = new TreeMap<>();
        for (Exposure service : services) {
            if (Knocks.route(rule, service) instanceof Status.Route route
                    && service.port(route) instanceof Exposure.Port port
                    && !heard.contains(route.port())) {
                InetAddress address =
                        InetAddress.ofLiteral(service.clusterAddresses().getFirst());
                waiting.put(service.name(), new InetSocketAddress(address, port.number()));
            }
        }
        List.copyOf(knocks.keySet()).stream()
                .filter(name -> !waiting.containsKey(name))
                .forEach(name -> Objects.requireNonNull(knocks.remove(name)).close());
        waiting.forEach((name, address) -> knocks.computeIfAbsent(name, _ -> new Knocks(address)));
        unrouted = String.join(", ", waiting.keySet());
        return waiting.isEmpty();
    }

    @Override
    public void close() {
        knocks.values().forEach(Knocks::close);
        knocks.clear();
    }
}
