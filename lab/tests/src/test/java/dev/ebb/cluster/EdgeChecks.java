package dev.ebb.cluster;

import static dev.ebb.cluster.App.SERVE;
import static dev.ebb.cluster.App.WAIT;
import static dev.ebb.cluster.Cluster.NODE2;
import static dev.ebb.cluster.Cluster.OUTSIDE;
import static dev.ebb.cluster.Cluster.REQUEST;
import static dev.ebb.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.Via;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who called whom, through what, and how often. */
abstract class EdgeChecks extends Checks {
    private static final String NS = "edges";
    private static final String BALANCER = "198.51.100.7";

    EdgeChecks(Lab lab) {
        super(lab);
    }

    static void prepare(Cluster cluster) {
        cluster.apply(
                NS,
                new App("caller", "node1", WAIT).deployment(),
                new App("near", "node1", SERVE).service().deployment(),
                new App("far", "node2", SERVE).service().deployment(),
                new App("db", "node2", SERVE).service("clusterIP: None").as("StatefulSet", "spec: {serviceName: db}"),
                new App("public", "node2", SERVE)
                        .service("{type: LoadBalancer, externalTrafficPolicy: Local}")
                        .deployment(),
                new App("empty", "node2", SERVE).service().as("Deployment", "spec: {replicas: 0}"),
                new App("meshed", "node2", "nc -ll -p 15006 -e nc 127.0.0.1 8080 & " + SERVE).deployment());
    }

    @ParameterizedTest
    @ValueSource(strings = {"near", "far"})
    void callsThroughAServiceOverBothFamiliesMakeOneEdgeWithExactCounts(String server) {
        cluster.awaitRouted(NS, server, "node1");
        int calls = 0;
        long received = 0;
        for (String address :
                cluster.field(NS, "service/" + server, ".spec.clusterIPs[*]").split(" ", -1)) {
            received += cluster.call(NS, "deploy/caller", address, 80, 25);
            calls += 25;
            List<Long> expected = List.of((long) calls, 0L, 0L, (long) calls * REQUEST.length(), received);
            eventually(() -> assertThat(ebb.edgesTo(NS, server)).singleElement().satisfies(edge -> {
                assertThat(Ebb.describe(edge))
                        .isEqualTo("Deployment/caller -> Deployment/%1$s:8080 USE via %1$s:80".formatted(server));
                assertThat(List.of(
                                edge.getConnections(),
                                edge.getFailed(),
                                edge.getOpen(),
                                edge.getBytesToServer(),
                                edge.getBytesToClient()))
                        .isEqualTo(expected);
            }));
        }
        assertThat(calls).as("one round for each family").isEqualTo(50);
    }

    @Test
    void aHeadlessServiceLeadsToItsStatefulSetAndTheLookUpIsAUdpEdge() {
        cluster.awaitReady(NS, "db");
        eventually(() -> cluster.inPod(NS, "deploy/caller", "nslookup db-0.db.edges.svc.cluster.local"));
        cluster.call(NS, "deploy/caller", "db-0.db.edges.svc.cluster.local", 8080, 3);

        eventually(() -> assertThat(ebb.edgesTo(NS, "db")).singleElement().satisfies(edge -> {
            assertThat(Ebb.describe(edge)).startsWith("Deployment/caller -> StatefulSet/db:8080 USE");
            assertThat(edge.getConnections()).isEqualTo(3);
        }));
        assertThat(ebb.map(NS).getEdgesList())
                .filteredOn(edge -> edge.getProtocol() == Protocol.UDP)
                .map(Ebb::describe)
                .containsExactly("Deployment/caller -> Address/10.77.0.2:53 USE");
    }

    @Test
    void loadBalancerAndNodePortAddressesStandForTheirService() {
        String status = "{\"status\": {\"loadBalancer\": {\"ingress\": [{\"ip\": \"%s\"}]}}}".formatted(BALANCER);
        cluster.kubectl(NS, "patch", "service/public", "--subresource=status", "-p", status);
        cluster.awaitRouted(NS, "public", "node1");
        for (String node : List.of("node1", "node2")) {
            eventually(() -> assertThat(cluster.onHost(node, "iptables-save; nft list ruleset 2>/dev/null"))
                    .contains(BALANCER));
        }
        int nodePort = Integer.parseInt(cluster.field(NS, "service/public", ".spec.ports[0].nodePort"));

        cluster.call(NS, "deploy/caller", BALANCER, 80, 2);
        cluster.call(NS, "deploy/caller", NODE2, nodePort, 3);
        cluster.onHost("outside", "ip route add " + BALANCER + " via " + NODE2);
        cluster.callFromOutside("http://" + BALANCER);

        eventually(() -> {
            List<Edge> edges = ebb.edgesTo(NS, "public");
            assertThat(edges)
                    .map(edge -> Ebb.name(edge.getClient()) + " x" + edge.getConnections())
                    .containsExactlyInAnyOrder("Deployment/caller x5", "Address/" + OUTSIDE + " x1");
            assertThat(edges).flatMap(Edge::getViaList).map(Via::getName).containsOnly("public");
        });
    }

    @Test
    void aCallToAServiceWithNoPodsIsAFailedEdgeToThatService() {
        String address = cluster.field(NS, "service/empty", ".spec.clusterIP");
        cluster.inPod(NS, "deploy/caller", "! nc -w 5 " + address + " 80");

        eventually(() -> assertThat(ebb.edgesTo(NS, "empty")).singleElement().satisfies(edge -> {
            assertThat(Ebb.describe(edge)).startsWith("Deployment/caller -> Service/empty:80 USE");
            assertThat(edge.getFailed()).isEqualTo(1);
            assertThat(edge.getConnections()).isZero();
        }));
    }

    @Test
    void trafficThatASidecarTakesAndForwardsIsUseOnce() {
        String address = cluster.podField(NS, "meshed", ".status.podIP");
        cluster.onHost("node2", """
                for pod in /run/netns/cni-*; do
                  nsenter --net=$pod ip -4 address | grep -qF ' %s/' || continue
                  nsenter --net=$pod iptables -t nat -A PREROUTING -p tcp -j REDIRECT --to-ports 15006
                done
                """.formatted(address));
        cluster.call(NS, "deploy/caller", address, 8080, 4);

        eventually(() -> assertThat(ebb.edgesTo(NS, "meshed"))
                .map(edge -> Ebb.name(edge.getClient()) + " " + edge.getClass_() + " x" + edge.getConnections())
                .containsExactlyInAnyOrder("Deployment/caller USE x4", "Deployment/meshed LOCAL x4"));
    }
}
