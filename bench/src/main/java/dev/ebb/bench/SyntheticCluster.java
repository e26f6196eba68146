package dev.ebb.bench;

import dev.ebb.common.Address;
import dev.ebb.common.Peers;
import dev.ebb.inventory.Lifetime;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.Service;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * A made-up cluster: 100 pods on each node, 5 pods and a Service to a workload, and 50 workloads to a namespace. Each
 * pod calls 5 other workloads, so there are 500 edges for each node.
 */
public record SyntheticCluster(int nodes) {
    public static final int PODS_PER_NODE = 100;
    public static final int CALLS_PER_POD = 5;

    private static final int REPLICAS = 5;
    private static final int PER_NAMESPACE = 50;
    private static final Lifetime ALWAYS = Lifetime.since(Instant.EPOCH);

    public int pods() {
        return nodes * PODS_PER_NODE;
    }

    public int workloads() {
        return pods() / REPLICAS;
    }

    public static String namespace(int workload) {
        return "team-" + workload / PER_NAMESPACE;
    }

    public List<String> namespaces() {
        return IntStream.range(0, workloads())
                .mapToObj(SyntheticCluster::namespace)
                .distinct()
                .toList();
    }

    public String node(int pod) {
        return "node-" + pod % nodes;
    }

    /** The pod that answers one of a pod's calls. No two calls of a workload go to the same workload. */
    public int callee(int pod, int call) {
        int workload = pod / REPLICAS;
        int other = (workload + 1 + pod % REPLICAS * CALLS_PER_POD + call) % PER_NAMESPACE;
        return (workload - workload % PER_NAMESPACE + other) * REPLICAS + call;
    }

    /** Numbers from {@link #pods} up are the extra pods of rollouts. */
    public Pod pod(int number) {
        int workload = number < pods() ? number / REPLICAS : (int) (number * 7_919L % workloads());
        Peer peer = Peers.of("apps", "Deployment", namespace(workload), "app-" + workload);
        return new Pod(
                new UUID(1, number).toString(),
                peer.getNamespace(),
                "app-" + workload + "-" + number,
                node(number),
                peer,
                List.of(Address.v4(0x0a00_0000 + number)),
                false,
                Map.of("app", peer.getName(), "team", peer.getNamespace(), "pod-template-hash", "hash-" + workload),
                List.of(new Pod.Port("http", 8080, Protocol.TCP, 0)),
                Set.of(8080),
                Set.of(),
                false,
                Instant.EPOCH,
                "",
                ALWAYS);
    }

    public static Address serviceOf(int pod) {
        return Address.v4(0x0a60_0100 + pod / REPLICAS);
    }

    public Service service(int workload) {
        return new Service(
                new UUID(2, workload).toString(),
                namespace(workload),
                "app-" + workload,
                List.of(serviceOf(workload * REPLICAS)),
                false,
                Map.of("app", "app-" + workload),
                List.of(new Service.Port("", 80, Protocol.TCP, "", 8080, 0)),
                List.of(),
                ALWAYS);
    }
}
