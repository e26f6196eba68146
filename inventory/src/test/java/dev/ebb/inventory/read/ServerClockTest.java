package dev.ebb.inventory.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;
import static java.time.format.DateTimeFormatter.RFC_1123_DATE_TIME;
import static java.time.temporal.ChronoUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.kube.ApiEndpoint;
import dev.ebb.kube.KubeClients;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against a stand-in for an API server whose clock is wrong. It is a bare socket, as the JDK's server sets the date itself. */
class ServerClockTest {
    private static final Duration AGE = Duration.ofMinutes(10);

    private final Instant now = Instant.now().truncatedTo(SECONDS);

    @TempDir
    private Path folder;

    @Test
    void aPodsStartIsMovedByAsMuchAsTheServersClockIsBehind() throws IOException {
        Instant serverTime = now.minus(Duration.ofHours(1));
        Instant created = serverTime.minus(AGE);

        Pod pod = watch(dateHeader(serverTime), created);

        assertThat(pod.life().from())
                .isBetween(now.minus(AGE).minusSeconds(60), Instant.now().minus(AGE));
        assertThat(pod.readySince()).isEqualTo(created);
    }

    @Test
    void aServerThatIsAheadMovesNothing() throws IOException {
        Pod pod = watch(dateHeader(now.plus(Duration.ofHours(1))), now.minus(AGE));

        assertThat(pod.life().from()).isEqualTo(now.minus(AGE));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Server: undated", "Date: yesterday"})
    void norDoesOneThatGivesNoDate(String header) throws IOException {
        assertThat(watch(header, now.minus(AGE)).life().from()).isEqualTo(now.minus(AGE));
    }

    private static String dateHeader(Instant time) {
        return "Date: " + RFC_1123_DATE_TIME.format(time.atOffset(UTC));
    }

    private Pod watch(String header, Instant created) throws IOException {
        try (ServerSocket server = new ServerSocket(0, 0, InetAddress.ofLiteral("127.0.0.1"))) {
            Thread.startVirtualThread(() -> {
                while (!server.isClosed()) {
                    answer(server, header, created);
                }
            });
            Path kubeconfig = Files.writeString(folder.resolve("config"), """
                    current-context: test
                    contexts: [{name: test, context: {cluster: test}}]
                    clusters: [{name: test, cluster: {server: "http://127.0.0.1:%d"}}]
                    """.formatted(server.getLocalPort()));
            Inventory inventory = Inventory.live();
            try (ApiEndpoint endpoint = ApiEndpoint.of(KubeClients.client(kubeconfig));
                    ClusterWatch _ = ClusterWatch.ofNode(endpoint, "node", inventory)) {
                return await().atMost(Duration.ofMinutes(1)).until(() -> inventory.pod("web"), pod -> pod != null);
            }
        }
    }

    /** It lists one object of each kind, and ends each watch at once. */
    private static void answer(ServerSocket server, String header, Instant created) {
        try (Socket client = server.accept()) {
            boolean watch = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8))
                    .lines()
                    .takeWhile(line -> !line.isEmpty())
                    .toList()
                    .toString()
                    .contains("watch=true");
            String body = watch ? "" : """
                    {"metadata": {"resourceVersion": "1"}, "items": [
                      {"metadata": {"name": "web", "uid": "web", "creationTimestamp": "%1$s"}, "status": {"startTime": "%1$s"}}]}
                    """.formatted(created);
            client.getOutputStream()
                    .write(("HTTP/1.1 200 OK\r\nConnection: close\r\n" + header + "\r\n\r\n" + body).getBytes(UTF_8));
        } catch (IOException _) {
            // The test is over.
        }
    }
}
