package dev.ebb.kube.lease;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ebb.harness.Lab;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.kube.KubeClients;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** On a real API server, with only the rights that daemonset.yaml gives, and a stepped clock. */
@Tag("cluster")
class LeaseIT {
    @RegisterExtension
    static final Lab lab = Lab.controlPlane();

    private static final Installation EBB = new Installation("ebb-system");
    private static final String LEASES = "/apis/coordination.k8s.io/v1/namespaces/ebb-system/leases";
    private static KubernetesClient client;

    private Instant now = Instant.parse("2026-01-05T10:00:00Z");
    private final ApiTransport api = new ApiTransport(client, Duration.ofSeconds(20));
    private final Lease first = new Lease(api, EBB, "first", () -> now);
    private final Lease second = new Lease(api, EBB, "second", () -> now);

    @BeforeAll
    static void install(@TempDir Path folder) throws IOException {
        lab.kubectl("apply", "-f", Lab.ROOT.resolve("daemonset.yaml").toString());
        String user = "{token: " + kubectl("create token ebb-controller") + "}";
        client = KubeClients.client(Files.writeString(
                folder.resolve("config"),
                Files.readString(lab.kubeconfig()).replaceFirst("\\{client-certificate.*", user)));
    }

    @AfterAll
    static void close() {
        client.close();
    }

    @BeforeEach
    void startWithTheChartsLease() {
        deleteLease();
        lab.apply("""
                apiVersion: coordination.k8s.io/v1
                kind: Lease
                metadata: {name: ebb-controller, namespace: ebb-system}
                """);
    }

    private static String kubectl(String line) {
        return lab.kubectl(("-n ebb-system " + line).split(" ", -1)).strip();
    }

    private static void deleteLease() {
        kubectl("delete lease ebb-controller --ignore-not-found");
    }

    @Test
    void aDeletedLeaseIsMadeAgainAndStaysWithItsHolderWhoeverNoticesFirst() throws IOException {
        first.step();
        second.step();
        for (List<Lease> order : List.of(List.of(first, second), List.of(second, first))) {
            deleteLease();
            now = now.plusSeconds(5);
            for (Lease lease : order) {
                lease.step();
                assertThat(List.of(first.isHeld(), second.isHeld())).containsExactly(true, false);
            }
            assertThat(kubectl("get lease ebb-controller -o jsonpath={.spec.holderIdentity}"))
                    .isEqualTo("first");
        }
    }

    @Test
    void aLeaseThatWasNeverSeenIsMadeAndTakenOnceAnyHolderMustHaveStopped() throws IOException {
        deleteLease();
        first.step();
        assertThat(first.isHeld()).isFalse();

        now = now.plus(Lease.TERM).plusSeconds(1);
        first.step();
        assertThat(first.isHeld()).isTrue();
    }

    @Test
    void aReleasedLeaseIsTakenAtOnce() throws IOException {
        first.step();
        second.step();
        first.release();
        second.step();
        assertThat(List.of(first.isHeld(), second.isHeld())).containsExactly(false, true);
    }

    @Test
    void theControllerMayMakeNoOtherLease() {
        Map<String, Object> other =
                Map.of("apiVersion", "coordination.k8s.io/v1", "kind", "Lease", "metadata", Map.of("name", "other"));
        assertThatThrownBy(() -> api.post(LEASES, other)).hasMessageContaining("forbidden");
        assertThatThrownBy(() -> api.apply(LEASES + "/other", "ebb", other)).hasMessageContaining("forbidden");
    }

    @Test
    void onlyItsRequestsForTheLeaseHaveThePriorityOfLeaderElection() throws Exception {
        String level = kubectl("get prioritylevelconfiguration leader-election -o jsonpath={.metadata.uid}");
        String lease = LEASES + "/ebb-controller";
        await().untilAsserted(() -> assertThat(levelOf(request(lease))).isEqualTo(level));
        assertThat(levelOf(request(lease).patch("application/merge-patch+json", "{}")))
                .isEqualTo(level);
        assertThat(levelOf(request("/api/v1/pods"))).isNotEqualTo(level);
    }

    private static HttpRequest.Builder request(String path) {
        return client.getHttpClient().newHttpRequestBuilder().uri(lab.server() + path);
    }

    private static String levelOf(HttpRequest.Builder request) throws Exception {
        return client.getHttpClient()
                .sendAsync(request.build(), String.class)
                .get()
                .headers("X-Kubernetes-Pf-Prioritylevel-Uid")
                .getFirst();
    }
}
