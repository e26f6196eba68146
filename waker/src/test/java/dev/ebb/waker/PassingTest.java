package dev.ebb.waker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import com.sun.net.httpserver.HttpServer;
import dev.ebb.v1.Edge;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.v1.WakerPlan;
import dev.ebb.waker.port.ConnectionBudget;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is held reaches the application byte for byte, and once. */
class PassingTest extends Rig {
    @ParameterizedTest
    @ValueSource(ints = {0, 5, 1024, 8 << 20})
    void aPostIsDeliveredOnceThoughItsSenderHasHalfClosed(int size) throws Exception {
        byte[] request = Bytes.concat(
                ("POST / HTTP/1.1\r\nContent-Length: " + size + "\r\n\r\n").getBytes(ISO_8859_1), noise(1, size));
        Socket client = call("");
        Future<?> sent = upload(client, request);
        awaitDemand();
        wake();

        Socket server = accept();
        assertThat(Arrays.mismatch(server.getInputStream().readAllBytes(), request))
                .isEqualTo(-1);
        sent.get();
        byte[] answer = noise(2, size + 1);
        Future<?> answered = upload(server, answer);
        assertThat(Arrays.mismatch(client.getInputStream().readAllBytes(), answer))
                .isEqualTo(-1);
        answered.get();
        awaitConnections(0);
        assertNothingElseArrived();
    }

    @Test
    void twoHundredPostsAtOnceAreEachAnsweredAndEachDeliveredOnceThoughTheBacklogIsShort() throws Exception {
        Queue<String> delivered = new ConcurrentLinkedQueue<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(HOST, 0), 2, "/", exchange -> {
            byte[] body = exchange.getRequestBody().readAllBytes();
            delivered.add(new String(body, ISO_8859_1));
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
        own(() -> server.stop(0));
        HttpClient client =
                HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
        own(client::shutdownNow);
        List<String> bodies = IntStream.range(0, 200)
                .mapToObj(i -> ("order " + i + ";").repeat(1 + i))
                .toList();
        var answers = bodies.stream()
                .map(body -> client.sendAsync(
                        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port))
                                .POST(HttpRequest.BodyPublishers.ofString(body))
                                .build(),
                        HttpResponse.BodyHandlers.ofString()))
                .toList();
        awaitConnections(200);
        wake(server.getAddress().getPort());

