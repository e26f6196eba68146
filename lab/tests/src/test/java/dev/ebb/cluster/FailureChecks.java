package dev.ebb.cluster;

import static dev.ebb.cluster.App.SERVE;
import static dev.ebb.cluster.App.WAIT;
import static dev.ebb.cluster.Cluster.SYSTEM;
import static dev.ebb.cluster.Cluster.eventually;
import static dev.ebb.cluster.Ebb.WINDOW;
import static dev.ebb.cluster.Ebb.assertState;
import static dev.ebb.v1.Idleness.State.IDLE;
import static dev.ebb.v1.Idleness.State.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Gap;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Idleness;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Agents, controllers, the API server and nodes that go away. The last test leaves one node. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class FailureChecks extends Checks {
    static final String NS = "failures";
    private static final String POOL = "while sleep 0.5; do echo ping; done | nc %s 9000 >/dev/null";

    FailureChecks(Lab lab) {
        super(lab);
    }

    static void prepare(Cluster cluster) {
        cluster.apply(
                NS,
                new App("quiet1", "node1", WAIT).deployment(),
                new App("quiet2", "node2", WAIT).deployment(),
                new App("caller", "node1", WAIT).deployment(),
                new App("web", "node2", SERVE).deployment(),
                new App("db", "node2", "exec nc -ll -p 9000 -e cat").deployment());
        cluster.apply(NS, pool(cluster, "old-pool"));
        cluster.awaitReady(NS, "old-pool");
    }

    private static String pool(Cluster cluster, String name) {
        return new App(name, "node1", POOL.formatted(cluster.podField(NS, "db", ".status.podIP"))).deployment();
    }

    @Test
    @Order(1)
    void withOneAgentGoneOnlyItsNodeIsUnknownAndItsReturnRecountsNothing() {
        cluster.apply(NS, pool(cluster, "new-pool"));
        // One connection is older than the agents, so its handshake was never seen.
        String[] pools = {
            "Deployment/old-pool -> Deployment/db:9000 USE x0", "Deployment/new-pool -> Deployment/db:9000 USE x1"
        };
        awaitEdgesTo(NS, "db", pools);
        ebb.await(IDLE, NS, "quiet1", "quiet2");

        cluster.kubectl(
                SYSTEM, "patch", "ds/ebb-agent", "-p", "{\"spec\": {\"updateStrategy\": {\"type\": \"OnDelete\"}}}");
        String first = cluster.agentOn("node1");
        cluster.lab().kubectl("label", "node/node1", "test/agent=yes");
        selectAgentNodes("\"yes\"");
        Map<String, Idleness> answer = ebb.await(UNKNOWN, NS, "quiet2");
        assertState(answer, IDLE, "quiet1");
        assertThat(answer.get("quiet2").getReason()).contains("node2");

        selectAgentNodes("null");
        ebb.await(IDLE, NS, "quiet1", "quiet2");
        assertThat(cluster.agentOn("node1")).isEqualTo(first);
        awaitEdgesTo(NS, "db", pools);
        assertThat(ebb.edgesTo(NS, "db")).map(Edge::getOpen).containsOnly(1L);
        assertThat(ebb.map(NS).getGapsList())
                .filteredOn(gap -> gap.getKind() == Gap.Kind.UNOBSERVED)
                .map(Gap::getNode)
                .containsOnly("node2");
    }

    private void selectAgentNodes(String label) {
        cluster.kubectl(
                SYSTEM,
                "patch",
                "ds/ebb-agent",
                "-p",
                "{\"spec\": {\"template\": {\"spec\": {\"nodeSelector\": {\"test/agent\": %s}}}}}".formatted(label));
    }

    @Test
    @Order(2)
    void twoControllersAgreeAndKillingEitherInterruptsNothing() {
        String web = cluster.podField(NS, "web", ".status.podIP");
        int calls = 0;
        for (String victim : List.of("ebb-controller-0", "ebb-controller-1")) {
            cluster.kubectl(SYSTEM, "delete", "pod", victim, "--force");
            assertState(ebb.idle(NS, WINDOW), IDLE, "quiet1", "quiet2");
            cluster.call(NS, "deploy/caller", web, 8080, 10);
            calls += 10;
            String edge = "Deployment/caller -> Deployment/web:8080 USE x" + calls;
            awaitEdgesTo(NS, "web", edge);

            eventually(() -> assertThat(cluster.field(SYSTEM, "pod/" + victim, ".status.containerStatuses[0].ready"))
                    .isEqualTo("true"));
            try (Replica first = new Replica(cluster, 0);
                    Replica second = new Replica(cluster, 1)) {
                eventually(() -> assertThat(totals(first.ebb()))
                        .anyMatch(line -> line.startsWith(edge + " "))
                        .isEqualTo(totals(second.ebb())));
                first.ebb().await(IDLE, NS, "quiet1", "quiet2");
                second.ebb().await(IDLE, NS, "quiet1", "quiet2");
            }
        }
    }

    private static List<String> totals(Ebb replica) {
        return replica.edgesTo(NS, "web").stream()
                .map(edge -> Ebb.counted(edge) + " " + edge.getBytesToServer() + " " + edge.getBytesToClient())
                .sorted()
                .toList();
    }

    @Test
    @Order(4)
    void deletingANamespaceLeavesNothingStuck() {
        String ns = "doomed";
        cluster.apply(ns, pool(cluster, "doomed-pool"));
        eventually(() ->
                assertThat(ebb.edgesFrom(ns, "doomed-pool")).map(Edge::getOpen).containsExactly(1L));

        cluster.lab().kubectl("delete", "namespace", ns, "--timeout=90s");

        eventually(() -> {
            GetMapResponse map = ebb.map(ns);
            assertThat(map.getWorkloadsList()).isEmpty();
            assertThat(map.getEdgesList()).noneMatch(edge -> edge.getOpen() > 0);
        });
        assertThat(ebb.run("idle", "-o", "name")).contains(NS + "/").doesNotContain(ns + "/");
    }

    @Test
    @Order(5)
    @Tag("slow")
    void removingANodeLeavesNothingStuck() {
        cluster.apply(
                NS,
                new App("stranded", "node2", POOL.formatted(cluster.podField(NS, "db", ".status.podIP"))).barePod());
        eventually(() ->
                assertThat(ebb.edgesFrom(NS, "stranded")).map(Edge::getOpen).containsExactly(1L));

        cluster.lab().kubelab("stop", "node2");
        cluster.lab().kubectl("delete", "node", "node2");
        // Kubernetes does the same, a minute later.
        cluster.lab().kubectl("delete", "pods", "-A", "--field-selector=spec.nodeName=node2", "--force");
        String move = "{\"spec\": {\"template\": {\"spec\": {\"nodeSelector\": null}}}}";
        cluster.kubectl(NS, "patch", "deploy/quiet2", "-p", move);

        assertThat(ebb.await(IDLE, NS, "quiet1", "quiet2")).doesNotContainKey("stranded");
        eventually(() ->
                assertThat(ebb.edgesFrom(NS, "stranded")).map(Edge::getOpen).containsExactly(0L));
        eventually(() -> assertThat(ebb.map(NS).getGapsList())
                .as("no gap still grows")
                .isEqualTo(ebb.map(NS).getGapsList()));
    }
}
