package dev.ebb.controller.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.controller.Controller;
import dev.ebb.controller.Store;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.Gap;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.Hello;
import dev.ebb.v1.IngestServiceGrpc;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.ReportRequest;
import dev.ebb.v1.ReportResponse;
import dev.ebb.v1.WatchRequest;
import dev.ebb.v1.WatchResponse;
import dev.ebb.wire.Dialer;
import dev.ebb.wire.SteadyClock;
import io.grpc.ManagedChannel;
import io.grpc.StatusException;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.BlockingClientCall;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Over real sockets. */
class ControllerServerTest {
    private static final int EDGES = 5_000;

    private ControllerServer server;
    private ManagedChannel channel;
    private ManagedChannel narrow;
    private BlockingClientCall<ReportRequest, ReportResponse> agent;

    @BeforeEach
    void start(@TempDir Path directory) throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        Store store = Store.open(directory, Inventory.fixed(), new SteadyClock(), Controller.Settings.DEFAULT);
        server = new ControllerServer(store, new InetSocketAddress(loopback, 0), Access.LOOPBACK);
        InetSocketAddress address = new InetSocketAddress(loopback, server.port());
        channel = Dialer.PLAINTEXT.dial(address);
        narrow = NettyChannelBuilder.forAddress(address)
                .usePlaintext()
                .flowControlWindow(65_536)
                .build();
        agent = IngestServiceGrpc.newBlockingV2Stub(channel).report();
        send(ReportRequest.newBuilder()
                .setHello(Hello.newBuilder().setNode("node1").setRun("run")));
    }

    @AfterEach
    void stop() {
        channel.shutdownNow();
        narrow.shutdownNow();
        server.close();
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
    void aMalformedReportEndsTheStreamWithItsCause() {
        assertThatThrownBy(() -> send(edges(1, -1))).hasMessage("INVALID_ARGUMENT: edge 1: a count is beyond belief");
    }

    @Test
    void anOversizedReportResetsItsStreamAlone() {
        ReportRequest.Builder report = edges(1, 1);
        report.getEdgesBuilder(0).getClientBuilder().setPod("x".repeat(5 << 20));
        assertThatThrownBy(() -> send(report)).hasMessageStartingWith("CANCELLED");
        assertThat(MapServiceGrpc.newBlockingStub(channel)
                        .getMap(GetMapRequest.getDefaultInstance())
                        .getEdgesList())
                .isEmpty();
    }
}
