package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.SYSTEM;
import static dev.ebb.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import dev.ebb.v1.Edge;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Ebb's own probes and metrics, as the kubelet and a collector reach them. */
abstract class OperationsChecks extends Checks {
    private static final String NS = "operations";

    OperationsChecks(Lab lab) {
        super(lab);
    }

    static void prepare(Cluster cluster) {
        App prometheus = new App("prometheus", "node1", App.WAIT)
                .pod(
                        "volumes: [{name: ebb, projected: {sources: [{serviceAccountToken: {audience: ebb, path: token}}]}}]")
                .container("volumeMounts: [{name: ebb, mountPath: /var/run/ebb}]");
        cluster.apply(NS, prometheus.deployment(), """
                apiVersion: rbac.authorization.k8s.io/v1
                kind: ClusterRoleBinding
                metadata: {name: prometheus-ebb}
                roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ebb-viewer}
                subjects: [{kind: ServiceAccount, name: default, namespace: %s}]
                """.formatted(NS));
    }

    /** Where the annotations of a component's pods send a collector, over each IP family. */
    static List<String> targets(Cluster cluster, String component) {
        String path =
                "jsonpath={range .items[*]}{.metadata.annotations.prometheus\\.io/port} {.status.podIPs[*].ip}{'\\n'}{end}";
        List<String> targets = cluster.kubectl(
                        SYSTEM, "get", "pods", "-l", "app.kubernetes.io/component=" + component, "-o", path)
                .lines()
                .flatMap(pod -> {
                    List<String> words = List.of(pod.split(" "));
                    return words.stream()
                            .skip(1)
                            .map(ip -> "http://" + (ip.contains(":") ? "[" + ip + "]" : ip) + ":" + words.getFirst());
                })
                .toList();
        assertThat(targets).hasSize(4);
        return targets;
    }

    private String scrape(String target, String options) {
        return cluster.inPod(NS, "deploy/prometheus", "wget -qO- " + options + " '" + target + "/metrics'");
    }

    private void awaitMetrics(String component, String... patterns) {
        for (String target : targets(cluster, component)) {
            eventually(() -> {
                String page = scrape(target, "");
                assertThat(patterns).allSatisfy(pattern -> assertThat(page).containsPattern(pattern));
            });
        }
    }

    @Test
    void onlyACollectorThatSendsItsTokenLearnsNames() {
        for (String target : targets(cluster, "controller")) {
            eventually(() -> assertThat(scrape(target, "--header \"Authorization: Bearer $(cat /var/run/ebb/token)\""))
                    .contains("ebb_workload_idle_seconds{workload=\"quiet1\""));
            assertThat(scrape(target, "")).contains("ebb_controller_workloads").doesNotContain("quiet1", "_namespace=");
        }
    }

    @Test
    void aCollectorReadsEachPodAndNeitherItNorTheKubeletCountsAsUse() {
        awaitMetrics("agent", "ebb_ready 1", "ebb_agent_controllers.state=\"connected\". 2");
        awaitMetrics(
                "controller",
                "ebb_ready 1",
                "ebb_controller_nodes.state=\"covered\". 2",
                "ebb_controller_nodes.state=\"uncovered\". 0");

        eventually(() -> assertThat(ebb.edgesTo(SYSTEM, "ebb-agent"))
                .map(Ebb::describe)
                .containsExactlyInAnyOrder(
                        "Node/node1 -> DaemonSet/ebb-agent:9447 PROBE",
                        "Node/node2 -> DaemonSet/ebb-agent:9447 PROBE",
                        "Deployment/prometheus -> DaemonSet/ebb-agent:9447 SCRAPE"));
        assertThat(ebb.edgesTo(SYSTEM, "ebb-controller"))
                .filteredOn(edge -> edge.getPort() == 9447)
                .map(Edge::getClass_)
                .contains(Edge.Class.PROBE, Edge.Class.SCRAPE);
    }
}
