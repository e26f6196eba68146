package dev.ebb.kube.lease;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.ebb.kube.Installation;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.json.Tree;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against a stand-in for the API server, as a real one can't be made to shed chosen requests. */
class LeaderElectorTest {
    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
    private final Semaphore turns = new Semaphore(0);
    private final AtomicInteger rounds = new AtomicInteger();
    private volatile int readStatus;
    private volatile int writeStatus;
    private volatile String holder = "";
    private HttpServer server;
    private KubernetesClient client;
    private LeaderElector leader;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        server.createContext("/", this::answer);
        server.start();
        client = KubeClients.client(Files.writeString(
                folder.resolve("config"), """
                current-context: test
                contexts: [{name: test, context: {cluster: test}}]
                clusters: [{name: test, cluster: {server: "http://127.0.0.1:%d"}}]
                """.formatted(server.getAddress().getPort())));
        leader = new LeaderElector(client, new Installation("ebb-system"), now::get, this::awaitTurn);
    }

    @AfterEach
    void stop() {
        leader.close();
        client.close();
        server.stop(0);
    }

    private boolean awaitTurn() {
        rounds.incrementAndGet();
        try {
            turns.acquire();
            return true;
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            boolean write = exchange.getRequestMethod().equals("PATCH");
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            if (write && writeStatus == 200) {
                holder = Tree.parse(body).text("spec", "holderIdentity");
            }
            exchange.sendResponseHeaders(write ? writeStatus : readStatus, 0);
            exchange.getResponseBody().write("""
                    {"metadata": {"resourceVersion": "of %1$s"}, "spec": {"holderIdentity": "%1$s"}}
                    """.formatted(holder).getBytes(UTF_8));
        }
    }

    /** Lets it try once, a term later, and returns whether it then leads and whether it may wake. */
    private List<Boolean> afterRound(int read, int write) {
        await().until(turns::hasQueuedThreads);
        now.updateAndGet(time -> time.plus(Lease.TERM));
        readStatus = read;
        writeStatus = write;
        int before = rounds.get();
        turns.release();
        await().atMost(Duration.ofSeconds(30)).until(() -> rounds.get() > before);
        return List.of(leader.isLeading(), leader.mayWake());
    }

    @Test
    void theLastHolderMayWakeForAsLongAsItsRenewalsAreShedAndNotWhenTheyFailOtherwise() {
        assertThat(afterRound(200, 200)).containsExactly(true, true);
        assertThat(afterRound(429, 429)).containsExactly(false, true);
        assertThat(afterRound(500, 500)).containsExactly(false, false);
        assertThat(afterRound(200, 429)).containsExactly(false, true);

        now.updateAndGet(time -> time.plus(Lease.TERM));
        assertThat(leader.mayWake()).as("once it has stopped trying").isFalse();
    }

    @Test
    void aReplicaThatNeverHeldTheLeaseOrSawAnotherHoldItMayNotWake() {
        assertThat(afterRound(200, 429)).containsExactly(false, false);
        assertThat(afterRound(200, 200)).containsExactly(true, true);
        holder = "another";
        assertThat(afterRound(200, 200)).containsExactly(false, false);
        assertThat(afterRound(429, 429)).containsExactly(false, false);
    }
}
