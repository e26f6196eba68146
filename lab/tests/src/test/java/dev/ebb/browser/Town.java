package dev.ebb.browser;

import dev.ebb.common.Address;
import dev.ebb.common.Times;
import dev.ebb.controller.ReportStream;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.read.ClusterFile;
import dev.ebb.v1.Edge;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.Heartbeat;
import dev.ebb.v1.Peer;
import dev.ebb.v1.PodReport;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.ReportRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;

/** A made-up cluster of one node, and what its agent would report. Workloads go by {@code NAMESPACE/NAME}. */
final class Town {
    static final String NODE = "node1";
    static final String NODE_ADDRESS = "192.0.2.1";
    static final String INGRESS = "ingress/traefik";
    static final String DNS = "kube-system/coredns";

    private record Call(EdgeReport.Builder edge, Predicate<Instant> when, boolean steady) {}

    private final StringBuilder manifests = new StringBuilder("""
            {apiVersion: v1, kind: Node, metadata: {name: %s, labels: {karpenter.sh/nodepool: spot}},
             status: {addresses: [{type: InternalIP, address: %s}], allocatable: {cpu: 128, memory: 256Gi, pods: 2000}}}
            """.formatted(NODE, NODE_ADDRESS));
    final PastSleeps sleeps = new PastSleeps();
    private final Map<String, String> addresses = new HashMap<>();
    private final List<Call> calls = new ArrayList<>();
    private final Random sizes = new Random(1);
    private Inventory inventory;
    private Instant sampledAt = Instant.EPOCH;
    private long revision;
    private boolean toldOfPods;

    /** Adds a Deployment with one pod, and a Service. */
    Town workload(String workload) {
        String address = Address.v4(0x0a00_0001 + addresses.size()).toString();
        addresses.put(workload, address);
        String[] parts = workload.split("/", 2);
        manifests.append("""
                ---
                apiVersion: v1
                kind: Pod
                metadata:
                  {namespace: %1$s, name: '%2$s-0', uid: pod-%3$s, labels: {app: '%2$s'},
                   ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: '%2$s', controller: true}]}
                spec:
                  nodeName: %4$s
                  containers: [{name: main, resources: {requests: {cpu: 250m, memory: 512Mi}}}]
                status: {phase: Running, podIP: %3$s}
                ---
                apiVersion: v1
                kind: Service
                metadata: {namespace: %1$s, name: '%2$s'}
                spec: {clusterIP: None, selector: {app: '%2$s'}, ports: [{port: 8080}]}
                """.formatted(parts[0], parts[1], address, NODE));
        return this;
    }

    /** Adds the ingress controller, with visitors, and DNS. */
    Town infrastructure() {
        return workload(INGRESS).workload(DNS).calls("203.0.113.7", INGRESS, 8000, _ -> true);
    }

    /** Adds five workloads behind an Ingress, which are in use whenever they are {@code visited}. */
    Town shop(String namespace, Predicate<Instant> visited) {
        String in = namespace + "/";
        for (String name : List.of("web", "api", "search", "db", "cache")) {
            workload(in + name);
        }
        manifests.append("""
                ---
                apiVersion: networking.k8s.io/v1
                kind: Ingress
                metadata: {namespace: %1$s, name: shop}
                spec:
                  rules: [{host: %1$s.example, http: {paths: [{backend: {service: {name: web, port: {number: 8080}}}}]}}]
                """.formatted(namespace));
        return calls(INGRESS, in + "web", 8080, visited)
                .calls(in + "web", in + "api", 8080, visited)
                .calls(in + "web", in + "search", 9200, visited)
                .calls(in + "api", in + "db", 5432, visited)
                .calls(in + "api", in + "cache", 6379, visited)
                .calls(in + "web", DNS, 53, visited)
                .calls(in + "api", DNS, 53, visited);
    }

    /** Either end is a workload or an address. The node's own calls are the kubelet's probes. */
    Town calls(String client, String server, int port, Predicate<Instant> when) {
        return add(client, server, port, when, false);
    }

    /** Adds a workload whose calls are all of one size. */
    Town poller(String client, String server, Predicate<Instant> when) {
        return workload(client).add(client, server, 8080, when, true);
    }

    private Town add(String client, String server, int port, Predicate<Instant> when, boolean steady) {
        EdgeReport.Builder edge = EdgeReport.newBuilder()
                .setId(calls.size() + 1)
                .setSide(addresses.containsKey(server) ? EdgeReport.Side.SERVER : EdgeReport.Side.CLIENT)
                .setClient(end(client))
                .setServer(end(server))
                .setPort(port)
                .setProtocol(port == 53 ? Protocol.UDP : Protocol.TCP)
                .setClass_(client.equals(NODE_ADDRESS) ? Edge.Class.PROBE : Edge.Class.USE);
        calls.add(new Call(edge, when, steady));
        return this;
    }

    private EdgeReport.End.Builder end(String peer) {
        return EdgeReport.End.newBuilder().setAddress(addresses.getOrDefault(peer, peer));
    }

    Inventory inventory(Path folder) throws IOException {
        inventory = ClusterFile.read(List.of(Files.writeString(folder.resolve("town.yaml"), manifests)), _ -> {});
        return inventory;
    }

    /** Ends the pods of a namespace, and returns their workloads. */
    List<Peer> scaleToZero(String namespace, Instant now) {
        List<Peer> stopped = new ArrayList<>();
        for (Pod pod : inventory.runningPods()) {
            if (pod.namespace().equals(namespace)) {
                inventory.putWorkload("owner of " + pod.uid(), pod.workload());
                inventory.remove(pod.uid(), now);
                stopped.add(pod.workload());
            }
        }
        toldOfPods = false;
        return stopped;
    }

    /** Makes the calls that are due, and reports them. */
    void report(ReportStream controller, Instant started, Instant now) {
        var justNow = Times.proto(Duration.ZERO);
        ReportRequest.Builder report = ReportRequest.newBuilder();
        for (Call call : calls) {
            if (call.when.test(now)) {
                EdgeReport.Builder edge = call.edge;
                report.addEdges(edge.setConnections(edge.getConnections() + (edge.getPort() == 53 ? 0 : 1))
                        .setBytesToServer(edge.getBytesToServer() + (call.steady ? 200 : 100 + sizes.nextInt(2_000)))
                        .setBytesToClient(edge.getBytesToClient() + (call.steady ? 300 : 100 + sizes.nextInt(50_000)))
                        .setFirstSeenAge(Times.age(started, now))
                        .setLastSeenAge(justNow));
            }
        }
        if (sampledAt.plusSeconds(15).isBefore(now)) {
            sampledAt = now;
            for (Pod pod : inventory.runningPods()) {
                int size = pod.name().length();
                report.addSamplesBuilder()
                        .setPod(pod.uid())
                        .setContainer("main")
                        .setSpanMillis(15_000)
                        .setCpuMillicores(size * size)
                        .setMemoryBytes((long) size << 26);
            }
        }
        Heartbeat.Builder heartbeat = report.getHeartbeatBuilder()
                .setRevision(++revision)
                .setCoveredFromAge(Times.age(started, now))
                .setCoveredToAge(justNow)
                .setEcho(Times.proto(now));
        if (!toldOfPods) {
            toldOfPods = true;
            inventory
                    .runningPods()
                    .forEach(pod -> heartbeat
                            .getPodsBuilder()
                            .addPods(PodReport.newBuilder()
                                    .setUid(pod.uid())
                                    .setName(pod.name())
                                    .setWorkload(pod.workload())
                                    .setReadyAge(Times.age(started, now))));
        }
        controller.accept(report.build());
    }
}
