package dev.ebb.cli;

import static dev.ebb.cli.Run.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Who learns names from the metrics of a real controller, which asks a real API server. */
abstract class MetricsAccessChecks {
    @RegisterExtension
    static final Lab lab = Lab.controlPlane();

    @TempDir
    static Path directory;

    private static Run controller;
    private static int port;

    @BeforeAll
    static void start() {
        lab.kubectl("apply", "-f", Lab.ROOT.resolve("daemonset.yaml").toString());
        kubectl("create namespace payroll");
        kubectl("-n payroll create serviceaccount team");
        kubectl("-n payroll create rolebinding team --clusterrole=ebb-viewer --serviceaccount=payroll:team");
        kubectl("wait --for=condition=Established crd/autostoppingrules.ebb.dev");
        lab.apply("""
                apiVersion: ebb.dev/v1alpha1
                kind: AutoStoppingRule
                metadata: {name: wages, namespace: payroll}
                spec: {selector: {}, idleAfter: 1h}
                """);
        kubectl("-n payroll patch autostoppingrule wages --subresource=status --type=merge -p"
                + " {\"status\":{\"phase\":\"Awake\",\"since\":\"2026-01-05T10:00:00Z\"}}");
        controller = Run.ebb(
                "controller",
                "--kubeconfig=" + lab.kubeconfig(),
                "--data=" + directory.resolve("data"),
                "--listen=0.0.0.0:0",
                "--metrics-listen=127.0.0.1:0");
        port = Integer.parseInt(controller.awaitErr("metrics on .*:(\\d+)").group(1));
        String token = viewerToken();
        until(() -> assertThat(scrape(token).body()).contains("rule=\"wages\""));
    }

    @AfterAll
    static void stop() {
        controller.close();
    }

    private static String kubectl(String line) {
        return lab.kubectl(line.split(" ", -1)).strip();
    }

    private static String viewerToken() {
        return kubectl("-n ebb-system create token ebb-viewer --audience=ebb");
    }

    private static HttpResponse<String> scrape(String token) {
        return Prometheus.get(port, "/metrics", "Authorization", "Bearer " + token);
    }

    @Test
    void withoutATokenEvenLoopbackGetsOnlyTotals() {
        until(() -> assertThat(Prometheus.get(port, "/metrics").body())
                .contains("ebb_controller_rules{phase=\"Awake\"} 1.0")
                .doesNotContain("wages", "payroll"));
    }

    @Test
    void aTokenThatTheApiWouldRefuseIsRefusedWithTheCause() {
        HttpResponse<String> otherAudience = scrape(kubectl("-n ebb-system create token ebb-viewer"));
        assertThat(otherAudience.statusCode()).isEqualTo(401);
        assertThat(otherAudience.headers().firstValue("www-authenticate")).hasValue("Bearer");
        assertThat(otherAudience.body()).contains("the audience 'ebb'");

        HttpResponse<String> oneNamespace = scrape(kubectl("-n payroll create token team --audience=ebb"));
        assertThat(oneNamespace.statusCode()).isEqualTo(403);
        assertThat(oneNamespace.body()).contains("payroll:team may not get maps.ebb.dev in all namespaces");
    }

    @Test
    void prometheusGetsTheNamesOverTlsWithTheManualsSettings() throws IOException {
        Files.writeString(directory.resolve("token"), viewerToken());
        Files.writeString(
                directory.resolve("ca.crt"),
                kubectl("-n ebb-system get configmap ebb-ca -o jsonpath={.data.ca\\.crt}"));
        String settings = Files.readString(Lab.ROOT.resolve("docs/operations.md"))
                .replaceFirst("(?s).*- job_name: ebb-names\n(.*?)\n +kubernetes_sd_configs.*", "$1")
                .stripIndent()
                .replace("/var/run/ebb", directory.toString());
        assertThat(settings).contains("scheme: https");

        try (Prometheus prometheus = new Prometheus(directory, settings, port)) {
            until(() ->
                    assertThat(prometheus.query("ebb_rule_phase{rule='wages'}")).isNotEmpty());
            assertThat(prometheus.query("ebb_ready"))
                    .as("what the plain job collects")
                    .isEmpty();
        }
    }
}
