package dev.ebb.inventory;
import com.google.common.collect.Multiset;
import com.google.common.collect.HashMultiset;

import dev.ebb.common.Address;
import dev.ebb.common.Cidr;
import dev.ebb.common.Peers;
import dev.ebb.v1.EntryPoint;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Who held which address, when. A watch or a file writes it, and any thread may read it. */
public final class Inventory {
    /** Once this has passed since the last change that bears on a look-up, its answer is the same for all later times. */
    public static final Duration SETTLES_WITHIN = OwnershipHistory.SLACK.plusSeconds(1);

    /** How long a deleted object still answers look-ups about its past. */
    static final Duration MEMORY = Duration.ofMinutes(10);

    /** How many deleted objects do; past that, the oldest go early. */
    static final int MAX_GONE = 10_000;

    private final boolean live;
    private final Map<String, Pod> pods = new HashMap<>();
    private final Map<String, Pod> killed = new HashMap<>();
    private final Map<String, Service> services = new HashMap<>();
    private final Map<String, EndpointSlice> slices = new HashMap<>();
    private final Map<String, Node> nodes = new HashMap<>();
    private final Map<String, IngressRoute> routes = new HashMap<>();
    private final Map<String, Peer> workloads = new HashMap<>();
    private final Multiset<Peer> listed = HashMultiset.create();
    private final Map<String, AppLabels> labelled = new HashMap<>();
    private final Map<String, String> pools = new HashMap<>();
    private final Map<Peer, Map.Entry<String, Map<String, String>>> ownLabels = new HashMap<>();
    private final AddressIndex network = new AddressIndex();

    /** When each object that is still remembered was deleted, the oldest first. */
    private final SequencedMap<String, Instant> gone = new LinkedHashMap<>();

    /** The pods that have not ended, by workload and UID. */
    private final Map<Peer, Map<String, Pod>> members = new HashMap<>();

    /** Null until someone asks what has changed. */
    private @Nullable ChangeScope reach;

    private boolean synced;
    private long version;

    private Inventory(boolean live) {
        this.live = live;
        this.synced = !live;
    }

    /** An inventory that is filled once, from files or not at all, and never lags. */
    public static Inventory fixed() {
        return new Inventory(false);
    }

    /** An inventory that a watch keeps up, and that is incomplete until {@link #markSynced}. */
    public static Inventory live() {
        return new Inventory(true);
    }

    public boolean isLive() {
        return live;
    }

    /** Whether the first listing is complete. */
    public synchronized boolean isSynced() {
        return synced;
    }

    public synchronized void markSynced() {
        if (!synced) {
            synced = true;
            changedEverything();
        }
    }

    /** Grows with every change. */
    public synchronized long version() {
        return version;
    }

    private void changedEverything() {
        version++;
        if (reach != null) {
            reach.everything(version);
        }
    }

    /** The {@link ChangeMarks} of all look-ups whose answers may have changed since the inventory had this version. */
    public synchronized BitSet changedSince(long earlier) {
        if (reach == null) {
            reach = new ChangeScope(network, nodes.values(), slices.values());
            reach.everything(version);
        }
        return reach.since(earlier);
    }

    public synchronized void put(Pod pod) {
        set(pods, pod.uid(), pod, this::replace);
    }

    private void replace(@Nullable Pod old, @Nullable Pod pod) {
        network.replace(old, pod);
        if (old != null) {
            killed.remove(old.uid());
        }
        if (pod != null && pod.containers().stream().anyMatch(each -> each.killedAt() != null)) {
            killed.put(pod.uid(), pod);
        }
        if (old != null && members.get(old.workload()) instanceof Map<String, Pod> others) {
            others.remove(old.uid());
            if (others.isEmpty()) {
                members.remove(old.workload());
            }
        }
        if (pod != null && !pod.life().ended()) {
            members.computeIfAbsent(pod.workload(), _ -> new HashMap<>(2)).put(pod.uid(), pod);
        }
    }

    public synchronized void put(Service service) {
        set(services, service.uid(), service, network::replace);
    }

    public synchronized void put(EndpointSlice slice) {
        set(slices, slice.uid(), slice, network::replace);
    }

