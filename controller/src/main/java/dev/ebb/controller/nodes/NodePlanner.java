package dev.ebb.controller.nodes;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import dev.ebb.api.rule.Savings;
import dev.ebb.api.rule.WakerCost;
import dev.ebb.common.ResourceRequests;
import dev.ebb.common.Shared;
import dev.ebb.controller.totals.Amounts;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Node;
import dev.ebb.inventory.Pod;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.resources.PodRequests;
import dev.ebb.v1.MachineType;
import dev.ebb.v1.NodePool;
import dev.ebb.v1.Peer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Packs the pods that there are now, to tell how many nodes they need, which could go, and which type would cost least. */
public final class NodePlanner {
    /** As for the cluster autoscaler. */
    private static final double NEARLY_EMPTY = 0.5;

    private static final int MAX_HOLDS = 5;

    /** Types are packed in the order of what they would cost at best, and no more of them than this. */
    private static final int MAX_PACKED_TYPES = 25;

    private final List<Node> nodes;
    private final List<Pod> pods;
    private final Map<List<String>, List<Tree>> volumes = new HashMap<>();
    private final Map<String, Map<String, String>> namespaces;
    private final Map<List<?>, SchedulingRules> rules = new HashMap<>();

    /** {@code namespaces} has the labels of each. */
    public NodePlanner(
            Inventory inventory, List<VolumeView> volumes, Map<String, Map<String, String>> namespaces, Instant now) {
        nodes = List.copyOf(new TreeMap<>(inventory.liveNodes()).values());
        pods = inventory.podsSince(now).stream()
                .filter(pod -> !pod.life().ended())
                .toList();
        volumes.forEach(each -> this.volumes.put(List.of(each.namespace(), each.claim()), each.nodeAffinity()));
        this.namespaces = namespaces;
    }

    public List<Node> nodes() {
        return nodes;
    }

    private SimulatedPod simulated(Pod pod, ResourceRequests requests) {
        Map<String, Double> needs = SimulatedPod.needs(requests, pod.placement().otherRequests());
        pod.ports().stream()
                .filter(port -> port.hostPort() != 0)
                .forEach(port -> needs.put(SimulatedPod.PORT + port.hostPort() + "/" + port.protocol(), 1.0));
        return new SimulatedPod(
                pod.namespace(),
                pod.name(),
                pod.labels(),
                Shared.of(needs),
                rules.computeIfAbsent(
                        List.of(pod.namespace(), pod.labels(), pod.placement().constraints()),
                        _ -> SchedulingRules.of(pod, namespaces)),
                pod.placement().claims().stream()
                        .map(claim -> volumes.getOrDefault(List.of(pod.namespace(), claim), List.of()))
                        .toList(),
                staysOnNode(pod));
    }

    private static boolean staysOnNode(Pod pod) {
        return pod.placement().isStatic() || pod.workload().getKind().equals(Kind.DAEMON_SET.title);
    }

    /** The cluster as it is, and the pods that have no node in it, which are pending or have outgrown theirs. */
    private record Start(SimulatedCluster cluster, List<SimulatedPod> pending) {}

    private Start start(Function<Pod, ResourceRequests> requests, Set<Peer> asleep) {
        IdentityHashMap<Pod, SimulatedPod> all = new IdentityHashMap<>();
        pods.stream()
                .filter(pod -> !asleep.contains(pod.workload()))
                .forEach(pod -> all.put(pod, simulated(pod, requests.apply(pod))));
        SimulatedCluster cluster = new SimulatedCluster(all.values().stream());
        nodes.forEach(node -> cluster.add(SimulatedNode.of(node), node.spec().schedulable()));
        Predicate<Pod> grows = pod ->
                !staysOnNode(pod) && !requests.apply(pod).max(pod.requests()).equals(pod.requests());
        List<SimulatedPod> pending = new ArrayList<>();
        all.entrySet().stream()
                .sorted(Comparator.comparing((Map.Entry<Pod, SimulatedPod> each) -> grows.test(each.getKey()))
                        .thenComparing(each -> each.getKey().uid()))
                .forEach(each -> {
                    SimulatedPod pod = each.getValue();
                    if (cluster.node(each.getKey().node()) instanceof SimulatedNode node
                            && (!grows.test(each.getKey()) || node.lacks(pod) == null)) {
                        cluster.bind(pod, node);
                    } else if (!pod.staysOnNode()) {
                        pending.add(pod);
                    }
                });
        Set<String> needWaker = asleep.stream().map(Peer::getNamespace).collect(Collectors.toCollection(TreeSet::new));
        pods.stream()
                .filter(pod -> Installation.isWaker(pod.workload()))
                .forEach(pod -> needWaker.remove(pod.namespace()));
        needWaker.forEach(namespace -> pending.add(plain(namespace, Installation.WAKER, WakerCost.REQUESTS, Map.of())));
        pending.sort(SimulatedCluster.LARGEST_FIRST);
        return new Start(cluster, pending);
    }

