package dev.ebb.daemon.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.wire.Failure;
import io.grpc.Status;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Over real sockets, with a stepped clock. */
class MonitorTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
    private final Monitor monitor = new Monitor("agent", "1.2.3", null, now::get);
    private final int port = monitor.listen(new InetSocketAddress(LOOPBACK, 0));
    private final List<Socket> sockets = new ArrayList<>();

    @AfterEach
    void close() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
        monitor.close();
    }

    private void pass(Duration time) {
        now.updateAndGet(before -> before.plus(time));
    }

    private Socket send(String bytes) throws IOException {
        Socket socket = new Socket(LOOPBACK, port);
        sockets.add(socket);
        socket.setSoTimeout(20_000);
        socket.getOutputStream().write(bytes.getBytes(UTF_8));
        return socket;
    }

    /** The status and the body. */
    private static String answer(Socket socket) throws IOException {
        return new String(socket.getInputStream().readAllBytes(), UTF_8)
                .replaceFirst("(?s)HTTP/1.1 (\\d+).*?\r\n\r\n", "$1 ")
                .strip();
    }

    private String get(String path) throws IOException {
        return answer(send("GET " + path + " HTTP/1.1\r\n\r\n"));
    }

    private Socket scrape(String authorization) throws IOException {
        return send("GET /metrics HTTP/1.1\r\nAuthorization: " + authorization + "\r\n\r\n");
    }

    /** Each scrape takes a second, so that its page is handed out again. */
    private void exposeAName() {
        monitor.expose(scrape -> {
            pass(Duration.ofSeconds(1));
            if (scrape.mayName()) {
                scrape.gauge("named", "A name.").add(1, "workload", "payroll");
            }
        });
    }

    /** A token is {@code good}, or the status that refuses it. */
    private static void review(String token) {
        if (!token.equals("good")) {
            throw Status.Code.valueOf(token).toStatus().withDescription("why").asRuntimeException();
        }
    }

    @Test
    void aPageWithNamesIsHandedOutOnlyForAGoodTokenWhoeverAskedBefore() throws IOException {
        exposeAName();
        assertThat(answer(scrape("Bearer good"))).startsWith("200 ").doesNotContain("payroll");

        monitor.showNamesTo(new TokenScrapeAuthorizer(MonitorTest::review, _ -> {}));
        assertThat(answer(scrape("Bearer good"))).startsWith("200 ").contains("payroll");
        assertThat(get("/metrics")).contains("ebb_ready").doesNotContain("payroll");
        assertThat(answer(scrape("Bearer UNAUTHENTICATED"))).isEqualTo("401 why");
        assertThat(answer(scrape("Bearer PERMISSION_DENIED"))).isEqualTo("403 why");
        assertThat(answer(scrape("Bearer RESOURCE_EXHAUSTED"))).isEqualTo("429 why");
        assertThat(answer(scrape("Bearer UNAVAILABLE"))).isEqualTo("503 why");
        assertThat(answer(scrape("Basic good"))).startsWith("401 the header must be");
    }

    @Test
    void reviewsThatHangAreBoundedAndHoldUpNeitherProbesNorReadersWithoutAToken() throws Exception {
        Semaphore entered = new Semaphore(0);
        CompletableFuture<Void> released = new CompletableFuture<>();
        monitor.showNamesTo(new TokenScrapeAuthorizer(
                _ -> {
                    entered.release();
                    released.join();
                },
                _ -> {}));
        for (int i = 0; i < TokenScrapeAuthorizer.MAX_REVIEWS; i++) {
            scrape("Bearer slow");
            assertThat(entered.tryAcquire(20, TimeUnit.SECONDS)).isTrue();
        }

        assertThat(answer(scrape("Bearer slow"))).startsWith("429 ");
        assertThat(get("/livez")).isEqualTo("200 ok");
        assertThat(get("/metrics")).startsWith("200 ");

        Socket last = sockets.get(TokenScrapeAuthorizer.MAX_REVIEWS - 1);
        released.complete(null);
        assertThat(answer(last)).startsWith("200 ");
        assertThat(answer(scrape("Bearer slow"))).startsWith("200 ");
    }

    @Test
    void aControllerThatChecksNobodyShowsNamesOnlyToLoopback() throws IOException {
        exposeAName();
        ScrapeAuthorizer readers = ScrapeAuthorizer.LOOPBACK;
        monitor.showNamesTo(readers);

        assertThat(get("/metrics")).contains("payroll");
        assertThat(readers.check(InetAddress.ofLiteral("192.0.2.1"), "Bearer good"))
                .isCompletedWithValue(new ScrapeAuthorizer.Granted(false));
    }

    @Test
    void aDaemonThatWaitsForOthersIsLiveButUnreadyHoweverLongItTakes() throws IOException {
        AtomicBoolean listed = new AtomicBoolean();
        monitor.require(listed::get, "not listed");
        pass(Duration.ofDays(1));
        assertThat(List.of(get("/livez"), get("/readyz"))).containsExactly("200 ok", "503 starting");

        monitor.step();
        assertThat(List.of(get("/livez"), get("/readyz"))).containsExactly("200 ok", "503 not listed");
        assertThat(get("/metrics")).contains("\nebb_ready 0.0\n");

        listed.set(true);
        monitor.step();
        assertThat(get("/readyz?verbose")).isEqualTo("200 ok");
        assertThat(get("/metrics")).contains("\nebb_ready 1.0\n", "{component=\"agent\",version=\"1.2.3\"} 1.0");

        monitor.stopping();
        monitor.step();
        assertThat(List.of(get("/livez"), get("/readyz"))).containsExactly("200 ok", "503 stopping");
    }

    @Test
    void aLoopThatHangsFailsBothProbes() throws IOException {
        monitor.step();
        pass(Monitor.HUNG_AFTER);
        assertThat(get("/livez")).isEqualTo("200 ok");
        pass(Duration.ofSeconds(1));
        assertThat(List.of(get("/livez"), get("/readyz"))).containsOnly("503 no step has ended for over 1m");
        monitor.step();
        assertThat(get("/livez")).isEqualTo("200 ok");
    }

    @Test
    void aScrapeThatIsStuckHoldsUpNoProbe() throws IOException {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        monitor.expose(_ -> {
            entered.complete(null);
            released.join();
        });
        Socket scrape = send("GET /metrics HTTP/1.1\r\n\r\n");
        entered.join();
        assertThat(get("/livez")).isEqualTo("200 ok");
        released.complete(null);
        assertThat(answer(scrape)).startsWith("200 # HELP");
    }

    @Test
    void howeverOftenItIsAskedScrapingTakesATenthOfTheTime() throws IOException {
        AtomicInteger scrapes = new AtomicInteger();
        monitor.expose(_ -> {
            scrapes.incrementAndGet();
            pass(Duration.ofSeconds(1));
        });
        while (now.get().isBefore(Instant.ofEpochSecond(30))) {
            assertThat(get("/metrics")).startsWith("200 ");
            pass(Duration.ofSeconds(1));
        }
        assertThat(scrapes).hasValue(3);
    }

    @Test
    void aScrapeThatFailsIsAnErrorAndNotAnEmptyPage() throws IOException {
        monitor.expose(
                scrape -> scrape.gauge("twice", "The same series.").add(1).add(2));
        assertThat(get("/metrics")).isEqualTo("500 see the log");
    }

    @Test
    void clientsThatHangLoseTheirPlaceToAProbe() throws IOException {
        for (int i = 0; i < MonitorServer.MAX_CONNECTIONS; i++) {
            send("");
        }
        assertThat(get("/livez")).isEqualTo("200 ok");
        assertThat(sockets.getFirst().getInputStream().read()).isEqualTo(-1);
    }

    @Test
    void otherRequestsAreToldWhatIsServed() throws IOException {
        assertThat(get("/")).isEqualTo("404 try /metrics, /livez or /readyz");
        assertThat(answer(send("POST /metrics HTTP/1.1\r\n\r\n"))).startsWith("405 ");
        assertThat(answer(send("hello\r\n\r\n"))).startsWith("400 ");
        assertThat(answer(send("HEAD /livez HTTP/1.1\r\n\r\n"))).isEqualTo("200");
    }

    @Test
    void aPortThatIsTakenIsNamedWithTheCure() {
        try (Monitor second = new Monitor("agent", "1.2.3", null)) {
            assertThatThrownBy(() -> second.listen(new InetSocketAddress(LOOPBACK, port)))
                    .isInstanceOf(Failure.class)
                    .hasMessageContainingAll(":" + port, "--metrics-listen");
        }
    }
}
