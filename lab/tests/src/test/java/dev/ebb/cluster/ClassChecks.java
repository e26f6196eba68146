package dev.ebb.cluster;

import static dev.ebb.cluster.App.SERVE;
import static dev.ebb.cluster.Cluster.NODE1;
import static dev.ebb.v1.Idleness.State.ACTIVE;
import static dev.ebb.v1.Idleness.State.IDLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Idleness;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** What is use and what is not. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class ClassChecks extends Checks {
    private static final String NS = "classes";

    ClassChecks(Lab lab) {
        super(lab);
    }

    static void prepare(Cluster cluster) {
        // Users, the kubelet and the collector all call port 8080.
        cluster.apply(
                NS,
                watched("shop").service("type: NodePort").deployment(),
                watched("admin").deployment(),
                new App("probed", "node2", "cd /tmp; for p in 8081 8082; do httpd -p $p; done; " + SERVE)
                        .container("""
                                readinessProbe: {tcpSocket: {port: 8081}, periodSeconds: 1}
                                # It fails, as httpd speaks no gRPC, but the kubelet's calls are real.
                                livenessProbe: {grpc: {port: 8082}, periodSeconds: 2, failureThreshold: 100000}
                                """)
                        .deployment(),
                new App("self-checked", "node1", SERVE)
                        .container(
                                "readinessProbe: {exec: {command: [wget, -qO-, 'localhost:8080']}, periodSeconds: 3, timeoutSeconds: 20}")
                        .deployment(),
                new App("billing", "node1", SERVE).deployment());
        String scrapes = Stream.of("shop", "admin")
                .map(app -> Cluster.calls(cluster.podField(NS, app, ".status.podIP"), 8080, 1))
                .collect(Collectors.joining("; "));
        cluster.apply(
                NS, new App("prometheus", "node2", "while sleep 1; do " + scrapes + "; done >/dev/null").deployment());
    }

    private static App watched(String name) {
        return new App(name, "node1", SERVE)
                .metadata("annotations: {prometheus.io/scrape: 'true', prometheus.io/port: '8080'}")
                .container("readinessProbe: {httpGet: {port: 8080}, periodSeconds: 1, timeoutSeconds: 20}");
    }

    @Test
    @Order(1)
    void podsThatAreOnlyProbedAndScrapedGoIdle() {
        Map<String, Idleness> answer = ebb.await(IDLE, NS, "shop", "admin", "probed", "self-checked");

        List<Edge> edges = ebb.map(NS).getEdgesList();
        assertThat(edges)
                .allSatisfy(
                        edge -> assertThat(edge.getConnections()).as("%s", edge).isGreaterThan(2));
        assertThat(edges)
                .map(Ebb::describe)
                .containsExactlyInAnyOrder(
                        "Node/node1 -> Deployment/shop:8080 PROBE",
                        "Node/node1 -> Deployment/admin:8080 PROBE",
                        "Deployment/prometheus -> Deployment/shop:8080 SCRAPE",
                        "Deployment/prometheus -> Deployment/admin:8080 SCRAPE",
                        "Node/node2 -> Deployment/probed:8081 PROBE",
                        "Node/node2 -> Deployment/probed:8082 PROBE",
                        "Deployment/self-checked -> Deployment/self-checked:8080 LOCAL");
        assertThat(answer.values()).noneMatch(Idleness::hasLastUsed);
    }

    @Test
    void oneRequestThroughTheNodePortOnTheProbesOwnPortIsUse() {
        ebb.await(IDLE, NS, "shop");
        cluster.callFromOutside("http://" + NODE1 + ":" + cluster.field(NS, "service/shop", ".spec.ports[0].nodePort"));

        awaitUsedOnce("shop", "Node/node1");
    }

    @Test
    void oneRequestThroughPortForwardIsUse() {
        ebb.await(IDLE, NS, "admin");
        assertThat(cluster.onHost("outside", """
                        kubectl -n classes port-forward deploy/admin 18080:8080 >/dev/null &
                        trap "kill $!" EXIT
                        curl -fsS --retry 30 --retry-delay 1 --retry-connrefused 127.0.0.1:18080
                        """)).contains("hello");

        awaitUsedOnce("admin", "Node/node1");
    }

    @Test
    void aCollectorsCallToAPortThatServesNoMetricsIsUse() {
        cluster.call(NS, "deploy/prometheus", cluster.podField(NS, "billing", ".status.podIP"), 8080, 1);

        awaitUsedOnce("billing", "Deployment/prometheus");
        assertThat(ebb.run("idle", "-n", NS, "--after", "1h")).containsPattern("billing.*ACTIVE.*prometheus");
    }

    @Test
    void aLifecycleHookIsAProbe() {
        String ns = "hooks";
        cluster.apply(
                ns,
                new App("hooked", "node2", SERVE)
                        .container(
                                "{lifecycle: {preStop: {httpGet: {port: 8080}}}, readinessProbe: {exec: {command: [pidof, httpd]}, periodSeconds: 1}}")
                        .deployment());
        cluster.awaitReady(ns, "hooked");
        cluster.kubectl(ns, "scale", "deploy/hooked", "--replicas=0");

        awaitEdgesTo(ns, "hooked", "Node/node2 -> Deployment/hooked:8080 PROBE x1");
    }

    private void awaitUsedOnce(String workload, String caller) {
        Idleness active = ebb.await(ACTIVE, NS, workload).get(workload);
        assertThat(active.getKeptAwakeByList()).map(Ebb::name).containsExactly(caller);
        assertThat(ebb.edgesTo(NS, workload))
                .filteredOn(edge -> edge.getClass_() == Edge.Class.USE)
                .map(edge -> edge.getPort() + " x" + edge.getConnections())
                .containsExactly("8080 x1");
    }
}