    private static SimulatedPod plain(
            String namespace, String name, ResourceRequests requests, Map<String, Double> others) {
        return new SimulatedPod(
                namespace,
                name,
                Map.of(),
                SimulatedPod.needs(requests, others),
                SchedulingRules.ANYWHERE,
                List.of(),
                false);
    }

    /** By pool, if each pod had these requests and these workloads slept. Pending pods get new nodes where that helps. */
    public Map<String, Integer> needed(Function<Pod, ResourceRequests> requests, Set<Peer> asleep) {
        Start start = start(requests, asleep);
        SimulatedCluster cluster = start.cluster;
        List<SimulatedNode> templates = cluster.nodes().stream()
                .filter(node -> node.spec.schedulable() && !isControlPlane(node))
                .toList();
        Set<List<?>> hopeless = new HashSet<>();
        for (SimulatedPod pod : start.pending) {
            List<?> shape = List.of(pod.needs(), pod.rules(), pod.volumes());
            if (!hopeless.contains(shape)
                    && !cluster.place(pod)
                    && !cluster.placeOnNewNode(pod, templates, node -> node.allocatable)) {
                hopeless.add(shape);
            }
        }
        inDrainOrder(cluster).stream()
                .filter(node -> !isControlPlane(node))
                .forEach(node -> cluster.drain(node, false));
        return cluster.nodes().stream().collect(Collectors.toMap(node -> node.pool, _ -> 1, Integer::sum));
    }

    private static List<SimulatedNode> inDrainOrder(SimulatedCluster cluster) {
        return cluster.nodes().stream()
                .sorted(Comparator.comparing((SimulatedNode node) -> node.spec.schedulable())
                        .thenComparing(SimulatedCluster.EMPTIEST_FIRST))
                .toList();
    }

    private static boolean isControlPlane(SimulatedNode node) {
        return node.labels.containsKey("node-role.kubernetes.io/control-plane");
    }

    /** By pool: the nodes that can be drained together, and what holds the others that are nearly empty. */
    public ListMultimap<String, NodePool.Node> nearlyEmpty(List<ExhaustedBudget> budgets) {
        Start start = start(Pod::requests, Set.of());
        Map<String, Double> loads =
                start.cluster.nodes().stream().collect(Collectors.toMap(node -> node.name, SimulatedNode::load));
        start.pending.forEach(start.cluster::place);
        ListMultimap<String, Pod> byNode = Multimaps.index(pods, Pod::node);
        ListMultimap<String, ExhaustedBudget> byNamespace = Multimaps.index(budgets, ExhaustedBudget::namespace);
        ListMultimap<String, NodePool.Node> found = ArrayListMultimap.create();
        for (SimulatedNode node : inDrainOrder(start.cluster)) {
            List<String> holds = Stream.concat(
                            Stream.of(isControlPlane(node) ? "it runs the control plane" : node.spec.staysBecause()),
                            byNode.get(node.name).stream()
                                    .map(pod -> hold(pod, byNamespace.get(pod.namespace())))
                                    .sorted())
                    .filter(hold -> !hold.isEmpty())
                    .limit(MAX_HOLDS)
                    .toList();
            if (holds.isEmpty() && start.cluster.drain(node, true) instanceof String why) {
                holds = List.of(why);
            }
            double load = loads.getOrDefault(node.name, 0.0);
            if (holds.isEmpty() || load < NEARLY_EMPTY) {
                found.put(
                        node.pool,
                        NodePool.Node.newBuilder()
                                .setName(node.name)
                                .setRequestedShare(Savings.round(load))
                                .setSpare(holds.isEmpty())
                                .addAllHeldBy(holds)
                                .build());
            }
        }
        return found;
    }

    private static String hold(Pod pod, List<ExhaustedBudget> budgets) {
        String why = budgets.stream()
                .filter(budget -> budget.selector().matches(pod.labels()))
                .map(budget -> "may not be evicted under the PodDisruptionBudget " + budget.name())
                .findFirst()
                .orElse(pod.placement().staysBecause());
        return why.isEmpty() || staysOnNode(pod) ? "" : pod.namespace() + "/" + pod.name() + " " + why;
    }

