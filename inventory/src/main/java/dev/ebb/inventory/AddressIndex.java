package dev.ebb.inventory;

import static java.util.Objects.requireNonNull;

import dev.ebb.common.Address;
import dev.ebb.common.Cidr;
import dev.ebb.common.Peers;
import dev.ebb.v1.EntryPoint;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.Via;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where addresses and ports lead, as of a time. */
final class AddressIndex {
    private static final int MAX_NEIGHBOURHOODS = 10_000;

    private record NamedRange(Peer peer, Cidr range) {}

    private final Map<String, NamespaceObjects> namespaces = new HashMap<>();
    private final List<NamedRange> ranges = new ArrayList<>();
    private final OwnershipHistory<Address, Pod> podAddresses =
            new OwnershipHistory<>(pod -> pod.hostNetwork() ? List.of() : pod.addresses(), Pod::life);
    private final OwnershipHistory<String, Pod> hostPorts =
            new OwnershipHistory<>(pod -> pod.usesHostPorts() ? List.of(pod.node()) : List.of(), Pod::life);
    private final OwnershipHistory<Address, Service> serviceAddresses =
            new OwnershipHistory<>(Service::addresses, Service::life);
    private final OwnershipHistory<Integer, Service> nodePorts = new OwnershipHistory<>(
            service -> service.ports().stream()
                    .map(Service.Port::nodePort)
                    .filter(port -> port != 0)
                    .distinct()
                    .toList(),
            Service::life);
    private final OwnershipHistory<Address, Node> nodeAddresses = new OwnershipHistory<>(Node::addresses, Node::life);

    /** Each that a pod or a Service has had an address in, up to a limit. */
    private final Set<Address> neighbourhoods = new HashSet<>();

    private void settleIn(List<Address> addresses) {
        if (neighbourhoods.size() < MAX_NEIGHBOURHOODS) {
            addresses.forEach(address -> neighbourhoods.add(address.neighbourhood()));
        }
    }

    boolean isNearby(Address address) {
        return neighbourhoods.size() >= MAX_NEIGHBOURHOODS || neighbourhoods.contains(address.neighbourhood());
    }

    void replace(@Nullable Pod old, @Nullable Pod pod) {
        if (pod != null && !pod.hostNetwork()) {
            settleIn(pod.addresses());
        }
        podAddresses.replace(old, pod);
        hostPorts.replace(old, pod);
        Pod either = requireNonNull(pod == null ? old : pod);
        change(either.namespace(), namespace -> {
            namespace.pods.compute(either.uid(), (_, _) -> pod);
            namespace.backends.forget(service -> (old != null && service.selects(old)) || service.selects(either));
        });
    }

    void replace(@Nullable Service old, @Nullable Service service) {
        if (service != null) {
            settleIn(service.addresses());
        }
        serviceAddresses.replace(old, service);
        nodePorts.replace(old, service);
        Service either = requireNonNull(service == null ? old : service);
        change(either.namespace(), namespace -> {
            namespace.services.compute(either.uid(), (_, _) -> service);
            namespace.backends.forget(each -> each.uid().equals(either.uid()));
        });
    }

    void replace(@Nullable EndpointSlice old, @Nullable EndpointSlice slice) {
        EndpointSlice either = requireNonNull(slice == null ? old : slice);
        change(either.namespace(), namespace -> namespace.slices.compute(either.uid(), (_, _) -> slice));
    }

    void replace(@Nullable Node old, @Nullable Node node) {
        nodeAddresses.replace(old, node);
    }

    void name(Peer peer, Cidr range) {
        ranges.add(new NamedRange(peer, range));
        ranges.sort(Comparator.comparingInt(named -> -named.range.bits()));
    }

    private void change(String name, Consumer<NamespaceObjects> change) {
        NamespaceObjects namespace = namespaces.computeIfAbsent(name, _ -> new NamespaceObjects());
        change.accept(namespace);
        if (namespace.isEmpty()) {
            namespaces.remove(name);
        }
    }

    NamespaceObjects namespace(String name) {
        return namespaces.get(name) instanceof NamespaceObjects known ? known : new NamespaceObjects();
    }

    @Nullable
    Pod podAt(Address address, Instant time) {
        return podAddresses.at(address, time);
    }

    @Nullable
    Node nodeAt(Address address, Instant time) {
        return nodeAddresses.at(address, time);
    }

    boolean isServiceAddress(Address address, Instant time) {
        return serviceAddresses.at(address, time) != null;
    }

