package dev.ebb.cli;

import static dev.ebb.cli.Run.until;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands that serve the page. What it shows is tested in Chromium, in lab/tests. */
class UiIT {
    private static final Path CLUSTER = Path.of(System.getProperty("ebb.root"), "test-fixtures/shop.yaml");

    @TempDir
    private Path directory;

    @Test
    void aControllerServesItsPageAndUiOpensOneThatTakesAKey() throws Exception {
        Path opened = directory.resolve("opened");
        Path browser = Files.writeString(directory.resolve("browser"), "#!/bin/sh\necho \"$1\" >'" + opened + "'\n");
        Files.setPosixFilePermissions(browser, PosixFilePermissions.fromString("rwx------"));

        try (Run controller = Run.ebb("controller", "--listen=127.0.0.1:0", "--data", directory, "--cluster", CLUSTER);
                Run ui = new Run(
                        List.of(),
                        Map.of("BROWSER", browser.toString()),
                        "ui",
                        "-n=shop",
                        "--controller=127.0.0.1:" + controller.port())) {
            assertThat(workloadsAt(controller.awaitErr("the page is at (.*)").group(1)))
                    .contains("\"reports\"");

            until(() -> assertThat(opened).content().isNotEmpty().isEqualTo(ui.out()));
            String link = ui.out().strip();
            assertThat(link).matches("http://127\\.0\\.0\\.1:\\d+/\\?tab=overview&namespace=shop#key=\\p{XDigit}{32}");
            assertThat(workloadsAt(link)).contains("\"reports\"");
            assertThat(workloadsAt(link.replaceFirst("#.*", ""))).contains("UNAUTHENTICATED");

            assertThat(controller.stop()).isZero();
            assertThat(workloadsAt(link)).contains("UNAVAILABLE");
            assertThat(ui.stop()).isZero();
        }
    }

    @Test
    void aPortThatIsTakenOrImpossibleIsNamed() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Run controller = Run.ebb(
                        "controller", "--listen=127.0.0.1:0", "--data", directory, "--ui-port", taken.getLocalPort());
                Run ui = Run.ebb("ui", "--ui-port=65536")) {
            assertThat(controller.status()).isEqualTo(1);
            assertThat(controller.err()).contains("can't serve the page on 127.0.0.1:" + taken.getLocalPort());
            assertThat(ui.status()).isEqualTo(2);
            assertThat(ui.err()).contains("'65536' is not a port");
        }
    }

    /** Asks as the page at this address would. */
    static String workloadsAt(String address) throws IOException, InterruptedException {
        URI page = URI.create(address);
        HttpRequest request = HttpRequest.newBuilder(page.resolve("/api/ebb.v1.MapService/GetIdleness"))
                .header("content-type", "application/json")
                .header(
                        "authorization",
                        Objects.requireNonNullElse(page.getFragment(), "").replace("key=", "Bearer "))
                .POST(HttpRequest.BodyPublishers.ofString("{}"))
                .build();
        try (HttpClient client = HttpClient.newHttpClient()) {
            return client.send(request, HttpResponse.BodyHandlers.ofString()).body();
        }
    }
}
