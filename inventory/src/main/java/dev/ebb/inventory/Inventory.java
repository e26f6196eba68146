package dev.ebb.inventory;

import dev.ebb.v1.EntryPoint;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.Via;
import dev.ebb.wire.Peers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who held which address, when. A watch or a file writes it, and any thread may read it. */
public final class Inventory {
    /** How long a deleted object still answers look-ups about its past. */
    static final Duration MEMORY = Duration.ofMinutes(10);

    /** How many deleted objects do; past that, the oldest go early. */
    static final int MAX_GONE = 10_000;

    private record Gone(String uid, Instant time) {}

    private record NamedRange(Peer peer, Range range) {}

    private final boolean live;
    private final Map<String, Pod> pods = new HashMap<>();
    private final Map<String, Service> services = new HashMap<>();
    private final Map<String, Slice> slices = new HashMap<>();
    private final Map<String, Node> nodes = new HashMap<>();
    private final Map<String, Route> routes = new HashMap<>();
    private final Map<String, Peer> workloads = new HashMap<>();
    private final Map<String, Namespace> namespaces = new HashMap<>();
    private final List<NamedRange> ranges = new ArrayList<>();
    private final Queue<Gone> gone = new ArrayDeque<>();

    private final Tenancies<Address, Pod> podAddresses =
            new Tenancies<>(pod -> pod.hostNetwork() ? List.of() : pod.addresses(), Pod::life);
    private final Tenancies<String, Pod> hostPorts = new Tenancies<>(
            pod -> pod.hostNetwork() || pod.ports().stream().anyMatch(port -> port.hostPort() != 0)
                    ? List.of(pod.node())
                    : List.of(),
            Pod::life);
    private final Tenancies<Address, Service> serviceAddresses = new Tenancies<>(Service::addresses, Service::life);
    private final Tenancies<Integer, Service> nodePorts = new Tenancies<>(
            service -> service.ports().stream()
                    .map(Service.Port::nodePort)
                    .filter(port -> port != 0)
                    .distinct()
                    .toList(),
            Service::life);
    private final Tenancies<Address, Node> nodeAddresses = new Tenancies<>(Node::addresses, Node::life);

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
        synced = true;
        version++;
    }

    /** Grows with every change. */
    public synchronized long version() {
        return version;
    }

    public synchronized void put(Pod pod) {
        Pod old = pods.put(pod.uid(), pod);
        if (!pod.equals(old)) {
            podAddresses.replace(old, pod);
            hostPorts.replace(old, pod);
            change(pod.namespace()).pods.put(pod.uid(), pod);
        }
    }

    public synchronized void put(Service service) {
        Service old = services.put(service.uid(), service);
        serviceAddresses.replace(old, service);
        nodePorts.replace(old, service);
        change(service.namespace()).services.put(service.uid(), service);
    }

    public synchronized void put(Slice slice) {
        slices.put(slice.uid(), slice);
        change(slice.namespace()).slices.put(slice.uid(), slice);
    }

    public synchronized void put(Node node) {
        Node old = nodes.put(node.uid(), node);
        if (!node.equals(old)) {
            nodeAddresses.replace(old, node);
            version++;
        }
    }

    public synchronized void put(Route route) {
        routes.put(route.uid(), route);
    }

    /** Lists a workload that has no owner, so that it is known even with no pods. */
    public synchronized void putWorkload(String uid, Peer workload) {
        if (!workload.equals(workloads.put(uid, workload))) {
            version++;
        }
    }

    /** Names the addresses of a range that nothing else holds. The narrowest range wins. */
    public synchronized void nameRange(String name, Range range) {
        ranges.add(new NamedRange(Peers.range(name), range));
        ranges.sort(Comparator.comparingInt(named -> -named.range.bits()));
        version++;
    }

    /** Notes that an object of any kind was deleted. */
    public synchronized void remove(String uid, Instant now) {
        if (pods.get(uid) instanceof Pod pod) {
            put(pod.with(pod.life().goneAt(now)));
            gone.add(new Gone(uid, now));
        } else if (services.get(uid) instanceof Service service) {
            put(service.with(service.life().goneAt(now)));
            gone.add(new Gone(uid, now));
        } else if (nodes.get(uid) instanceof Node node) {
            put(node.with(node.life().goneAt(now)));
            gone.add(new Gone(uid, now));
        } else {
            forget(uid);
        }
        while (!gone.isEmpty()
                && (gone.size() > MAX_GONE || gone.element().time.plus(MEMORY).isBefore(now))) {
            forget(gone.remove().uid);
        }
    }

    private void forget(String uid) {
        version++;
        routes.remove(uid);
        workloads.remove(uid);
        nodeAddresses.replace(nodes.remove(uid), null);
        String namespace = "";
        if (pods.remove(uid) instanceof Pod pod) {
            podAddresses.replace(pod, null);
            hostPorts.replace(pod, null);
            namespace = pod.namespace();
            change(namespace).pods.remove(uid);
        } else if (services.remove(uid) instanceof Service service) {
            serviceAddresses.replace(service, null);
            nodePorts.replace(service, null);
            namespace = service.namespace();
            change(namespace).services.remove(uid);
        } else if (slices.remove(uid) instanceof Slice slice) {
            namespace = slice.namespace();
            change(namespace).slices.remove(uid);
        }
        namespaces.computeIfPresent(namespace, (_, objects) -> objects.isEmpty() ? null : objects);
    }

    private Namespace change(String name) {
        version++;
        Namespace namespace = namespaces.computeIfAbsent(name, _ -> new Namespace());
        namespace.changed();
        return namespace;
    }

    private Namespace namespace(String name) {
        return namespaces.get(name) instanceof Namespace known ? known : new Namespace();
    }

    /** The pod with this UID, even if it was deleted a short while ago. */
    public synchronized @Nullable Pod pod(String uid) {
        return pods.get(uid);
    }

    /** The pod that held an address. A hostNetwork pod holds none. */
    public synchronized @Nullable Pod podAt(Address address, Instant time) {
        return podAddresses.at(address, time);
    }

    public synchronized @Nullable Node nodeAt(Address address, Instant time) {
        return nodeAddresses.at(address, time);
    }

    /** Who a caller from this address was: a workload, a node, a named range, or else the address. */
    public synchronized Peer holder(Address address, Instant time) {
        if (podAt(address, time) instanceof Pod pod) {
            return pod.workload();
        }
        if (nodeAt(address, time) instanceof Node node) {
            return Peers.node(node.name());
        }
        for (NamedRange named : ranges) {
            if (named.range.contains(address)) {
                return named.peer;
            }
        }
        return Peers.address(address.toString());
    }

    /** What a call to this address and port reached. */
    public synchronized Target target(Address address, int port, Protocol protocol, Instant time) {
        if (serviceAddresses.at(address, time, each -> port(each, port, protocol, false) != null)
                        instanceof Service service
                && port(service, port, protocol, false) instanceof Service.Port called) {
            return behind(service, called, time);
        }
        if (podAt(address, time) instanceof Pod pod) {
            return Target.of(pod, port).through(headless(pod, port, protocol));
        }
        if (nodeAt(address, time) instanceof Node node) {
            if (nodePorts.at(port, time, each -> port(each, port, protocol, true) != null) instanceof Service service
                    && port(service, port, protocol, true) instanceof Service.Port called) {
                return behind(service, called, time);
            }
            return onNode(node, port, protocol, time);
        }
        return Target.of(
                serviceAddresses.at(address, time) instanceof Service service ? service.peer() : holder(address, time),
                port);
    }

    private static Service.@Nullable Port port(Service service, int number, Protocol protocol, boolean onNode) {
        for (Service.Port port : service.ports()) {
            if ((onNode ? port.nodePort() : port.number()) == number && port.protocol() == protocol) {
                return port;
            }
        }
        return null;
    }

    private Target onNode(Node node, int port, Protocol protocol, Instant time) {
        Pod pod = hostPorts.at(node.name(), time, each -> containerPort(each, port, protocol) != 0);
        return pod == null
                ? Target.of(Peers.node(node.name()), port)
                : Target.of(pod, containerPort(pod, port, protocol));
    }

    private static int containerPort(Pod pod, int hostPort, Protocol protocol) {
        for (Pod.Port port : pod.ports()) {
            if ((pod.hostNetwork() ? port.number() : port.hostPort()) == hostPort && port.protocol() == protocol) {
                return port.number();
            }
        }
        return pod.hostNetwork() && protocol == Protocol.TCP && pod.probePorts().contains(hostPort) ? hostPort : 0;
    }

    private Target behind(Service service, Service.Port port, Instant time) {
        Via via = service.via(port.number());
        List<Target> backends = backends(service, port, time).stream()
                .map(each -> each.through(via))
                .toList();
        return backends.size() == 1
                ? backends.getFirst()
                : new Target(service.peer(), port.number(), via, null, backends);
    }

    private List<Target> backends(Service service, Service.Port port, Instant time) {
        Namespace namespace = namespace(service.namespace());
        if (!service.selector().isEmpty()) {
            return namespace.backends.of(service, port, time);
        }
        Map<Target, Target> distinct = new HashMap<>();
        for (Slice slice : namespace.slices.values()) {
            if (slice.service().equals(service.name()) && slice.ports().get(port.name()) instanceof Integer number) {
                for (Address address : slice.addresses()) {
                    Target target = podAt(address, time) instanceof Pod pod
                            ? Target.of(pod, number)
                            : nodeAt(address, time) instanceof Node node
                                    ? onNode(node, number, port.protocol(), time)
                                    : Target.of(holder(address, time), number);
                    distinct.putIfAbsent(Target.of(target.peer(), target.port()), target);
                }
            }
        }
        return List.copyOf(distinct.values());
    }

    // A headless Service leaves no trace in a packet, so a direct call to one of its ports is taken to be through it.
    private @Nullable Via headless(Pod pod, int number, Protocol protocol) {
        for (Service service : namespace(pod.namespace()).services.values()) {
            if (service.headless() && !service.life().ended() && service.selects(pod)) {
                for (Service.Port port : service.ports()) {
                    if (port.protocol() == protocol && Backends.targetPort(port, pod) == number) {
                        return service.via(port.number());
                    }
                }
            }
        }
        return null;
    }

    /** The pods that can take traffic now. */
    public synchronized List<Pod> runningPods() {
        return pods.values().stream().filter(Pod::running).toList();
    }

    /** Every workload that exists now, with or without pods. */
    public synchronized Set<Peer> workloads() {
        Set<Peer> all = new HashSet<>(workloads.values());
        pods.values().stream().filter(pod -> !pod.life().ended()).forEach(pod -> all.add(pod.workload()));
        return all;
    }

    public synchronized Set<String> nodeNames() {
        Set<String> names = new HashSet<>();
        nodes.values().stream().filter(node -> !node.life().ended()).forEach(node -> names.add(node.name()));
        return names;
    }

    public synchronized List<EntryPoint> entryPoints(Instant now) {
        return routes.values().stream()
                .sorted(Comparator.comparing(Route::peer, Peers.ORDER))
                .map(route -> entryPoint(route, now))
                .toList();
    }

    private EntryPoint entryPoint(Route route, Instant now) {
        List<Target> targets = route.backends().stream()
                .flatMap(backend -> behind(backend, now))
                .toList();
        Set<Peer> behind = new TreeSet<>(Peers.ORDER);
        for (Target target : targets) {
            behind.add(target.peer());
            target.candidates().forEach(candidate -> behind.add(candidate.peer()));
        }
        behind.removeIf(peer -> !Peers.isWorkload(peer));
        return EntryPoint.newBuilder()
                .setPeer(route.peer())
                .addAllHosts(route.hosts())
                .addAllVia(targets.stream()
                        .flatMap(target -> Stream.ofNullable(target.via()))
                        .distinct()
                        .toList())
                .addAllWorkloads(behind)
                .build();
    }

    private Stream<Target> behind(Route.Backend backend, Instant now) {
        return namespace(backend.namespace()).services.values().stream()
                .filter(service -> service.name().equals(backend.service())
                        && !service.life().ended())
                .flatMap(service -> service.ports().stream()
                        .filter(port -> backend.portName().isEmpty()
                                ? port.number() == backend.port()
                                : port.name().equals(backend.portName()))
                        .map(port -> behind(service, port, now)));
    }
}