    public synchronized void put(Node node) {
        set(nodes, node.uid(), node, network::replace);
        pools.put(node.name(), node.pool());
    }

    public synchronized void put(IngressRoute route) {
        set(routes, route.uid(), route, (_, _) -> {});
    }

    /** Lists the workload to which an object belongs, so that it is known even with no pods. */
    public synchronized void putWorkload(String uid, Peer workload) {
        set(workloads, uid, workload, (old, _) -> {
            listed.remove(old);
            listed.add(workload);
        });
    }

    /** Notes the labels of a listed object that is a workload itself, or that it has none. */
    public synchronized void label(String uid, @Nullable AppLabels labels) {
        labelled.compute(uid, (_, _) -> labels);
    }

    /** Notes all the labels of the listed object that is this workload. */
    public synchronized void putLabels(String uid, Peer workload, Map<String, String> labels) {
        ownLabels.put(workload, Map.entry(uid, labels));
    }

    /** A workload's own, over those of one of its pods. */
    public synchronized Map<String, String> labels(Peer workload) {
        Map<String, String> all = new HashMap<>();
        members.getOrDefault(workload, Map.of()).values().stream().findAny().ifPresent(pod -> all.putAll(pod.labels()));
        Optional.ofNullable(ownLabels.get(workload)).ifPresent(own -> all.putAll(own.getValue()));
        return all;
    }

    /** Names the addresses of a range that nothing else holds. The narrowest range wins. */
    public synchronized void nameRange(String name, Cidr range) {
        network.name(Peers.range(name), range);
        changedEverything();
    }

    /** Notes that an object of any kind was deleted. */
    public synchronized void remove(String uid, Instant now) {
        if (pods.get(uid) instanceof Pod pod) {
            put(pod.with(pod.life().goneAt(now)));
            gone.put(uid, now);
        } else if (services.get(uid) instanceof Service service) {
            put(service.with(service.life().goneAt(now)));
            gone.put(uid, now);
        } else if (nodes.get(uid) instanceof Node node) {
            put(node.with(node.life().goneAt(now)));
            gone.put(uid, now);
        } else {
            forget(uid);
        }
        while (!gone.isEmpty()
                && (gone.size() > MAX_GONE
                        || gone.firstEntry().getValue().plus(MEMORY).isBefore(now))) {
            forget(gone.firstEntry().getKey());
        }
    }

    private void forget(String uid) {
        set(pods, uid, null, this::replace);
        set(services, uid, null, network::replace);
        set(slices, uid, null, network::replace);
        set(nodes, uid, null, (old, none) -> {
            network.replace(old, none);
            pools.keySet().retainAll(nodes.values().stream().map(Node::name).collect(Collectors.toSet()));
        });
        set(routes, uid, null, (_, _) -> {});
        set(
                workloads,
                uid,
                null,
                (old, _) -> { listed.remove(old);
                        ownLabels.computeIfPresent(old, (_, own) -> own.getKey().equals(uid) ? null : own);});
        labelled.remove(uid);
    }

    private <T> void set(
            Map<String, T> objects, String uid, @Nullable T object, BiConsumer<@Nullable T, @Nullable T> index) {
        // A static pod comes back under its old UID when its mirror is made again.
        gone.remove(uid);
        T old = objects.get(uid);
        if (!Objects.equals(old, object)) {
            objects.compute(uid, (_, _) -> object);
            index.accept(old, object);
            version++;
            if (reach != null && synced) {
                reach.changed(old, object, version);
            }
        }
    }

    /** The pod with this UID, even if it was deleted a short while ago. */
    public synchronized @Nullable Pod pod(String uid) {
        return pods.get(uid);
    }

    /** The pod that held an address. A hostNetwork pod holds none. */
    public synchronized @Nullable Pod podAt(Address address, Instant time) {
        return network.podAt(address, time);
    }

    public synchronized @Nullable Node nodeAt(Address address, Instant time) {
        return network.nodeAt(address, time);
    }

    public synchronized boolean isServiceAddress(Address address, Instant time) {
        return network.isServiceAddress(address, time);
    }