    Peer holder(Address address, Instant time) {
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

    Destination target(Address address, int port, Protocol protocol, Instant time) {
        if (serviceAddresses.at(address, time, each -> port(each, port, protocol, false) != null)
                        instanceof Service service
                && port(service, port, protocol, false) instanceof Service.Port called) {
            return behind(service, called, time);
        }
        if (podAt(address, time) instanceof Pod pod) {
            return Destination.of(pod, port).through(headless(pod, port, protocol));
        }
        if (nodeAt(address, time) instanceof Node node) {
            if (nodePorts.at(port, time, each -> port(each, port, protocol, true) != null) instanceof Service service
                    && port(service, port, protocol, true) instanceof Service.Port called) {
                return behind(service, called, time);
            }
            return onNode(node, port, protocol, time);
        }
        return Destination.of(
                serviceAddresses.at(address, time) instanceof Service service ? service.peer() : holder(address, time),
                port);
    }

    boolean serves(Address address, int port, Protocol protocol, Instant time) {
        if (podAt(address, time) instanceof Pod pod) {
            return pod.ports().stream().anyMatch(own -> own.number() == port && own.protocol() == protocol)
                    || (protocol == Protocol.TCP && pod.probePorts().contains(port))
                    || namespace(pod.namespace()).services.values().stream()
                            .filter(service -> service.selects(pod))
                            .flatMap(service -> service.ports().stream())
                            .anyMatch(each -> each.protocol() == protocol && each.target(pod) == port);
        }
        Destination target = target(address, port, protocol, time);
        return target.via() != null || target.pod() != null;
    }

    private static Service.@Nullable Port port(Service service, int number, Protocol protocol, boolean onNode) {
        for (Service.Port port : service.ports()) {
            if ((onNode ? port.nodePort() : port.number()) == number && port.protocol() == protocol) {
                return port;
            }
        }
        return null;
    }

    private Destination onNode(Node node, int port, Protocol protocol, Instant time) {
        Pod pod = hostPorts.at(node.name(), time, each -> containerPort(each, port, protocol) != 0);
        return pod == null
                ? Destination.of(Peers.node(node.name()), port)
                : Destination.of(pod, containerPort(pod, port, protocol));
    }

    private static int containerPort(Pod pod, int hostPort, Protocol protocol) {
        for (Pod.Port port : pod.ports()) {
            if ((pod.hostNetwork() ? port.number() : port.hostPort()) == hostPort && port.protocol() == protocol) {
                return port.number();
            }
        }
        return pod.hostNetwork() && protocol == Protocol.TCP && pod.probePorts().contains(hostPort) ? hostPort : 0;
    }

    private Destination behind(Service service, Service.Port port, Instant time) {
        Via via = service.via(port.number());
        List<Destination> backends = backends(service, port, time).stream()
                .map(each -> each.through(via))
                .toList();
        return backends.size() == 1
                ? backends.getFirst()
                : new Destination(service.peer(), port.number(), via, null, backends);
    }

    private List<Destination> backends(Service service, Service.Port port, Instant time) {
        NamespaceObjects namespace = namespace(service.namespace());
        if (!service.selector().isEmpty()) {
            return namespace.backends.of(service, port, time);
        }
        Map<Destination, Destination> distinct = new HashMap<>();
        for (EndpointSlice slice : namespace.slices.values()) {
            if (slice.service().equals(service.name()) && slice.ports().get(port.name()) instanceof Integer number) {
                for (Address address : slice.addresses()) {
                    Destination target = podAt(address, time) instanceof Pod pod
                            ? Destination.of(pod, number)
                            : nodeAt(address, time) instanceof Node node
                                    ? onNode(node, number, port.protocol(), time)
                                    : Destination.of(holder(address, time), number);
                    distinct.putIfAbsent(Destination.of(target.peer(), target.port()), target);
                }
            }
        }
        return List.copyOf(distinct.values());
    }

    boolean isScrapePort(Pod pod, int number) {
        IntPredicate arrivesHere = MeshPorts.isRedirected(pod, number) ? port -> port != 0 : port -> port == number;
        return pod.scrapePorts().stream().anyMatch(arrivesHere::test)
                || namespace(pod.namespace()).services.values().stream()
                        .filter(service -> !service.life().ended() && service.selects(pod))
                        .flatMap(service -> service.scrapePorts().stream())
                        .anyMatch(port -> arrivesHere.test(port.target(pod)));
    }

    // A headless Service leaves no trace in a packet, so a direct call to one of its ports is taken to be through it.
    private @Nullable Via headless(Pod pod, int number, Protocol protocol) {
        for (Service service : namespace(pod.namespace()).services.values()) {
            if (service.headless() && !service.life().ended() && service.selects(pod)) {
                for (Service.Port port : service.ports()) {
                    if (port.protocol() == protocol && port.target(pod) == number) {
                        return service.via(port.number());
                    }
                }
            }
        }
        return null;
    }

    EntryPoint entryPoint(IngressRoute route, Instant now) {
        List<Destination> targets = route.backends().stream()
                .flatMap(backend -> behind(backend, now))
                .toList();
        Set<Peer> behind = new TreeSet<>(Peers.ORDER);
        for (Destination target : targets) {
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

    private Stream<Destination> behind(IngressRoute.Backend backend, Instant now) {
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
