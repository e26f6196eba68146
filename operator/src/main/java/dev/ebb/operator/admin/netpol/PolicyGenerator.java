package dev.ebb.operator.admin.netpol;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.TreeMultimap;
import dev.ebb.api.ObjectNames;
import dev.ebb.common.Cidr;
import dev.ebb.common.Digests;
import dev.ebb.common.Peers;
import dev.ebb.inventory.PodRole;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import dev.ebb.operator.snapshot.WakerObjects;
import dev.ebb.v1.EntryPoint;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Peer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Writes a NetworkPolicy for each workload of a namespace, which admits what the map has and nothing else. */
public final class PolicyGenerator {
    private static final int DNS = 53;
    private static final Map<String, ?> WAKERS = Map.of("matchLabels", WakerObjects.LABELS);

    private record Port(String protocol, int port) {
        static final Comparator<Port> ORDER =
                Comparator.comparingInt(Port::port).thenComparing(Port::protocol);
    }

    private final String namespace;
    private final PolicyObjects objects;
    private final Set<String> notes = new TreeSet<>();
    private final PolicyPeers peers;
    private final Set<PolicyFlow> flows = new TreeSet<>(PolicyFlow.ORDER);

    /** {@code ranges} are the addresses of the map's named ranges. */
    public PolicyGenerator(String namespace, GetMapResponse map, PolicyObjects objects, Multimap<String, Cidr> ranges) {
        this.namespace = namespace;
        this.objects = objects;
        peers = new PolicyPeers(namespace, objects, ranges, notes::add);
        map.getEdgesList().stream()
                .flatMap(edge -> PolicyFlow.of(edge, objects))
                .forEach(flows::add);
        addRoutes(map.getEntryPointsList());
    }

    /** An ingress controller that was seen to call one entry point may call all, also those that nobody has visited. */
    private void addRoutes(List<EntryPoint> entries) {
        List<Peer> controllers = flows.stream()
                .map(PolicyFlow::client)
                .distinct()
                .filter(client -> Peers.isWorkload(client)
                        && objects.pods(client) instanceof PolicyObjects.Pods pods
                        && pods.role() == PodRole.INGRESS)
                .toList();
        for (EntryPoint entry : entries) {
            for (Peer controller : controllers) {
                entry.getViaList()
                        .forEach(via -> new PolicyFlow(controller, entry.getPeer(), "TCP", 0)
                                .through(via.getNamespace(), via.getName(), via.getPort(), objects)
                                .forEach(flows::add));
            }
            if (flows.stream().noneMatch(flow -> entry.getWorkloadsList().contains(flow.server()))) {
                notes.add("nothing was seen to come in through the %s %s, so nothing is admitted for it"
                        .formatted(entry.getPeer().getKind(), Peers.text(entry.getPeer())));
            }
        }
    }

    /** The same traffic gives the same policies, in the same order. */
    public List<Map<String, ?>> policies(Predicate<Peer> wanted) {
        ListMultimap<Peer, PolicyFlow> into = Multimaps.index(flows, PolicyFlow::server);
        ListMultimap<Peer, PolicyFlow> from = Multimaps.index(flows, PolicyFlow::client);
        List<Map<String, ?>> policies = new ArrayList<>();
        objects.workloads(namespace).forEach((workload, pods) -> {
            if (!wanted.test(workload) || Installation.isWaker(workload)) {
                return;
            }
            if (pods.hostNetwork() || !(pods.selector() instanceof Tree selector)) {
                notes.add(Peers.text(workload) + " gets no policy, as it "
                        + (pods.hostNetwork() ? "uses its node's network" : "has no label"));
                return;
            }
            policies.add(Map.of(
                    "apiVersion", Kind.NETWORK_POLICY.apiVersion(),
                    "kind", Kind.NETWORK_POLICY.title,
                    "metadata", Map.of("namespace", namespace, "name", name(workload)),
                    "spec",
                            Map.of(
                                    "podSelector", Objects.requireNonNull(selector.value()),
                                    "policyTypes", List.of("Ingress", "Egress"),
                                    "ingress", ingress(workload, into.get(workload)),
                                    "egress", egress(workload, from.get(workload)))));
        });
        return policies;
    }

    private static String name(Peer workload) {
        String name = "ebb-" + workload.getKind().toLowerCase(Locale.ROOT) + "-" + workload.getName();
        return name.length() <= ObjectNames.MAX_NAME
                ? name
                : "ebb-" + Digests.of(name).toLowerCase(Locale.ROOT);
    }

    /** Where they admit more or less than was seen. Call it after {@link #policies}. */
    public Set<String> notes() {
        return notes;
    }

    private List<Map<String, ?>> ingress(Peer workload, List<PolicyFlow> calls) {
        Multimap<Port, Map<String, ?>> admitted = admitted(workload, calls, PolicyFlow::client);
        List.copyOf(admitted.keySet()).forEach(port -> admitted.put(port, peers.pods(namespace, WAKERS)));
        return rules("from", admitted);
    }

    private List<Map<String, ?>> egress(Peer workload, List<PolicyFlow> calls) {
        Multimap<Port, Map<String, ?>> admitted = admitted(workload, calls, PolicyFlow::server);
        // A long answer comes over TCP, and a pod that has looked nothing up yet will.
        List<Map<String, ?>> resolvers = Stream.of("UDP", "TCP")
                .flatMap(protocol -> admitted.get(new Port(protocol, DNS)).stream())
                .toList();
        for (String protocol : List.of("UDP", "TCP")) {
            admitted.putAll(
                    new Port(protocol, DNS),
                    resolvers.isEmpty()
                            ? List.of(peers.pods("kube-system", Map.of("matchLabels", Map.of("k8s-app", "kube-dns"))))
                            : resolvers);
        }
        // A waker has ports of its own, and its own policy admits only whom its workloads' do.
        List<Map<String, ?>> wakers = calls.stream()
                .filter(call -> Peers.isWorkload(call.server()) && call.port() != DNS)
                .map(call -> call.server().getNamespace())
                .distinct()
                .<Map<String, ?>>map(each -> peers.pods(each, WAKERS))
                .toList();
        List<Map<String, ?>> rules = new ArrayList<>(rules("to", admitted));
        if (!wakers.isEmpty()) {
            rules.add(Map.of("to", wakers));
        }
        return rules;
    }

    private Multimap<Port, Map<String, ?>> admitted(
            Peer workload, List<PolicyFlow> calls, Function<PolicyFlow, Peer> other) {
        Multimap<Port, Map<String, ?>> admitted =
                TreeMultimap.create(Port.ORDER, Comparator.comparing(KubeJson::canonical));
        Multimaps.index(calls, call -> new Port(call.protocol(), call.port()))
                .asMap()
                .forEach((port, onPort) -> peers.of(
                                onPort.stream().map(other).toList(),
                                "the port " + port.port + " of " + Peers.text(workload))
                        .forEach(peer -> admitted.put(port, peer)));
        return admitted;
    }

    /** Ports that admit the same peers share a rule. */
    private static List<Map<String, ?>> rules(String direction, Multimap<Port, Map<String, ?>> admitted) {
        Map<List<Map<String, ?>>, List<Map<String, ?>>> ports = new LinkedHashMap<>();
        admitted.asMap()
                .forEach((port, all) -> ports.computeIfAbsent(List.copyOf(all), _ -> new ArrayList<>())
                        .add(Map.of("protocol", port.protocol, "port", port.port)));
        return ports.entrySet().stream()
                .<Map<String, ?>>map(each -> Map.of(direction, each.getKey(), "ports", each.getValue()))
                .toList();
    }
}