    /** Who a caller from this address was: a workload, a node, a named range, or else the address. */
    public synchronized Peer holder(Address address, Instant time) {
        return network.holder(address, time);
    }

    /** Whether a watch that lags may yet name this address: pods or Services have had addresses near it. */
    public synchronized boolean mayYetName(Address address) {
        return live && network.isNearby(address);
    }

    /** What a call to this address and port reached. */
    public synchronized Destination target(Address address, int port, Protocol protocol, Instant time) {
        return network.target(address, port, protocol, time);
    }

    /** Whether a Service, a pod's ports or its probes say that something listens at this address and port. */
    public synchronized boolean serves(Address address, int port, Protocol protocol, Instant time) {
        return network.serves(address, port, protocol, time);
    }

    /** Whether the pod, or a Service that selects it, marks this port of it as serving metrics, or any port if this is its mesh proxy's. */
    public synchronized boolean isScrapePort(Pod pod, int port) {
        return network.isScrapePort(pod, port);
    }

    /** The pods that can take traffic now. */
    public synchronized List<Pod> runningPods() {
        return pods.values().stream().filter(Pod::running).toList();
    }

    public synchronized List<Pod> runningPods(Peer workload) {
        return members.getOrDefault(workload, Map.of()).values().stream()
                .filter(Pod::running)
                .toList();
    }

    /** Those that have not ended, or did after this time and are still remembered. Pending ones are among them. */
    public synchronized List<Pod> podsSince(Instant time) {
        return pods.values().stream()
                .filter(pod -> pod.life().until().isAfter(time))
                .toList();
    }

    /** The same of nodes. */
    public synchronized List<Node> nodesSince(Instant time) {
        return nodes.values().stream()
                .filter(node -> node.life().until().isAfter(time))
                .toList();
    }

    /** The pods with a container that has run out of memory, also those that have ended. */
    public synchronized List<Pod> killedPods() {
        return List.copyOf(killed.values());
    }

    /** Those that exist now, by name. */
    public synchronized Map<String, Node> liveNodes() {
        Map<String, Node> live = new HashMap<>();
        nodes.values().stream().filter(node -> !node.life().ended()).forEach(node -> live.put(node.name(), node));
        return live;
    }

    /** Of the node with this name, also a short while after it has gone. Empty if it is in none. */
    public synchronized String poolOf(String node) {
        return pools.getOrDefault(node, "");
    }

    /** Every workload that exists now, with or without pods. */
    public synchronized Set<Peer> workloads() {
        Set<Peer> all = new HashSet<>(listed.elementSet());
        all.addAll(members.keySet());
        return all;
    }

    public synchronized boolean hasWorkload(Peer workload) {
        return members.containsKey(workload) || listed.contains(workload);
    }

    /** Of the workloads that have any on their own object. */
    public synchronized Map<Peer, AppLabels> labels() {
        Map<Peer, AppLabels> all = new HashMap<>();
        labelled.forEach((uid, labels) -> all.put(workloads.get(uid), labels));
        return all;
    }

    public synchronized List<Service> services() {
        return services.values().stream().filter(each -> !each.life().ended()).toList();
    }

    /** Those that select this pod. */
    public synchronized List<Service> services(Pod pod) {
        return network.namespace(pod.namespace()).services.values().stream()
                .filter(each -> !each.life().ended() && each.selects(pod))
                .toList();
    }

    /** Whether an Ingress or a route leads to this Service. */
    public synchronized boolean isRouted(Service service) {
        return routes.values().stream()
                .flatMap(route -> route.backends().stream())
                .anyMatch(each -> each.service().equals(service.name())
                        && each.namespace().equals(service.namespace()));
    }

    public synchronized Set<String> nodeNames() {
        Set<String> names = new HashSet<>();
        nodes.values().stream().filter(node -> !node.life().ended()).forEach(node -> names.add(node.name()));
        return names;
    }

    public synchronized List<EntryPoint> entryPoints(Instant now) {
        return routes.values().stream()
                .sorted(Comparator.comparing(IngressRoute::peer, Peers.ORDER))
                .map(route -> network.entryPoint(route, now))
                .toList();
    }
}