        assertThat(answers.stream().map(answer -> answer.join().body())).containsExactlyElementsOf(bodies);
        assertThat(delivered).containsExactlyInAnyOrderElementsOf(bodies);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GET /live HTTP/1.1\r\nAccept: text/html\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n",
                "PROXY TCP4 192.0.2.1 192.0.2.2 1 80\r\nGET /healthz HTTP/1.1\r\n\r\n",
                "GET key\r\n"
            })
    void aConversationGoesOnInBothDirections(String opening) throws IOException {
        Socket client = call(opening);
        awaitDemand();
        wake();

        Socket server = accept();
        expect(server, opening);
        for (int i = 0; i < 3; i++) {
            send(server, "\u0081\u0001" + i);
            expect(client, "\u0081\u0001" + i);
            send(client, "\u008a\u0000" + i);
            expect(server, "\u008a\u0000" + i);
        }
    }

    @Test
    void aGrpcCallIsAnswered() throws Exception {
        GetMapResponse map = GetMapResponse.newBuilder()
                .addEdges(Edge.newBuilder().setPort(80))
                .build();
        Server server = NettyServerBuilder.forAddress(new InetSocketAddress(HOST, 0))
                .addService(new MapServiceGrpc.MapServiceImplBase() {
                    @Override
                    public void getMap(GetMapRequest request, StreamObserver<GetMapResponse> response) {
                        response.onNext(map);
                        response.onCompleted();
                    }
                })
                .build()
                .start();
        own(server::shutdownNow);
        ManagedChannel channel = NettyChannelBuilder.forAddress(new InetSocketAddress(HOST, port))
                .usePlaintext()
                .build();
        own(channel::shutdownNow);

        var answer = MapServiceGrpc.newFutureStub(channel).getMap(GetMapRequest.getDefaultInstance());
        awaitDemand();
        wake(server.getPort());

        assertThat(answer.get()).isEqualTo(map);
    }

    @Test
    void tlsEndsAtTheApplication() throws Exception {
        var tls = Identity.CONTROLLER.tls().getSocketFactory();
        Socket client = tls.createSocket(call(""), Identity.NAME, port, true);
        Future<String> answer = meanwhile(() -> {
            send(client, HEALTH_CHECK);
            return rest(client);
        });
        awaitDemand();
        wake();

        try (Socket server = tls.createSocket(accept(), null, true)) {
            expect(server, HEALTH_CHECK);
            send(server, "secret");
        }
        assertThat(answer.get()).isEqualTo("secret");
    }

    @Test
    void aServerThatSpeaksFirstIsHeardByAHeldCallerAndByANewOne() throws IOException {
        start(Identity.AUTHORITY.pem(), ConnectionBudget.Limits.DEFAULT);
        Socket early = call("");
        awaitDemand();
        wake();
        send(accept(), "220 early\r\n");
        Socket late = call("");
        send(accept(), "220 late\r\n");

        expect(early, "220 early\r\n");
        expect(late, "220 late\r\n");
    }

    @Test
    void aCallerMayGoOnSendingAfterTheServerHasHalfClosed() throws IOException {
        wake();
        Socket client = call("one");
        Socket server = accept();
        server.shutdownOutput();
        assertThat(rest(client)).isEmpty();
        send(client, "two");
        client.close();

        assertThat(rest(server)).isEqualTo("onetwo");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 8000})
    void aHeldCallerThatResetIsNotDelivered(int unread) throws IOException {
        Socket client = call(POST + "x".repeat(unread));
        awaitConnections(1);
        reset(client);
        wake();

        awaitConnections(0);
        assertNothingElseArrived();
    }

    @Test
    void aHeldCallerThatResetGivesUpItsPlace() throws IOException {
        Socket client = call(POST + "x".repeat(8000));
        awaitConnections(1);
        reset(client);

        assertThat(awaitConnections(0).getDemandsCount()).isOne();
    }

    @Test
    void aBackendThatResetsAfterTheRequestResetsTheCallerAndNobodyGetsItAgain() throws IOException {
        wake(backend.getLocalPort(), backend.getLocalPort());
        Socket client = call(POST);
        Socket server = accept();
        expect(server, POST);
        send(server, "HTTP/1.1 413");
        reset(server);

        expect(client, "HTTP/1.1 413");
        assertReset(client);
        awaitConnections(0);
        assertNothingElseArrived();
    }

    @Test
    void aCallerThatHalfClosedAndThenResetIsLetGoThoughTheBackendIsSilent() throws IOException {
        wake();
        Socket client = call(POST);
        client.shutdownOutput();
        assertThat(rest(accept())).isEqualTo(POST);
        awaitConnections(1);
        reset(client);

        assertThat(awaitConnections(0).getConnections()).isZero();
    }

    @Test
    void aReaderThatStallsHoldsUpItsOwnSenderAndNobodyElse() throws Exception {
        start(Identity.AUTHORITY.pem(), new ConnectionBudget.Limits(10, 1, 1, SPEAK_MILLIS));
        wake();
        byte[] bytes = noise(3, 16 << 20);
        Future<?> stalled = upload(call(""), bytes);
        Socket slow = accept();
        Future<?> other = upload(call(""), noise(4, 1 << 20));

        assertThat(Arrays.mismatch(accept().getInputStream().readAllBytes(), noise(4, 1 << 20)))
                .isEqualTo(-1);
        other.get();
        assertThat(stalled).isNotDone();
        assertThat(Arrays.mismatch(slow.getInputStream().readAllBytes(), bytes)).isEqualTo(-1);
    }

    @Test
    void callersAreSpreadOverTheBackends() throws IOException {
        ServerSocket second = listener();
        for (int i = 0; i < 6; i++) {
            call(POST);
        }
        awaitConnections(6);
        wake(backend.getLocalPort(), second.getLocalPort());

        for (int i = 0; i < 3; i++) {
            expect(accept(), POST);
            expect(accept(second), POST);
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void backendsThatRefuseOrNeverAnswerArePassedOver() throws IOException {
        Socket refusing = own(new Socket());
        refusing.bind(new InetSocketAddress(HOST, 0));
        wake(refusing.getLocalPort(), deafPort(), backend.getLocalPort());
        List<String> arrived = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            call("call " + i).shutdownOutput();
        }
        for (int i = 0; i < 3; i++) {
            arrived.add(rest(accept()));
        }

        assertThat(arrived).containsExactlyInAnyOrder("call 0", "call 1", "call 2");
    }

    /** Linux drops a SYN to a listener whose backlog is full. */
    private int deafPort() throws IOException {
        ServerSocket deaf = own(new ServerSocket(0, 1, HOST));
        try {
            while (true) {
                own(new Socket()).connect(deaf.getLocalSocketAddress(), 200);
            }
        } catch (SocketTimeoutException _) {
            return deaf.getLocalPort();
        }
    }

    @Test
    void aCallerIsHeldUntilItsOnlyBackendListens() throws IOException {
        int late = freePort();
        Socket reserved = own(new Socket());
        reserved.bind(new InetSocketAddress(HOST, late));
        wake(late);
        call(POST);
        // The page shows that every backend has been tried.
        assertThat(rest(call(NAVIGATION))).contains("Waking shop");
        reserved.close();

        expect(accept(own(new ServerSocket(late, 1, HOST))), POST);
    }

    @Test
    void whatIsCarriedOutlivesItsRouteAndTheLink() throws IOException {
        wake();
        Socket client = call("one");
        Socket server = accept();
        expect(server, "one");
        shop.setPhase(WakerPlan.Phase.ASLEEP);
        enforce();

        assertThat(controller.enforce().getConnections()).isOne();
        assertThatThrownBy(() -> call("")).isInstanceOf(ConnectException.class);
        controller.close();
        send(client, "two");
        expect(server, "two");
        send(server, "three");
        expect(client, "three");
    }
}
