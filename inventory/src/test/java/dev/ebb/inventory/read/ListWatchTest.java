package dev.ebb.inventory.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.ebb.kube.ApiEndpoint;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Kind;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.ListWatch;
import dev.ebb.kube.json.Tree;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against a stand-in for an API server whose cache lags, which a real one can't be made to do. */
class ListWatchTest implements ListWatch.Sink<InventoryEntry> {
    private final List<String> listedFrom = new CopyOnWriteArrayList<>();
    private final List<String> told = new CopyOnWriteArrayList<>();

    @Override
    public InventoryEntry read(Tree object) {
        return InventoryEntry.read(object, Instant.now());
    }

    @Override
    public String key(InventoryEntry entry) {
        return entry.key();
    }

    @Override
    public void put(InventoryEntry entry) {
        told.add(entry.self().name());
    }

    @Override
    public void remove(String key) {}

    @ParameterizedTest
    @ValueSource(ints = {410, 500, 504})
    void onlyUntilTheFirstListingMayAnyCacheAnswer(int refusal, @TempDir Path folder) throws IOException {
        follow(folder, exchange -> answer(exchange, refusal), () -> told.size() >= 2);

        assertThat(listedFrom).startsWith("0", "0", "20", "");
        assertThat(told).startsWith("current", "current");
    }

    @Test
    void aServerThatShedsLoadIsLeftAloneForAsLongAsItAsks(@TempDir Path folder) throws IOException {
        List<Long> askedAt = new CopyOnWriteArrayList<>();
        follow(
                folder,
                exchange -> {
                    try (exchange) {
                        askedAt.add(System.nanoTime());
                        exchange.getResponseHeaders().add("Retry-After", "1");
                        exchange.sendResponseHeaders(429, -1);
                    }
                },
                () -> askedAt.size() >= 2);

        assertThat(Duration.ofNanos(askedAt.get(1) - askedAt.get(0))).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
    }

    private void follow(Path folder, HttpHandler answers, Callable<Boolean> done) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        server.createContext("/", answers);
        server.start();
        Path kubeconfig = Files.writeString(
                folder.resolve("config"), """
                current-context: test
                contexts: [{name: test, context: {cluster: test}}]
                clusters: [{name: test, cluster: {server: "http://127.0.0.1:%d"}}]
                """.formatted(server.getAddress().getPort()));
        Duration timeout = Duration.ofSeconds(20);
        try (ApiEndpoint endpoint = ApiEndpoint.of(KubeClients.client(kubeconfig));
                ExecutorService thread = Executors.newSingleThreadExecutor()) {
            ListWatch.Pace pace = new ListWatch.Pace(timeout, timeout, Duration.ofMillis(10), timeout);
            ListWatch<?> feed = new ListWatch<>(new ApiTransport(endpoint, timeout), Kind.NODE, "", this, pace);
            var running = thread.submit(() -> {
                feed.run();
                return true;
            });
            try {
                await().atMost(timeout).until(done);
            } finally {
                running.cancel(true);
            }
        } finally {
            server.stop(0);
        }
    }

    /** It refuses the first listing, every watch, and every listing from a version. */
    private void answer(HttpExchange exchange, int refusal) throws IOException {
        try (exchange) {
            String query = exchange.getRequestURI().getQuery();
            String version = query.replaceFirst("resourceVersion=(\\d*).*", "$1");
            if (!query.contains("watch=true")) {
                listedFrom.add(version);
            }
            if (listedFrom.size() == 1 || version.equals("20")) {
                exchange.sendResponseHeaders(refusal, -1);
                return;
            }
            String name = version.equals("0") && !told.isEmpty() ? "stale" : "current";
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write("""
                    {"metadata": {"resourceVersion": "20"}, "items": [{"metadata": {"name": "%s"}}]}
                    """.formatted(name).getBytes(UTF_8));
        }
    }
}
