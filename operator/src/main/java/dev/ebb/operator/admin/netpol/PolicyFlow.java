package dev.ebb.operator.admin.netpol;

import dev.ebb.common.Peers;
import dev.ebb.inventory.Service;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Traffic as a NetworkPolicy sees it: after any Service, between pods and addresses. */
record PolicyFlow(Peer client, Peer server, String protocol, int port) {
    static final Comparator<PolicyFlow> ORDER = Comparator.comparing(PolicyFlow::client, Peers.ORDER)
            .thenComparing(PolicyFlow::server, Peers.ORDER)
            .thenComparing(PolicyFlow::protocol)
            .thenComparingInt(PolicyFlow::port);

    /** Without what no policy could block or should admit: probes, a pod's own calls, calls never answered, and what has gone. */
    static Stream<PolicyFlow> of(Edge edge, PolicyObjects objects) {
        boolean answered =
                edge.getConnections() + edge.getOpen() + edge.getBytesToServer() + edge.getBytesToClient() > 0;
        // What a waker passes on is the edge of its caller to it.
        if (!answered
                || Set.of(Edge.Class.PROBE, Edge.Class.LOCAL).contains(edge.getClass_())
                || edge.getClientGone()
                || Installation.isWaker(edge.getClient())) {
            return Stream.empty();
        }
        Peer server = edge.getServer();
        PolicyFlow flow =
                new PolicyFlow(edge.getClient(), server, edge.getProtocol().name(), edge.getPort());
        if (Installation.isWaker(server)) {
            return edge.getViaList().stream()
                    .flatMap(via -> flow.through(via.getNamespace(), via.getName(), via.getPort(), objects));
        }
        if (Peers.is(server, Kind.SERVICE.title)) {
            List<PolicyFlow> behind = flow.through(server.getNamespace(), server.getName(), edge.getPort(), objects)
                    .toList();
            return behind.isEmpty() ? Stream.of(flow) : behind.stream();
        }
        return edge.getServerGone() ? Stream.empty() : Stream.of(flow);
    }

    /** To each of a Service's backends in place of its own server. */
    Stream<PolicyFlow> through(String namespace, String name, int servicePort, PolicyObjects objects) {
        return objects.service(namespace, name).stream()
                .flatMap(service -> service.ports().stream()
                        .filter(each -> each.number() == servicePort
                                && each.protocol().name().equals(protocol))
                        .flatMap(each -> service.selector().isEmpty()
                                ? toAddresses(service, each, objects)
                                : toWorkloads(service, each, objects)));
    }

    private Stream<PolicyFlow> toAddresses(Service service, Service.Port called, PolicyObjects objects) {
        return objects.slices(service).stream()
                .flatMap(slice -> slice.addresses().stream()
                        .map(address -> new PolicyFlow(
                                client,
                                Peers.address(address.toString()),
                                protocol,
                                slice.ports().getOrDefault(called.name(), called.number()))));
    }

    private Stream<PolicyFlow> toWorkloads(Service service, Service.Port called, PolicyObjects objects) {
        return objects.workloads(service.namespace()).entrySet().stream()
                .filter(each -> each.getValue()
                        .labels()
                        .entrySet()
                        .containsAll(service.selector().entrySet()))
                .map(each -> new PolicyFlow(
                        client,
                        each.getKey(),
                        protocol,
                        called.targetName().isEmpty()
                                ? called.targetNumber()
                                : each.getValue().ports().getOrDefault(called.targetName(), 0)))
                .filter(each -> each.port != 0);
    }
}
