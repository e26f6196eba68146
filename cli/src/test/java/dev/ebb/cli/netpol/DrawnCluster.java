package dev.ebb.cli.netpol;

import com.google.common.collect.BiMap;
import com.google.common.collect.HashBiMap;
import dev.ebb.cli.netpol.PolicyEvaluator.Call;
import dev.ebb.cli.netpol.PolicyEvaluator.Endpoint;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Workloads of two namespaces and some calls among them, drawn at random, as a cluster file and a capture. */
final class DrawnCluster {
    private static final List<Integer> PORTS = List.of(5432, 8080, 9090);
    private static final List<String> PROTOCOLS = List.of("TCP", "UDP");

    /** By the name that Ebb gives each. */
    final BiMap<String, Endpoint> endpoints = HashBiMap.create();

    final List<Call> sent = new ArrayList<>();

    private final StringBuilder objects = new StringBuilder();

    DrawnCluster(Random random) {
        for (int i = 1; i <= 7; i++) {
            add(i <= 4 ? "shop" : "tools", "w" + i % 4, "t" + random.nextInt(2), "10.244.0." + i, random);
        }
        Stream.of("192.0.2.7", "10.9.0.7").forEach(each -> endpoints.put(each, Endpoint.outside(each)));
        possible().filter(_ -> random.nextInt(12) == 0).forEach(sent::add);
    }

    private void add(String namespace, String name, String tier, String address, Random random) {
        int port = PORTS.get(random.nextInt(PORTS.size()));
        endpoints.put(
                namespace + "/" + name,
                new Endpoint(namespace, Map.of("app", name, "tier", tier), address, Map.of("main", port)));
        String selector = random.nextBoolean()
                ? "matchLabels: {app: %s}"
                : "matchExpressions: [{key: app, operator: In, values: [%s]}]";
        objects.append("""
                ---
                {apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: %1$s, name: %2$s}, spec: {selector: {%6$s}}}
                ---
                apiVersion: v1
                kind: Pod
                metadata:
                  namespace: %1$s
                  name: %2$s-0
                  labels: {app: %2$s, tier: %3$s}
                  annotations: {prometheus.io/scrape: 'true', prometheus.io/port: '9090'}
                  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: %2$s, controller: true}]
                spec: {containers: [{name: main, ports: [{name: main, containerPort: %5$d}]}]}
                status: {phase: Running, podIP: %4$s}
                """.formatted(namespace, name, tier, address, port, selector.formatted(name)));
    }

    /** Adds a workload of the namespace "tools" that Ebb knows by its label, such as traefik. */
    Endpoint addTool(String name) {
        add("tools", name, "t0", "10.244.1." + endpoints.size(), new Random(0));
        return endpoints.get("tools/" + name);
    }

    /** Adds a Service in front of a workload of "shop", and an Ingress that leads to it. */
    void addRoute(String workload, int targetPort) {
        objects.append("""
                ---
                {apiVersion: v1, kind: Service, metadata: {namespace: shop, name: %1$s},
                 spec: {selector: {app: %1$s}, ports: [{port: 80, targetPort: %2$d}]}}
                ---
                {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {namespace: shop, name: %1$s},
                 spec: {rules: [{http: {paths: [{backend: {service: {name: %1$s, port: {number: 80}}}}]}}]}}
                """.formatted(workload, targetPort));
    }

    /** Every call that has an end in the namespace "shop". */
    Stream<Call> possible() {
        return endpoints.values().stream()
                .flatMap(from -> endpoints.values().stream()
                        .filter(to -> !to.equals(from)
                                && List.of(from.namespace(), to.namespace()).contains("shop"))
                        .flatMap(to -> PROTOCOLS.stream()
                                .flatMap(protocol -> PORTS.stream().map(port -> new Call(from, to, protocol, port)))));
    }

    String objects() {
        return objects.toString();
    }

    /** A pcap file of raw IP, with one answered call each minute. */
    static byte[] capture(List<Call> calls) {
        ByteBuffer file = ByteBuffer.allocate(24 + 3 * 56 * calls.size());
        file.putInt(0xa1b2c3d4).putInt(0x0002_0004).putLong(0).putInt(65535).putInt(101);
        for (int i = 0; i < calls.size(); i++) {
            Call call = calls.get(i);
            boolean tcp = call.protocol().equals("TCP");
            for (int step = 0; step < 3; step++) {
                boolean reply = step == 1;
                file.putInt(1_800_000_000 + 60 * i).putInt(step).putInt(40).putInt(40);
                file.putInt(0x4500_0028).putInt(0).putInt(0x4000_0000 | (tcp ? 6 : 17) << 16);
                file.put(address(reply ? call.to() : call.from())).put(address(reply ? call.from() : call.to()));
                file.putShort((short) (reply ? call.port() : 40_000 + i))
                        .putShort((short) (reply ? 40_000 + i : call.port()));
                if (tcp) {
                    file.putInt(step / 2).putInt(Math.min(step, 1));
                    file.putInt(0x5000_ffff | List.of(0x02, 0x12, 0x10).get(step) << 16)
                            .putInt(0);
                } else {
                    file.putInt(20 << 16).put(new byte[12]);
                }
            }
        }
        return file.array();
    }

    private static byte[] address(Endpoint endpoint) {
        return InetAddress.ofLiteral(endpoint.address()).getAddress();
    }
}