    /** A new node has the labels, the taints, the DaemonSets and the system's reserve of a present one. */
    public Optional<NodePool.Shape> cheapest(String pool, List<MachineType> types, List<StoppedPods> asleep) {
        if (types.isEmpty()) {
            return Optional.empty();
        }
        List<SimulatedNode> templates = start(Pod::requests, Set.of()).cluster.nodes().stream()
                .filter(node -> node.pool.equals(pool))
                .toList();
        List<SimulatedPod> all = Stream.concat(
                        templates.stream().flatMap(node -> node.movable().stream()),
                        asleep.stream()
                                .filter(each -> each.footprint().pool().equals(pool))
                                .flatMap(each -> woken(each, templates)))
                .sorted(SimulatedCluster.LARGEST_FIRST)
                .toList();
        Map<String, Double> sum = new HashMap<>();
        all.forEach(pod -> pod.needs().forEach((resource, amount) -> sum.merge(resource, amount, Double::sum)));
        Map<MachineType, Double> atBest = Maps.toMap(types, type -> leastCost(type, sum, all, templates));
        NodePool.Shape best = null;
        for (MachineType type : types.stream()
                .sorted(Comparator.comparingDouble(each -> atBest.getOrDefault(each, 0.0)))
                .limit(MAX_PACKED_TYPES)
                .toList()) {
            if (atBest.getOrDefault(type, 0.0) < (best == null ? Double.MAX_VALUE : best.getHourlyCost())
                    && packed(type, all, templates) instanceof NodePool.Shape shape
                    && (best == null || shape.getHourlyCost() < best.getHourlyCost())) {
                best = shape;
            }
        }
        return Optional.ofNullable(best);
    }

    /** Of a sleeping pod only its size is known. */
    private static Stream<SimulatedPod> woken(StoppedPods stopped, List<SimulatedNode> templates) {
        ResourceRequests all = stopped.footprint().requests();
        int count = stopped.pods();
        Map<String, Double> gpus = templates.stream()
                .flatMap(node -> node.allocatable.keySet().stream())
                .filter(PodRequests::isGpu)
                .limit(1)
                .collect(Collectors.toMap(name -> name, _ -> stopped.footprint().gpus() / count));
        return IntStream.range(0, Math.min(count, 10_000))
                .mapToObj(_ -> plain(
                        stopped.workload().getNamespace(),
                        stopped.workload().getName(),
                        new ResourceRequests(all.cpus() / count, all.memoryBytes() / count),
                        gpus));
    }

    /** Infinite if some pod is larger than such a node. */
    private static double leastCost(
            MachineType type, Map<String, Double> sum, List<SimulatedPod> pods, List<SimulatedNode> templates) {
        if (templates.isEmpty() || pods.isEmpty()) {
            return Double.POSITIVE_INFINITY;
        }
        Map<String, Double> room = room(type, templates.getFirst());
        SimulatedPod largest = pods.getFirst();
        double count = 1;
        for (var each : room.entrySet()) {
            if (largest.need(each.getKey()) > each.getValue()
                    || (each.getValue() <= 0 && sum.getOrDefault(each.getKey(), 0.0) > 0)) {
                return Double.POSITIVE_INFINITY;
            }
            count = each.getValue() > 0
                    ? Math.max(count, Math.ceil(sum.getOrDefault(each.getKey(), 0.0) / each.getValue() - 1e-9))
                    : count;
        }
        return count * type.getHourlyPrice();
    }

    private static NodePool.@Nullable Shape packed(
            MachineType type, List<SimulatedPod> pods, List<SimulatedNode> templates) {
        SimulatedCluster cluster = new SimulatedCluster(
                Stream.concat(pods.stream(), templates.stream().flatMap(node -> node.daemons().stream())));
        cluster.expect(templates);
        for (SimulatedPod pod : pods) {
            if (!cluster.place(pod) && !cluster.placeOnNewNode(pod, templates, template -> room(type, template))) {
                return null;
            }
        }
        int count = cluster.nodes().size();
        return NodePool.Shape.newBuilder()
                .setType(type)
                .setNodes(count)
                .setHourlyCost(Savings.round(count * type.getHourlyPrice()))
                .build();
    }

    private static Map<String, Double> room(MachineType type, SimulatedNode like) {
        Map<String, Double> room = new HashMap<>(like.allocatable);
        ResourceRequests had = like.spec.capacity();
        room.merge(SimulatedPod.CPU, type.getCpus() - had.cpus(), Double::sum);
        room.merge(SimulatedPod.MEMORY, type.getMemoryGib() * Amounts.GIB - had.memoryBytes(), Double::sum);
        room.replaceAll((resource, amount) -> PodRequests.isGpu(resource) ? type.getGpus() : amount);
        if (type.getMaxPods() > 0) {
            room.put(SimulatedPod.PODS, (double) type.getMaxPods());
        }
        return room;
    }
}
