package dev.ebb.operator.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.harness.Run;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WebhookServerTest {
    private static SSLContext tls(Path folder) throws Exception {
        Path file = folder.resolve("keys");
        Run.of(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keystore",
                        file.toString(),
                        "-storepass",
                        "webhook",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=webhook",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-alias",
                        "own")
                .output();
        KeyStore store = KeyStore.getInstance(file.toFile(), "webhook".toCharArray());
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, "webhook".toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    private static HttpResponse<String> post(HttpClient client, WebhookServer webhook, String path, String body)
            throws Exception {
        return client.send(
                HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + webhook.port() + path))
                        .POST(HttpRequest.BodyPublishers.ofString(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void itAllowsWhateverComesToItsPathAndHearsNobodyElse(@TempDir Path folder) throws Exception {
        SSLContext tls = tls(folder);
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        try (WebhookServer webhook = new WebhookServer(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                        tls,
                        () -> "/secret",
                        request -> heard.add(request.text("uid")),
                        null);
                HttpClient client = HttpClient.newBuilder().sslContext(tls).build()) {
            assertThatThrownBy(() -> post(client, webhook, "/guess", "{\"request\": {\"uid\": \"forged\"}}"))
                    .isInstanceOf(IOException.class);
            assertThat(post(client, webhook, "/secret", "no JSON").body()).contains("\"allowed\":true");
            assertThat(post(client, webhook, "/secret?timeout=1s", "{\"request\": {\"uid\": \"a\\\"b\"}}")
                            .body())
                    .contains("\"allowed\":true", "\"uid\":\"a\\\"b\"");
            assertThat(List.of(heard.take(), heard.take())).containsExactly("", "a\"b");
        }
    }

    @Test
    void itTakesAuditEventsOnlyWithTheToken(@TempDir Path folder) throws Exception {
        SSLContext tls = tls(folder);
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        var audit = new WebhookServer.Audit(() -> "token", event -> heard.add(event.text("verb")));
        try (WebhookServer webhook = new WebhookServer(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                        tls,
                        () -> "/secret",
                        _ -> heard.add("a review"),
                        audit);
                HttpClient client = HttpClient.newBuilder().sslContext(tls).build()) {
            List<Integer> answers = new ArrayList<>();
            for (String token : List.of("guess", "token")) {
                answers.add(client.send(
                                HttpRequest.newBuilder(URI.create(
                                                "https://127.0.0.1:" + webhook.port() + "/audit?timeout=30s"))
                                        .header("Authorization", "Bearer " + token)
                                        .POST(HttpRequest.BodyPublishers.ofString(
                                                "{\"kind\": \"EventList\", \"items\": [{\"verb\": \"%s\"}]}"
                                                        .formatted(token)))
                                        .build(),
                                HttpResponse.BodyHandlers.ofString())
                        .statusCode());
            }
            assertThat(answers).containsExactly(401, 200);
            assertThat(heard.take()).isEqualTo("token");
        }
    }
}
