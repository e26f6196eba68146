package dev.ebb.controller.nodes;

import com.google.common.collect.Sets;
import dev.ebb.inventory.Node;
import dev.ebb.inventory.NodeSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A node to be packed, with the pods that it has been given. */
final class SimulatedNode {
    static final String HOSTNAME = "kubernetes.io/hostname";

    /** Sums of fractions come out a hair above what they are. */
    private static final double SLACK = 1 + 1e-9;

    final String name;
    final String pool;
    final NodeSpec spec;
    final Map<String, String> labels;
    final Map<String, Double> allocatable;
    final Set<SimulatedPod> pods = Sets.newIdentityHashSet();
    private final Map<String, Double> taken = new HashMap<>();
    private double load;

    SimulatedNode(
            String name, String pool, NodeSpec spec, Map<String, String> labels, Map<String, Double> allocatable) {
        this.name = name;
        this.pool = pool;
        this.spec = spec;
        this.labels = labels;
        this.allocatable = allocatable;
        weigh();
    }

    static SimulatedNode of(Node node) {
        Map<String, Double> others = new HashMap<>(node.spec().otherAllocatable());
        others.putIfAbsent(SimulatedPod.PODS, 110.0);
        return new SimulatedNode(
                node.name(),
                node.pool(),
                node.spec(),
                node.spec().labels(),
                SimulatedPod.needs(node.allocatable(), others));
    }

    /** Another of its kind, with none of its pods. */
    SimulatedNode copy(String newName, Map<String, Double> room) {
        Map<String, String> own = new HashMap<>(labels);
        if (!newName.equals(name)) {
            own.put(HOSTNAME, newName);
        }
        return new SimulatedNode(newName, pool, spec, own, room);
    }

    void add(SimulatedPod pod) {
        pods.add(pod);
        pod.needs().forEach((resource, amount) -> taken.merge(resource, amount, Double::sum));
        weigh();
    }

    void remove(SimulatedPod pod) {
        pods.remove(pod);
        pod.needs().forEach((resource, amount) -> taken.merge(resource, -amount, Double::sum));
        weigh();
    }

    /** A resource of which it has too little left for the pod. */
    @Nullable
    String lacks(SimulatedPod pod) {
        for (var need : pod.needs().entrySet()) {
            double room =
                    allocatable.getOrDefault(need.getKey(), need.getKey().startsWith(SimulatedPod.PORT) ? 1.0 : 0.0);
            if (need.getValue() > 0 && taken.getOrDefault(need.getKey(), 0.0) + need.getValue() > room * SLACK) {
                return need.getKey();
            }
        }
        return null;
    }

    /** The greater of the requested shares of its CPU and its memory. */
    double load() {
        return load;
    }

    private void weigh() {
        load = Math.max(share(SimulatedPod.CPU), share(SimulatedPod.MEMORY));
    }

    private double share(String resource) {
        double room = allocatable.getOrDefault(resource, 0.0);
        return room > 0 ? taken.getOrDefault(resource, 0.0) / room : 1;
    }

    /** Those that would have to move, the largest first. */
    List<SimulatedPod> movable() {
        return pods.stream()
                .filter(pod -> !pod.staysOnNode())
                .sorted(SimulatedCluster.LARGEST_FIRST)
                .toList();
    }

    List<SimulatedPod> daemons() {
        return pods.stream().filter(SimulatedPod::staysOnNode).toList();
    }
}
