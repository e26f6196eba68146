package dev.ebb.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ebb.v1.Gap;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.v1.Peer;
import dev.ebb.v1.WatchRequest;
import dev.ebb.v1.WatchResponse;
import dev.ebb.wire.Dialer;
import dev.ebb.wire.Failure;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The server over real sockets, in front of a scripted API. */
class PageServerTest {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private static final String GET_MAP = "MapService/GetMap";
    private static final String WATCH = "MapService/Watch";

    private final CompletableFuture<ServerCallStreamObserver<WatchResponse>> watch = new CompletableFuture<>();
    private final CompletableFuture<Void> cancelled = new CompletableFuture<>();
    private final AtomicInteger calls = new AtomicInteger();
    private Server api;
    private ManagedChannel channel;
    private PageServer page;

    private final class Script extends MapServiceGrpc.MapServiceImplBase {
        @Override
        public void getMap(GetMapRequest request, StreamObserver<GetMapResponse> responses) {
            calls.incrementAndGet();
            String namespace = request.getFilter().getNamespace();
            if (namespace.equals("secret")) {
                responses.onError(Status.PERMISSION_DENIED
                        .withDescription("not \"yours\"")
                        .asException());
                return;
            }
            responses.onNext(GetMapResponse.newBuilder()
                    .addWorkloads(Peer.newBuilder().setNamespace(namespace))
                    .build());
            responses.onCompleted();
        }

        @Override
        public void watch(WatchRequest request, StreamObserver<WatchResponse> responses) {
            var stream = (ServerCallStreamObserver<WatchResponse>) responses;
            stream.setOnCancelHandler(() -> cancelled.complete(null));
            watch.complete(stream);
        }
    }

    @BeforeEach
    void start() throws IOException {
        api = NettyServerBuilder.forAddress(ANY_PORT)
                .addService(new Script())
                .build()
                .start();
        channel = Dialer.PLAINTEXT.dial(new InetSocketAddress(ANY_PORT.getAddress(), api.getPort()));
        page = new PageServer(ANY_PORT, site(new Entrance.Open()));
    }

    @AfterEach
    void stop() {
        page.close();
        channel.shutdownNow();
        api.shutdownNow();
    }

    @Test
    void thePageComesWithAPolicyThatAllowsNothingInlineOrFromElsewhere() throws IOException {
        assertThat(reply(get("/?namespace=shop")))
                .startsWith("HTTP/1.1 200")
                .contains("content-security-policy: default-src 'none'; script-src 'self';", "nosniff", "page.js")
                .doesNotContain("unsafe-", "access-control-allow");
    }

