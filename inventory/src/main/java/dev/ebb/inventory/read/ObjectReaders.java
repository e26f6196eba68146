package dev.ebb.inventory.read;

import dev.ebb.common.Address;
import dev.ebb.common.Cidr;
import dev.ebb.common.Times;
import dev.ebb.inventory.EndpointSlice;
import dev.ebb.inventory.IngressRoute;
import dev.ebb.inventory.Lifetime;
import dev.ebb.inventory.Node;
import dev.ebb.inventory.Service;
import dev.ebb.kube.ObjectReference;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.resources.PodRequests;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads Services, slices, nodes and routes. */
final class ObjectReaders {
    static final String SERVICE_NAME = "kubernetes.io/service-name";

    /** Where network plugins note the address from which a node reaches pods. */
    private static final List<String> TUNNEL_ANNOTATIONS = List.of(
            "projectcalico.org/IPv4IPIPTunnelAddr",
            "projectcalico.org/IPv4VXLANTunnelAddr",
            "projectcalico.org/IPv6VXLANTunnelAddr",
            "projectcalico.org/IPv4WireguardInterfaceAddr",
            "network.cilium.io/ipv4-cilium-host",
            "network.cilium.io/ipv6-cilium-host");

    private static final List<String> POOL_LABELS = List.of(
            "ebb.dev/node-pool",
            "karpenter.sh/nodepool",
            "eks.amazonaws.com/nodegroup",
            "cloud.google.com/gke-nodepool",
            "kubernetes.azure.com/agentpool",
            "doks.digitalocean.com/node-pool",
            "kops.k8s.io/instancegroup");

    private ObjectReaders() {}

    static Service service(Tree service, Instant observed) {
        ObjectReference self = ObjectReference.to(service);
        Tree spec = service.at("spec");
        List<Service.Port> ports =
                spec.each("ports").map(ObjectReaders::servicePort).toList();
        return new Service(
                self.key(),
                self.namespace(),
                self.name(),
                Tree.addresses(concat(
                        Stream.of(spec.at("clusterIP")),
                        spec.each("clusterIPs"),
                        spec.each("externalIPs"),
                        service.each("status", "loadBalancer", "ingress").map(each -> each.at("ip")))),
                spec.text("clusterIP").equals("None"),
                spec.labels("selector"),
                ports,
                MetricsCollectors.scrapedThrough(service, ports),
                life(service, observed));
    }

    private static Service.Port servicePort(Tree port) {
        String target = port.at("targetPort").or("0");
        boolean named = !target.chars().allMatch(Character::isDigit);
        int number = named ? 0 : port.port("targetPort");
        return new Service.Port(
                port.text("name"),
                port.port("port"),
                port.protocol(),
                named ? target : "",
                named || number != 0 ? number : port.port("port"),
                port.port("nodePort"));
    }

    static EndpointSlice slice(Tree slice) {
        ObjectReference self = ObjectReference.to(slice);
        Map<String, Integer> ports = new HashMap<>();
        slice.each("ports").forEach(port -> ports.put(port.text("name"), port.port("port")));
        return new EndpointSlice(
                self.key(),
                self.namespace(),
                slice.text("metadata", "labels", SERVICE_NAME),
                slice.text("addressType").equals("FQDN")
                        ? List.of()
                        : Tree.addresses(slice.each("endpoints").flatMap(endpoint -> endpoint.each("addresses"))),
                Map.copyOf(ports));
    }

    static Node node(Tree node, Instant observed) {
        ObjectReference self = ObjectReference.to(node);
        List<Address> own = Tree.addresses(concat(
                node.each("status", "addresses")
                        .filter(address -> address.at("type").or("IP").endsWith("IP"))
                        .map(address -> address.at("address")),
                TUNNEL_ANNOTATIONS.stream().map(name -> node.at("metadata", "annotations", name))));
        Stream<Address> gateways = concat(Stream.of(node.at("spec", "podCIDR")), node.each("spec", "podCIDRs"))
                .map(Tree::text)
                .filter(range -> !range.isEmpty())
                .map(range -> Cidr.parse(range).first())
                .flatMap(first -> Stream.of(first, new Address(first.high(), first.low() + 1)));
        return new Node(
                self.key(),
                self.name(),
                concat(own.stream(), gateways).distinct().toList(),
                life(node, observed),
                POOL_LABELS.stream()
                        .map(label -> node.text("metadata", "labels", label))
                        .filter(pool -> !pool.isEmpty())
                        .findFirst()
                        .orElse(""),
                PodRequests.allocatable(node),
                PlacementReader.node(node));
    }

    static IngressRoute ingress(Tree ingress) {
        ObjectReference self = ObjectReference.to(ingress);
        Stream<Tree> backends = concat(
                Stream.of(ingress.at("spec", "defaultBackend")),
                ingress.each("spec", "rules")
                        .flatMap(rule -> rule.each("http", "paths"))
                        .map(path -> path.at("backend")));
        return route(
                self,
                ingress.each("spec", "rules").map(rule -> rule.at("host")),
                backends.map(backend -> backend.at("service"))
                        .filter(Tree::exists)
                        .map(service -> new IngressRoute.Backend(
                                self.namespace(),
                                service.text("name"),
                                service.text("port", "name"),
                                service.at("port").port("number"))));
    }

    static IngressRoute gatewayRoute(Tree route) {
        ObjectReference self = ObjectReference.to(route);
        return route(
                self,
                route.each("spec", "hostnames"),
                route.each("spec", "rules")
                        .flatMap(rule -> rule.each("backendRefs"))
                        .filter(backend -> backend.text("group").isEmpty()
                                && backend.at("kind").or("Service").equals("Service"))
                        .map(backend -> new IngressRoute.Backend(
                                backend.at("namespace").or(self.namespace()),
                                backend.text("name"),
                                "",
                                backend.port("port"))));
    }

    private static IngressRoute route(ObjectReference self, Stream<Tree> hosts, Stream<IngressRoute.Backend> backends) {
        return new IngressRoute(
                self.key(),
                self.peer(),
                hosts.map(Tree::text).filter(host -> !host.isEmpty()).distinct().toList(),
                backends.distinct().toList());
    }

    private static Lifetime life(Tree object, Instant observed) {
        return Lifetime.since(
                object.time("metadata", "creationTimestamp") instanceof Instant created
                        ? Times.earlier(created, observed)
                        : Instant.EPOCH);
    }

    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    private static <T> Stream<T> concat(Stream<T>... streams) {
        return Stream.of(streams).flatMap(Function.identity());
    }
}
