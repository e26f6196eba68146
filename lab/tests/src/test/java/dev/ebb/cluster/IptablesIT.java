package dev.ebb.cluster;

import static dev.ebb.cluster.App.WAIT;
import static dev.ebb.cluster.Cluster.SYSTEM;
import static dev.ebb.cluster.Cluster.eventually;
import static dev.ebb.cluster.Ebb.assertState;
import static dev.ebb.v1.Idleness.State.IDLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** kube-proxy in iptables mode, and daemonset.yaml as it is. */
class IptablesIT extends Suite {
    @RegisterExtension
    static final Lab lab = Lab.cluster(2, "iptables");

    @Override
    Lab lab() {
        return lab;
    }

    @Override
    List<String> prepareInstall(Cluster cluster) {
        IdentityChecks.prepare(cluster);
        OperationsChecks.prepare(cluster);
        return List.of("--plain");
    }

    @Nested
    @Order(1)
    class Operations extends OperationsChecks {
        Operations() {
            super(lab);
        }
    }

    @Nested
    @Order(2)
    class Identity extends IdentityChecks {
        Identity() {
            super(lab);
        }
    }

    @Nested
    @Order(4)
    class Consumers extends ConsumerChecks {
        Consumers() {
            super(lab);
        }
    }

    @Nested
    @Order(4)
    class Install extends InstallChecks {
        Install() {
            super(lab);
        }

        @Test
        void actingOnWorkloadsIsNotAllowedByDefault() {
            assertThat(may("ebb-controller", "patch", "deployments", "--subresource=scale"))
                    .isFalse();
            assertThat(may("ebb-controller", "create", "endpointslices")).isFalse();
        }

        @Test
        void withoutTheActingTierAScalerRecommendsAndItsStatusSaysWhyNoMore() {
            cluster.apply(
                    "unacted",
                    new App("hungry", "node1", "dd if=/dev/zero bs=40M count=1 of=/dev/null")
                            .container("resources: {limits: {memory: 24Mi}}")
                            .deployment(),
                    """
                    apiVersion: ebb.dev/v1alpha1
                    kind: WorkloadScaler
                    metadata: {name: hungry}
                    spec:
                      targetRef: {apiVersion: apps/v1, kind: Deployment, name: hungry}
                      resources: {updatePolicy: {updateMode: Auto}}
                    """);
            eventually(() -> assertThat(cluster.field("unacted", "workloadscaler/hungry", ".status.message"))
                    .contains("rbac.actOnWorkloads", "memory limit 24Mi to "));
            assertThat(cluster.field("unacted", "deployment/hungry", ".metadata.generation"))
                    .isEqualTo("1");
            lab.kubectl("delete", "namespace", "unacted", "--wait=false");
        }

        @Test
        void aSecondApplyKeepsTheCertificates() {
            String certificates = cluster.field(SYSTEM, "secret/ebb-tls", ".data");
            lab.kubectl("apply", "-f", Lab.ROOT.resolve("daemonset.yaml").toString());

            assertThat(cluster.field(SYSTEM, "secret/ebb-tls", ".data"))
                    .isNotEmpty()
                    .isEqualTo(certificates);
        }
    }

    @Nested
    @Order(5)
    class Failures extends FailureChecks {
        Failures() {
            super(lab);
        }

        @Test
        @Order(3)
        @Tag("slow")
        void withTheApiServerDownForAMinuteObservationGoesOnAndNamesCatchUp() throws IOException {
            String web = cluster.podField(NS, "web", ".status.podIP");
            ebb.await(IDLE, NS, "quiet1");
            // Left running, these would declare every pod unready, which rightly restarts the idle timers.
            List<String> others = List.of("kube-controller-manager", "kube-scheduler");
            others.forEach(program -> lab.kubelab("stop", "control", program));
            List<String> daemons = Stream.of("agent", "controller")
                    .flatMap(component -> OperationsChecks.targets(cluster, component).stream())
                    .toList();
            Instant stopped = Instant.now();
            lab.stopApiServer();
            try {
                // Only a static pod can start now. Nobody can learn its name until the API server is back.
                String script = Cluster.calls(web, 8080, 7) + "; echo finished; " + WAIT;
                Files.writeString(
                        Lab.STATE.resolve("run/node1/manifests/late.yaml"),
                        new App("late", "node1", script)
                                .metadata("namespace: " + NS)
                                .barePod());
                eventually(() -> cluster.onHost("node1", "grep -q finished /var/log/pods/failures_late*/main/0.log"));
                cluster.onHost("control", "curl -fsS " + web + ":8080");
                Awaitility.await()
                        .atMost(Duration.ofMinutes(2))
                        .until(() -> Instant.now().isAfter(stopped.plusSeconds(60)));
                daemons.forEach(
                        daemon -> cluster.onHost("node1", "curl -gfsS '%1$s/livez' '%1$s/readyz'".formatted(daemon)));
            } finally {
                lab.startApiServer();
                others.forEach(program -> lab.kubelab("start", "control", program));
            }
            cluster.apply(NS, new App("later", "node1", Cluster.calls(web, 8080, 5) + "; " + WAIT).deployment());

            eventually(() -> assertThat(ebb.edgesTo(NS, "web"))
                    .filteredOn(edge -> !edge.getClient().getName().equals("caller"))
                    .map(Ebb::counted)
                    .containsExactlyInAnyOrder(
                            "Address/10.77.0.2 -> Deployment/web:8080 USE x1",
                            "Pod/late-node1 -> Deployment/web:8080 USE x7",
                            "Deployment/later -> Deployment/web:8080 USE x5"));
            String sinceBefore = Duration.between(stopped, Instant.now()).toSeconds() + 5 + "s";
            assertState(ebb.idle(NS, sinceBefore), IDLE, "quiet1");
        }
    }
}