    @Test
    void theLicencesOfTheBundledLibrariesAreServed() throws IOException {
        assertThat(reply(get("/licences.txt"))).contains("== cytoscape ", "== preact ", "Permission is hereby granted");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/../PageServer.class", "/%2e%2e/Assets.class", "/files/page.js", "/%"})
    void nothingElseInTheJarIsServed(String path) throws IOException {
        assertThat(reply(get(path))).startsWith("HTTP/1.1 404");
    }

    @Test
    void aCallIsRelayedAsJsonAndSoIsItsRefusal() throws IOException {
        assertThat(reply(post(GET_MAP, "{\"filter\": {\"namespace\": \"café\"}}")))
                .startsWith("HTTP/1.1 200")
                .contains("\"namespace\":\"café\"");
        assertThat(reply(post(GET_MAP, "{\"filter\": {\"namespace\": \"secret\"}}")))
                .startsWith("HTTP/1.1 403")
                .endsWith("{\"error\":{\"code\":\"PERMISSION_DENIED\",\"message\":\"not \\\"yours\\\"\"}}\n");
    }

    @Test
    void onlyTheCallsThatReadCanBeMade() throws IOException {
        assertThat(reply(post("IngestService/Report", "{}"))).startsWith("HTTP/1.1 404");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ebb.example", "127.0.0.1.example", "localhost.example:80", "192.0.2.1", "[::1", ""})
    void aHostThatIsNotLoopbackIsRefused(String host) throws IOException {
        assertThat(reply(post(GET_MAP, "{}").replace("localhost", host))).startsWith("HTTP/1.1 403");
        assertThat(calls).hasValue(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost:9000", "127.0.0.1", "[::1]:80"})
    void anyLoopbackHostIsServedOnAnyPort(String host) throws IOException {
        assertThat(reply(post(GET_MAP, "{}", "origin: http://localhost").replace("localhost", host)))
                .startsWith("HTTP/1.1 200");
    }

    @ParameterizedTest
    @ValueSource(strings = {"http://ebb.example", "http://localhost:8080", "null"})
    void anotherSitesCallIsRefused(String origin) throws IOException {
        assertThat(reply(post(GET_MAP, "{}", "origin: " + origin))).startsWith("HTTP/1.1 403");
        assertThat(calls).hasValue(0);
    }

    @Test
    void aBadRequestIsToldWhatIsWrong() throws IOException {
        assertThat(reply(post(GET_MAP, "{\"filtre\": 1}")))
                .startsWith("HTTP/1.1 400")
                .contains("filtre");
        assertThat(reply(post(GET_MAP, "[".repeat(10_000)))).startsWith("HTTP/1.1 400");
        assertThat(reply(post(GET_MAP, "{}").replace("application/json", "text/plain")))
                .startsWith("HTTP/1.1 415");
        assertThat(reply(get("/api/ebb.v1." + GET_MAP))).startsWith("HTTP/1.1 405");
        assertThat(reply("nonsense\r\n\r\n")).startsWith("HTTP/1.1 400");
        assertThat(reply(post(GET_MAP, " ".repeat(PageServer.MAX_REQUEST_BYTES + 1), "connection: close")))
                .startsWith("HTTP/1.1 413");
        assertThat(calls).hasValue(0);
    }

    @Test
    void behindALinkOnlyItsKeyReachesTheApi() throws IOException {
        page.close();
        page = new PageServer(ANY_PORT, site(Entrance.Link.random()));
        String key = URI.create(page.url("")).getFragment().replace("key=", "");

        assertThat(reply(post(GET_MAP, "{}"))).startsWith("HTTP/1.1 401");
        assertThat(reply(post(
                        GET_MAP,
                        "{}",
                        "authorization: Bearer " + Entrance.Link.random().key())))
                .startsWith("HTTP/1.1 401");
        assertThat(calls).hasValue(0);
        assertThat(reply(post(GET_MAP, "{}", "authorization: Bearer " + key))).startsWith("HTTP/1.1 200");
    }

    @Test
    void withoutTlsItWillNotListenBeyondLoopback() {
        assertThatThrownBy(() -> new PageServer(new InetSocketAddress("192.0.2.1", 0), site(new Entrance.Open())))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("loopback only");
    }

    @Test
    void aStreamEndsWithItsStatus() throws IOException {
        try (Socket browser = send(post(WATCH, "{}"))) {
            watch.join().onNext(event("first"));
            watch.join().onError(Status.UNAUTHENTICATED.asException());

            assertThat(new String(browser.getInputStream().readAllBytes(), UTF_8))
                    .containsSubsequence("HTTP/1.1 200", "\"first\"", "\"UNAUTHENTICATED\"");
        }
    }

    @Test
    void aBrowserThatDoesNotReadHoldsItsStreamBackAndCancelsItByLeaving() throws IOException {
        WatchResponse megabyte = event("x".repeat(1 << 20));
        AtomicInteger sent = new AtomicInteger();
        try (Socket _ = send(post(WATCH, "{}"))) {
            var stream = watch.join();
            await().during(Duration.ofMillis(500)).until(() -> {
                boolean ready = stream.isReady();
                if (ready) {
                    stream.onNext(megabyte);
                    assertThat(sent.incrementAndGet()).isLessThan(40);
                }
                return !ready;
            });
            assertThat(reply(post(GET_MAP, "{}"))).startsWith("HTTP/1.1 200");
        }
        await().until(cancelled::isDone);
    }

    @Test
    void pastTheLimitAConnectionIsClosedUntilAnotherEnds() throws IOException {
        List<Socket> held = new ArrayList<>();
        try {
            while (held.size() < PageServer.MAX_CONNECTIONS) {
                held.add(send(post(WATCH, "{}")));
            }
            assertThat(reply("")).isEmpty();

            held.removeLast().close();
            await().ignoreExceptions().until(() -> reply(get("/")).startsWith("HTTP/1.1 200"));
        } finally {
            for (Socket socket : held) {
                socket.close();
            }
        }
    }

    private Site site(Entrance entrance) {
        return new Site(channel, Site.Source.LIVE, entrance);
    }

    private static WatchResponse event(String detail) {
        return WatchResponse.newBuilder()
                .setGap(Gap.newBuilder().setDetail(detail))
                .build();
    }

    private static String get(String path) {
        return "GET " + path + " HTTP/1.1\r\nhost: localhost\r\n\r\n";
    }

    private static String post(String method, String body, String... headers) {
        List<String> head = new ArrayList<>(List.of(
                "POST /api/ebb.v1." + method + " HTTP/1.1",
                "host: localhost",
                "content-type: application/json",
                "content-length: " + body.getBytes(UTF_8).length));
        head.addAll(List.of(headers));
        return String.join("\r\n", head) + "\r\n\r\n" + body;
    }

    private Socket send(String request) throws IOException {
        Socket socket =
                new Socket(ANY_PORT.getAddress(), URI.create(page.url("")).getPort());
        // Under the server's own limit for a request, so that a test can't pass by waiting that out.
        socket.setSoTimeout(9_000);
        socket.getOutputStream().write(request.getBytes(UTF_8));
        return socket;
    }

    private String reply(String request) throws IOException {
        try (Socket socket = send(request)) {
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
