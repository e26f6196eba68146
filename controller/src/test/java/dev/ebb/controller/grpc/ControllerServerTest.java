package dev.ebb.controller.grpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ebb.common.SteadyClock;
import dev.ebb.controller.Controller;
import dev.ebb.controller.auth.AccessPolicy;
import dev.ebb.controller.store.Store;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.Gap;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Hello;
import dev.ebb.v1.IngestServiceGrpc;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.ReportRequest;
import dev.ebb.v1.ReportResponse;
import dev.ebb.v1.WatchRequest;
import dev.ebb.v1.WatchResponse;
import dev.ebb.wire.Dialer;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.BlockingClientCall;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Over real sockets. */
class ControllerServerTest {
    private static final int EDGES = 5_000;

    private volatile boolean overloaded;
    private Path data;
    private ControllerServer server;
    private ManagedChannel channel;
    private ManagedChannel narrow;
    private BlockingClientCall<ReportRequest, ReportResponse> agent;

    @BeforeEach
    void start(@TempDir Path directory) throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        data = directory;
        server = new ControllerServer(
                store(), new InetSocketAddress(loopback, 0), AccessPolicy.LOOPBACK, () -> overloaded);
        InetSocketAddress address = new InetSocketAddress(loopback, server.port());
        channel = Dialer.PLAINTEXT.dial(address);
        narrow = NettyChannelBuilder.forAddress(address)
                .usePlaintext()
                .flowControlWindow(65_536)
                .build();
        connect("node1");
    }

    private void connect(String node) throws InterruptedException, StatusException {
        agent = IngestServiceGrpc.newBlockingV2Stub(channel).report();
        send(ReportRequest.newBuilder()
                .setHello(Hello.newBuilder().setNode(node).setRun("run")));
    }

    @AfterEach
    void stop() {
        channel.shutdownNow();
        narrow.shutdownNow();
        if (server != null) {
            server.close();
        }
    }

    private Store store() {
        return Store.open(
                data,
                Inventory.fixed(),
                new SteadyClock(),
                new Controller.Settings(Duration.ofDays(1), List.of(), 60_000));
    }

    private GetMapResponse map() {
        return MapServiceGrpc.newBlockingStub(channel).getMap(GetMapRequest.getDefaultInstance());
    }

    private void send(ReportRequest.Builder report) throws InterruptedException, StatusException {
        agent.write(report.build());
        agent.read();
    }

    private static ReportRequest.Builder edges(int count, long connections) {
        ReportRequest.Builder report = ReportRequest.newBuilder();
        for (int id = 1; id <= count; id++) {
            report.addEdgesBuilder()
                    .setId(id)
                    .setSide(EdgeReport.Side.SERVER)
                    .setClient(EdgeReport.End.newBuilder().setAddress("192.0.2.1"))
                    .setServer(EdgeReport.End.newBuilder().setAddress("192.0.2.2"))
                    .setPort(id)
                    .setProtocol(Protocol.TCP)
                    .setConnections(connections)
                    .setFirstSeenAge(com.google.protobuf.Duration.getDefaultInstance())
                    .setLastSeenAge(com.google.protobuf.Duration.getDefaultInstance());
        }
        return report;
    }

    private static Stream<WatchResponse> watch(ManagedChannel channel) {
        Iterator<WatchResponse> events =
                MapServiceGrpc.newBlockingStub(channel).watch(WatchRequest.getDefaultInstance());
        assertThat(events.next().getSnapshot().getLast()).isTrue();
        return Stream.generate(events::next);
    }

    @Test
    void aConsumerThatStopsReadingDelaysNobodyAndLaterGetsAGap() throws Exception {
        Stream<WatchResponse> stalled = watch(narrow);
        Iterator<WatchResponse> reading = watch(channel).iterator();
        for (int round = 1; round <= 6; round++) {
            send(edges(EDGES, round));
            for (int i = 0; i < EDGES; i++) {
                WatchResponse event = reading.next();
                assertThat((round == 1 ? event.getEdgeNew() : event.getEdgeUpdated()).getConnections())
                        .isEqualTo(round);
            }
        }
        assertThat(stalled.limit(2 * EDGES).filter(WatchResponse::hasGap).findFirst())
                .hasValueSatisfying(
                        event -> assertThat(event.getGap().getKind()).isEqualTo(Gap.Kind.SLOW_CONSUMER));
    }

    @Test
    void aLargeMapIsRefusedWhileAnotherIsUnreadAndNoLonger() throws Exception {
        send(edges(12_000, 1));
        var unread = narrow.newCall(MapServiceGrpc.getGetMapMethod(), CallOptions.DEFAULT);
        CompletableFuture<Metadata> begun = new CompletableFuture<>();
        unread.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onHeaders(Metadata headers) {
                        begun.complete(headers);
                    }
                },
                new Metadata());
        unread.sendMessage(GetMapRequest.getDefaultInstance());
        unread.halfClose();
        begun.get(30, TimeUnit.SECONDS);
        assertThatThrownBy(this::map)
                .hasMessageStartingWith("RESOURCE_EXHAUSTED")
                .hasMessageContaining("12000 edges");
        unread.cancel("the test is done with it", null);
        await().ignoreExceptions().until(() -> map().getEdgesCount() == 12_000);
    }

    @Test
    void aMalformedReportEndsTheStreamWithItsCause() {
        assertThatThrownBy(() -> send(edges(1, -1))).hasMessage("INVALID_ARGUMENT: edge 1: a count is beyond belief");
    }

    @Test
    void anOversizedReportResetsItsStreamAlone() {
        ReportRequest.Builder report = edges(1, 1);
        report.getEdgesBuilder(0).getClientBuilder().setPod("x".repeat(5 << 20));
        assertThatThrownBy(() -> send(report)).hasMessageStartingWith("CANCELLED");
        assertThat(map().getEdgesList()).isEmpty();
    }

    @Test
    void sheddingTurnsNewConsumersAwayButNoAgentAndNoWatchThatIsOpen() throws Exception {
        Iterator<WatchResponse> open = watch(channel).iterator();
        overloaded = true;
        await().until(server::isShedding);

        assertThatThrownBy(this::map)
                .hasMessageStartingWith("RESOURCE_EXHAUSTED")
                .hasMessageContaining("--cpu-threshold");
        assertThatThrownBy(() -> watch(channel)).hasMessageStartingWith("RESOURCE_EXHAUSTED");
        assertThat(server.turnedAway()).isEqualTo(2);
        assertThat(HealthGrpc.newBlockingStub(channel)
                        .check(HealthCheckRequest.getDefaultInstance())
                        .getStatus())
                .isEqualTo(ServingStatus.SERVING);
        connect("node2");
        send(edges(1, 7));
        assertThat(open.next().getEdgeNew().getConnections()).isEqualTo(7);

        overloaded = false;
        await().until(() -> !server.isShedding());
        assertThat(map().getEdges(0).getConnections()).isEqualTo(7);
    }

    @Test
    void closingEndsStreamsWithItsCauseFinishesAnAnswerUnderWayAndStoresAll() throws Exception {
        Iterator<WatchResponse> open = watch(channel).iterator();
        send(edges(EDGES, 3));
        // Far more than the channel's window, so the server can't be rid of it until it is asked for.
        var answer = narrow.newCall(MapServiceGrpc.getGetMapMethod(), CallOptions.DEFAULT);
        var started = new CompletableFuture<Metadata>();
        var delivered = new CompletableFuture<GetMapResponse>();
        answer.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onHeaders(Metadata headers) {
                        started.complete(headers);
                    }

                    @Override
                    public void onMessage(GetMapResponse map) {
                        delivered.complete(map);
                    }

                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        delivered.completeExceptionally(status.asException());
                    }
                },
                new Metadata());
        answer.sendMessage(GetMapRequest.getDefaultInstance());
        answer.halfClose();
        started.join();

        var closed = CompletableFuture.runAsync(server::close, Thread::startVirtualThread);
        server = null;
        assertThatThrownBy(agent::read).hasMessage("UNAVAILABLE: it is shutting down");
        answer.request(1);
        assertThat(delivered.join().getEdgesCount()).isEqualTo(EDGES);
        assertThatThrownBy(() -> open.forEachRemaining(_ -> {})).hasMessage("UNAVAILABLE: it is shutting down");
        closed.join();
        try (Store store = store()) {
            assertThat(store.controller()
                            .mapQueries()
                            .getMap(GetMapRequest.getDefaultInstance())
                            .getEdgesCount())
                    .isEqualTo(EDGES);
        }
    }
}
