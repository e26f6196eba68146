package dev.ebb.operator.admin.netpol;

import static java.util.Map.entry;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import dev.ebb.common.Address;
import dev.ebb.common.Peers;
import dev.ebb.inventory.EndpointSlice;
import dev.ebb.inventory.Node;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.PodRole;
import dev.ebb.inventory.Service;
import dev.ebb.inventory.read.InventoryEntry;
import dev.ebb.inventory.read.ObjectFiles;
import dev.ebb.inventory.read.PodReader;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.Kind;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.ObjectReference;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.PodLabels;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The objects that NetworkPolicies refer to, from a cluster or from files. It reads each list once, when it is needed. */
public final class PolicyObjects {
    private static final List<Kind> OWNERS =
            List.of(Kind.DEPLOYMENT, Kind.STATEFUL_SET, Kind.DAEMON_SET, Kind.REPLICA_SET, Kind.CRON_JOB, Kind.JOB);

    /**
     * A workload's pods.
     *
     * @param selector null if it has no label to be selected by
     * @param labels of one of them, or of its template
     * @param ports the numbers of those that have names
     */
    record Pods(
            @Nullable Tree selector,
            Map<String, String> labels,
            Map<String, Integer> ports,
            List<Address> addresses,
            boolean hostNetwork,
            PodRole role) {}

    private final BiFunction<Kind, String, List<Tree>> source;
    private final Map<List<?>, List<Tree>> lists = new HashMap<>();
    private final Map<String, Map<Peer, Pods>> workloads = new HashMap<>();

    private PolicyObjects(BiFunction<Kind, String, List<Tree>> source) {
        this.source = source;
    }

    /** What the user may not list reads as absent. */
    public static PolicyObjects of(ApiClient api) {
        return new PolicyObjects((kind, namespace) -> {
            try {
                return kind == Kind.NAMESPACE
                        ? List.of(api.get(kind.path("", namespace)))
                        : api.get(kind.path(namespace, ""))
                                .each("items")
                                .map(each -> each.typed(kind.apiVersion(), kind.title))
                                .toList();
            } catch (IOException e) {
                if (e instanceof ApiException refusal && (refusal.isForbidden() || refusal.isNotFound())) {
                    return List.of();
                }
                throw new Failure("can't list the " + kind.plural + ": " + KubeClients.cause(e), e);
            }
        });
    }

    public static PolicyObjects of(ObjectFiles files) {
        ListMultimap<List<?>, Tree> all = ArrayListMultimap.create();
        files.read((object, entry) -> {
            if (Kind.of(entry.self()) instanceof Kind kind) {
                String place = kind == Kind.NODE
                        ? ""
                        : kind == Kind.NAMESPACE
                                ? entry.self().name()
                                : entry.self().namespace();
                all.put(List.of(kind, place), object);
            }
        });
        return new PolicyObjects((kind, namespace) -> all.get(List.of(kind, namespace)));
    }

    private List<Tree> list(Kind kind, String namespace) {
        return lists.computeIfAbsent(List.of(kind, namespace), _ -> source.apply(kind, namespace));
    }

    Map<String, String> namespaceLabels(String name) {
        Map<String, String> labels = new HashMap<>(Map.of("kubernetes.io/metadata.name", name));
        list(Kind.NAMESPACE, name).forEach(each -> labels.putAll(each.labels("metadata", "labels")));
        return labels;
    }

    /** Of the node with this name, or of all if it is empty. */
    List<Address> nodeAddresses(String name) {
        return contents(Kind.NODE, "", Node.class)
                .filter(node -> name.isEmpty() || node.name().equals(name))
                .flatMap(node -> node.addresses().stream())
                .toList();
    }

    Optional<Service> service(String namespace, String name) {
        return contents(Kind.SERVICE, namespace, Service.class)
                .filter(each -> each.name().equals(name))
                .findFirst();
    }

    List<EndpointSlice> slices(Service service) {
        return contents(Kind.SLICE, service.namespace(), EndpointSlice.class)
                .filter(each -> each.service().equals(service.name()))
                .toList();
    }

    private <T> Stream<T> contents(Kind kind, String namespace, Class<T> type) {
        return list(kind, namespace).stream()
                .map(each -> type.cast(InventoryEntry.read(each, Instant.now()).content()));
    }

    public boolean hasWorkloads(String namespace) {
        return !workloads(namespace).isEmpty();
    }

    /** Those of its pods, over those of its namespace. */
    public Map<String, String> labels(Peer workload) {
        Map<String, String> labels = namespaceLabels(workload.getNamespace());
        Optional.ofNullable(pods(workload)).ifPresent(pods -> labels.putAll(pods.labels));
        return labels;
    }

    @Nullable
    Pods pods(Peer workload) {
        return workloads(workload.getNamespace()).get(workload);
    }

    Map<Peer, Pods> workloads(String namespace) {
        return workloads.computeIfAbsent(namespace, this::read);
    }

    private Map<Peer, Pods> read(String namespace) {
        Map<Peer, Tree> owners = new HashMap<>();
        OWNERS.forEach(kind -> list(kind, namespace)
                .forEach(each -> owners.put(ObjectReference.to(each).peer(), each)));
        Function<Tree, Peer> top = object -> ObjectReference.to(object)
                .top(each -> ObjectReference.toOwnerOf(
                        each.equals(ObjectReference.to(object))
                                ? object
                                : owners.getOrDefault(each.peer(), Tree.ABSENT),
                        namespace))
                .peer();
        ListMultimap<Peer, Tree> pods = Multimaps.index(list(Kind.POD, namespace), top::apply);
        Map<Peer, Pods> all = new TreeMap<>(Peers.ORDER);
        for (Peer workload :
                Sets.union(pods.keySet(), owners.values().stream().map(top).collect(Collectors.toSet()))) {
            Tree spec = owners.getOrDefault(workload, Tree.ABSENT).at("spec");
            Tree template =
                    Kind.CRON_JOB.isKindOf(workload) ? spec.at("jobTemplate", "spec", "template") : spec.at("template");
            List<Pod> read = (pods.containsKey(workload) ? pods.get(workload) : List.of(template))
                    .stream()
                            .map(each -> new PodReader(each, Instant.now()).read())
                            .toList();
            all.put(workload, pods(spec.at("selector"), read));
        }
        return all;
    }

    private static Pods pods(Tree selector, List<Pod> pods) {
        Pod one = pods.getFirst();
        Map<String, String> lasting = new TreeMap<>(Maps.filterKeys(one.labels(), key -> !PodLabels.isOfOnePod(key)));
        pods.forEach(pod -> lasting.entrySet().retainAll(pod.labels().entrySet()));
        Map<String, Integer> ports = new HashMap<>();
        one.ports().forEach(port -> ports.put(port.name(), port.number()));
        Map<String, String> labels = new HashMap<>(one.labels());
        labels.putAll(selector.labels("matchLabels"));
        return new Pods(
                !selector.children().isEmpty()
                        ? selector
                        : lasting.isEmpty() ? null : new Tree(Map.of("matchLabels", lasting)),
                labels,
                ports,
                pods.stream().flatMap(pod -> pod.addresses().stream()).toList(),
                one.hostNetwork(),
                one.role());
    }
}
