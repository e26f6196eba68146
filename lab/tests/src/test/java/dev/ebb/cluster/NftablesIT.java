package dev.ebb.cluster;

import static dev.ebb.cluster.App.SERVE;
import static dev.ebb.cluster.App.WAIT;
import static dev.ebb.cluster.Cluster.NODE1;
import static dev.ebb.cluster.Cluster.OUTSIDE;
import static dev.ebb.cluster.Cluster.SYSTEM;
import static dev.ebb.cluster.Cluster.eventually;
import static dev.ebb.v1.Idleness.State.ACTIVE;
import static dev.ebb.v1.Idleness.State.IDLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import dev.ebb.harness.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** kube-proxy in nftables mode, and the chart with every optional value in use. */
class NftablesIT extends Suite {
    @RegisterExtension
    static final Lab lab = Lab.cluster(2, "nftables");

    private static final String NS = "settings";

    @Override
    Lab lab() {
        return lab;
    }

    @Override
    List<String> prepareInstall(Cluster cluster) {
        cluster.apply(
                NS,
                new App("web", "node1", "cd /tmp; httpd -p 9090; " + SERVE)
                        .service("{type: NodePort, externalTrafficPolicy: Local}")
                        .deployment(),
                new App("checker", "node1", WAIT).deployment(),
                new App("caller", "node1", WAIT).deployment());
        ApplicationChecks.prepare(cluster);
        PeerChecks.prepare(cluster);
        cluster.apply(SYSTEM, volume(cluster, "node1"), volume(cluster, "node2"));
        cluster.onHost("outside", """
                cd %s
                openssl req -x509 -CA ca.crt -CAkey ca.key -subj /CN=ebb -newkey rsa:2048 -noenc \\
                  -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:ebb-controller.ebb-system.svc \\
                  -keyout tls.key -out tls.crt
                kubectl -n ebb-system create secret generic own-certificate --type kubernetes.io/tls \\
                  --from-file tls.crt --from-file tls.key --from-file ca.crt
                """.formatted(lab.pki()));
        // Here the agent is given the bare v2 tree, as on a pure v2 node, whatever the lab's layout.
        String v2 = cluster.onHost("node1", "findmnt -nft cgroup2 -o TARGET").strip();
        return List.of(
                "--values=" + Lab.ROOT.resolve("lab/tests/src/test/resources/values.yaml"),
                "--set=agent.cgroupPath=" + v2);
    }

    private static String volume(Cluster cluster, String node) {
        cluster.onHost(node, "mkdir /var/lib/volume");
        return """
                apiVersion: v1
                kind: PersistentVolume
                metadata: {name: %1$s}
                spec:
                  storageClassName: lab
                  capacity: {storage: 1Gi}
                  accessModes: [ReadWriteOnce]
                  local: {path: /var/lib/volume}
                  nodeAffinity:
                    required:
                      nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%1$s]}]}]
                """.formatted(node);
    }

    @Nested
    @Order(2)
    class Peers extends PeerChecks {
        Peers() {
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
        void theOptInLetsTheControllerAloneActOnWorkloads() {
            assertThat(may("ebb-controller", "patch", "deployments", "--subresource=scale"))
                    .isTrue();
            assertThat(may("ebb-agent", "patch", "deployments", "--subresource=scale"))
                    .isFalse();
        }

        @Test
        void statusFindsAllInOrderAndNoticesAWebhookThatCannotBeReached() {
            eventually(() -> assertThat(
                            Run.of(lab.on("outside", Ebb.COMMAND, "status"), "").out())
                    .containsPattern("leader +ok +ebb-controller-\\d")
                    .contains("the API server reaches it", "2 of 2 nodes", "workloads are observed")
                    .doesNotContain("FAILED", "unknown"));

            firewall("--insert");
            eventually(() -> {
                Run status = Run.of(lab.on("outside", Ebb.COMMAND, "status"), "");
                assertThat(status.out()).containsPattern("webhook +FAILED .*port 7443");
                assertThat(status.status()).isOne();
            });
            firewall("--delete");
        }

        private void firewall(String change) {
            for (String node : List.of("node1", "node2")) {
                cluster.onHost(
                        node, "iptables " + change + " FORWARD -p tcp --dport 7443 -j REJECT --reject-with tcp-reset");
            }
        }

        @Test
        void noPartOfABareV2TreeIsWritable() {
            assertThat(inAgent("grep cgroup /proc/1/mounts").lines())
                    .anyMatch(mount -> mount.contains(" /host/cgroup cgroup2 "))
                    .filteredOn(mount -> mount.contains(" /host/"))
                    .allMatch(mount -> mount.contains(" ro,"));
        }

        @Test
        void clientsAreToldToTrustTheUsersOwnAuthority() throws IOException {
            assertThat(cluster.field(SYSTEM, "configmap/ebb-ca", ".data.ca\\.crt"))
                    .isEqualToIgnoringWhitespace(Files.readString(lab.pki().resolve("ca.crt")));
        }

        @Test
        void eachControllerKeepsItsMapOnItsOwnVolume() {
            assertThat(cluster.onHost("node1", "ls /var/lib/volume")).contains(".db");
            assertThat(cluster.onHost("node2", "ls /var/lib/volume")).contains(".db");
        }

        @Test
        void ignoreRulesByWorkloadRangeAndPortLeaveAWorkloadIdleAndANamedRangeWakesIt() {
            String web = cluster.podField(NS, "web", ".status.podIP");
            cluster.awaitRouted(NS, "web", "node1");
            cluster.call(NS, "deploy/checker", web, 8080, 1);
            cluster.call(NS, "deploy/caller", web, 9090, 1);
            callFrom("192.0.2.65");
            eventually(() -> assertThat(ebb.edgesTo(NS, "web"))
                    .map(edge -> Ebb.name(edge.getClient()) + " " + edge.getClass_())
                    .containsExactlyInAnyOrder(
                            "Deployment/checker IGNORED", "Deployment/caller IGNORED", "Range/uptime IGNORED"));
            assertThat(ebb.await(IDLE, NS, "web").get("web").hasLastUsed()).isFalse();

            callFrom("192.0.2.1");
            assertThat(ebb.await(ACTIVE, NS, "web").get("web").getKeptAwakeByList())
                    .map(Ebb::name)
                    .containsExactly("Range/office");
        }

        private void callFrom(String address) {
            cluster.onHost("node1", "ip route add " + address + " via " + OUTSIDE);
            cluster.onHost(
                    "outside",
                    "ip address add %1$s/32 dev eth0; curl -fsS -m 20 --interface %1$s %2$s:%3$s"
                            .formatted(address, NODE1, cluster.field(NS, "service/web", ".spec.ports[0].nodePort")));
        }
    }

    @Nested
    @Order(4)
    class Applications extends ApplicationChecks {
        Applications() {
            super(lab);
        }
    }

    /** Last, as it starts from a cluster without Ebb. */
    @Nested
    @Order(5)
    class Tutorial extends TutorialChecks {
        Tutorial() {
            super(lab);
        }
    }
}
