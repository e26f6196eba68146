package dev.ebb.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ebb.common.Peers;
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
import java.util.concurrent.CopyOnWriteArrayList;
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
    private static final String RULE = "{\"namespace\": \"shop\", \"name\": \"web\"}";
    private static final String WATCH = "MapService/Watch";

    private final CompletableFuture<ServerCallStreamObserver<WatchResponse>> watch = new CompletableFuture<>();
    private final CompletableFuture<Void> cancelled = new CompletableFuture<>();
    private final AtomicInteger calls = new AtomicInteger();
    private final Noted controls = new Noted();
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

    /** Notes each call. A wake waits to be refused. */
    private static final class Noted implements Controls {
        final List<String> done = new CopyOnWriteArrayList<>();
        final CompletableFuture<String> refusal = new CompletableFuture<>();

        @Override
        public void sleep(String namespace, String rule) {
            done.add("sleep " + namespace + "/" + rule);
        }

        @Override
        public void wake(String namespace, String rule) {
            done.add("wake " + namespace + "/" + rule);
            throw new Failure(refusal.join());
        }

        @Override
        public void keepAwake(String namespace, String rule, Duration time) {
            done.add("keep " + namespace + "/" + rule + " " + time);
        }

        @Override
        public void endKeepAwake(String namespace, String rule) {
            done.add("end " + namespace + "/" + rule);
        }

        @Override
        public void enforce(String namespace, String rule) {
            done.add("enforce " + namespace + "/" + rule);
        }

        @Override
        public void setIdleAfter(String namespace, String rule, Duration idleAfter) {
            done.add("idle " + namespace + "/" + rule + " " + idleAfter);
        }

        @Override
        public void create(
                String namespace, String rule, List<Peer> workloads, Duration idleAfter, boolean ignoresClockwork) {
            done.add("create " + namespace + "/" + rule + " "
                    + workloads.stream().map(Peers::text).toList() + " " + idleAfter);
        }
    }

    @BeforeEach
    void start() throws IOException {
        api = NettyServerBuilder.forAddress(ANY_PORT)
                .addService(new Script())
                .build()
                .start();
        channel = Dialer.PLAINTEXT.dial(new InetSocketAddress(ANY_PORT.getAddress(), api.getPort()));
        page = new PageServer(ANY_PORT, site(new PageAccess.Open()));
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
        page = new PageServer(ANY_PORT, site(PageAccess.Link.random()));
        String key = URI.create(page.url("")).getFragment().replace("key=", "");

        assertThat(reply(post(GET_MAP, "{}"))).startsWith("HTTP/1.1 401");
        assertThat(reply(post(
                        GET_MAP,
                        "{}",
                        "authorization: Bearer " + PageAccess.Link.random().key())))
                .startsWith("HTTP/1.1 401");
        assertThat(calls).hasValue(0);
        assertThat(reply(post(GET_MAP, "{}", "authorization: Bearer " + key))).startsWith("HTTP/1.1 200");
    }

    @Test
    void aSiteHasNoControlsUnlessItIsGivenThemBehindALink() throws IOException {
        assertThat(reply(order("sleep", RULE, ""))).startsWith("HTTP/1.1 404");
        assertThat(reply(get("/about.json"))).contains("\"hasControls\":false");
        assertThatThrownBy(() -> new Site(channel, Site.Source.LIVE, new PageAccess.Open(), controls))
                .hasMessageContaining("link");
    }

    @Test
    void onlyAPostFromThePageWithItsKeyReachesTheControls() throws IOException {
        String key = serveControls();
        String sleep = order("sleep", RULE, key);

        assertThat(reply(order("sleep", RULE, PageAccess.Link.random().key()))).startsWith("HTTP/1.1 401");
        assertThat(reply(order("sleep", RULE, ""))).startsWith("HTTP/1.1 401");
        assertThat(reply(sleep.replace("http://localhost", "http://ebb.example")))
                .startsWith("HTTP/1.1 403");
        assertThat(reply(sleep.replace("localhost", "ebb.example"))).startsWith("HTTP/1.1 403");
        assertThat(reply(sleep.replace("POST", "GET"))).startsWith("HTTP/1.1 405");
        assertThat(reply(sleep.replace("application/json", "text/plain"))).startsWith("HTTP/1.1 415");
        assertThat(reply(order("delete", RULE, key))).startsWith("HTTP/1.1 404");
        assertThat(reply(order("sleep", "[".repeat(10_000), key))).startsWith("HTTP/1.1 400");
        assertThat(reply(order("sleep", "{\"name\": 1}", key)))
                .startsWith("HTTP/1.1 400")
                .contains("must be a string");
        assertThat(reply(order("keep-awake", RULE.replace("}", ", \"for\": \"soon\"}"), key)))
                .contains("is not a duration");
        assertThat(controls.done).isEmpty();

        assertThat(reply(sleep)).startsWith("HTTP/1.1 200");
        assertThat(controls.done).containsExactly("sleep shop/web");
    }

    @Test
    void aRuleIsMadeOfNamesInItsOwnNamespaceAndNothingElse() throws IOException {
        String body = """
                {"namespace": "shop", "name": "web", "idleAfter": "1800s", "kind": "Secret", "mode": "Enforce",
                 "workloads": [{"group": "apps", "kind": "Deployment", "namespace": "other", "name": "api"}]}""";

        assertThat(reply(order("create", body, serveControls()))).startsWith("HTTP/1.1 200");
        assertThat(controls.done).containsExactly("create shop/web [shop/api] PT30M");
    }

    @Test
    void aRuleIsEnforcedAndItsIdleTimeChanged() throws IOException {
        String key = serveControls();

        assertThat(reply(order("enforce", RULE, key))).startsWith("HTTP/1.1 200");
        assertThat(reply(order("set-idle-after", RULE.replace("}", ", \"idleAfter\": \"2h\"}"), key)))
                .startsWith("HTTP/1.1 200");
        assertThat(reply(order("set-idle-after", RULE, key))).contains("idleAfter", "must be a string");
        assertThat(controls.done).containsExactly("enforce shop/web", "idle shop/web PT2H");
    }

    @Test
    void slowChangesHoldUpNoReadingAreLimitedAndEndWithTheirRefusal() throws IOException {
        String key = serveControls();
        List<Socket> waiting = new ArrayList<>();
        while (waiting.size() < ControlRequests.MAX_AT_ONCE) {
            waiting.add(send(order("wake", RULE, key)));
        }
        await().until(() -> controls.done.size() == ControlRequests.MAX_AT_ONCE);

        assertThat(reply(order("sleep", RULE, key))).startsWith("HTTP/1.1 429");
        assertThat(reply(post(GET_MAP, "{}", "authorization: Bearer " + key))).startsWith("HTTP/1.1 200");

        controls.refusal.complete("you may not");
        for (Socket socket : waiting) {
            try (socket) {
                assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                        .startsWith("HTTP/1.1 409")
                        .contains("you may not");
            }
        }
        assertThat(reply(order("sleep", RULE, key))).startsWith("HTTP/1.1 200");
    }

    /** Returns the key. */
    private String serveControls() {
        PageAccess.Link link = PageAccess.Link.random();
        page.close();
        page = new PageServer(ANY_PORT, new Site(channel, Site.Source.LIVE, link, controls));
        return link.key();
    }

    private static String order(String verb, String body, String key) {
        return post(verb, body, "origin: http://localhost", "authorization: Bearer " + key)
                .replace("/api/ebb.v1.", "/api/controls/");
    }

    @Test
    void withoutTlsItWillNotListenBeyondLoopback() {
        assertThatThrownBy(() -> new PageServer(new InetSocketAddress("192.0.2.1", 0), site(new PageAccess.Open())))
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

    private Site site(PageAccess entrance) {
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
