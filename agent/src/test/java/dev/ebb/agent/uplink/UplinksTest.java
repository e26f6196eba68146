package dev.ebb.agent.uplink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ebb.agent.Agent;
import dev.ebb.agent.flow.Flow;
import dev.ebb.agent.flow.Sighting;
import dev.ebb.agent.uplink.DeliveryStats.Miss;
import dev.ebb.common.Address;
import dev.ebb.common.Counts;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.IngestServiceGrpc;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.ReportRequest;
import dev.ebb.v1.ReportResponse;
import dev.ebb.wire.Dialer;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Over a real socket, to a controller that answers each request as the test says. */
class UplinksTest {
    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
    private final BlockingQueue<StreamObserver<ReportResponse>> owed = new LinkedBlockingQueue<>();
    private final Agent agent = new Agent("node1", Inventory.fixed(), now::get, 100);
    private Server controller;
    private Uplinks uplinks;

    @BeforeEach
    void connect() throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        controller = serve(new InetSocketAddress(loopback, 0));
        uplinks = new Uplinks(
                agent,
                List.of(InetSocketAddress.createUnresolved(loopback.getHostAddress(), controller.getPort())),
                Dialer.PLAINTEXT,
                now::get);
        until(stats -> {
            uplinks.step();
            return stats.sent() == 1;
        });
        assertThat(uplinks.deliveries().hasConnected()).isFalse();
        answer(); // the hello, which the first heartbeat follows
        until(stats -> stats.connected() == 1 && stats.sent() == 2);
    }

    private Server serve(InetSocketAddress address) throws IOException {
        var service = new IngestServiceGrpc.IngestServiceImplBase() {
            @Override
            public StreamObserver<ReportRequest> report(StreamObserver<ReportResponse> responses) {
                return new StreamObserver<>() {
                    @Override
                    public void onNext(ReportRequest request) {
                        owed.add(responses);
                    }

                    @Override
                    public void onError(Throwable error) {}

                    @Override
                    public void onCompleted() {}
                };
            }
        };
        return NettyServerBuilder.forAddress(address)
                .addService(service)
                .build()
                .start();
    }

    @AfterEach
    void stop() {
        uplinks.close();
        controller.shutdownNow();
    }

    private void answer() throws InterruptedException {
        owed.take().onNext(ReportResponse.getDefaultInstance());
    }

    private void pass(int millis) {
        now.updateAndGet(before -> before.plusMillis(millis));
    }

    private DeliveryStats.Stats until(Predicate<DeliveryStats.Stats> condition) {
        return await().pollInSameThread()
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(60))
                .until(uplinks.deliveries()::stats, condition);
    }

    @Test
    void eachReportIsTimedUntilItsOwnAnswer() throws Exception {
        pass(900);
        uplinks.step();
        pass(200);
        answer();
        answer();

        DeliveryStats.Stats stats = until(each -> each.waited().equals(Duration.ofMillis(1_100 + 200)));
        assertThat(stats.answered()).containsExactly(1L, 0L, 0L, 1L, 0L, 1L, 0L);
        assertThat(stats.sent()).isEqualTo(3);
        assertThat(stats.missed().values()).containsOnly(0L);
    }

    @ParameterizedTest
    @CsvSource({"PERMISSION_DENIED, REJECTED", "INVALID_ARGUMENT, REJECTED", "UNAVAILABLE, FAILED"})
    void theReportsOnAStreamThatEndsAreMissesAndTheNextStreamIsAReconnect(Status.Code code, Miss miss)
            throws Exception {
        owed.take().onError(code.toStatus().asException());
        DeliveryStats.Stats broken = until(stats -> stats.connected() == 0);
        assertThat(broken.missed()).containsEntry(miss, 1L);
        assertThat(List.of(broken.disconnected(), (int) broken.reconnects())).containsExactly(1, 0);
        assertThat(uplinks.deliveries().hasConnected()).isTrue();

        uplinks.step();
        answer();
        assertThat(until(stats -> stats.connected() == 1).reconnects()).isEqualTo(1);
    }

    @Test
    void aTokenThatExpiresIsNoWarningUnlessTheNextIsRefusedToo() throws Exception {
        PrintStream err = System.err;
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            for (String token : List.of("the expired token", "the next token")) {
                owed.take()
                        .onError(Status.UNAUTHENTICATED.withDescription(token).asException());
                long missed = token.contains("next") ? 2 : 1;
                until(stats -> stats.missed().get(Miss.REJECTED) == missed);
                uplinks.step();
            }
        } finally {
            System.setErr(err);
        }
        assertThat(log.toString(UTF_8)).contains("the next token").doesNotContain("the expired token");
    }

    @Test
    void theLastReportWaitsForAControllerThatIsRestarting() throws Exception {
        owed.take().onError(Status.UNAVAILABLE.asException());
        until(stats -> stats.connected() == 0);
        Flow flow = Flow.between(Address.v4(1), Address.v4(2), 80, Protocol.TCP, false, null);
        agent.accept(new Sighting(flow, Counts.ZERO.withFailed(1), now.get(), now.get()));

        var drained =
                CompletableFuture.runAsync(() -> uplinks.drain(Duration.ofSeconds(10)), Thread::startVirtualThread);
        answer();
        until(stats -> stats.sent() > 6);
        assertThat(drained).isNotDone();
        owed.take()
                .onNext(ReportResponse.newBuilder()
                        .setStoredRevision(agent.revision())
                        .build());
        assertThat(drained).succeedsWithin(Duration.ofSeconds(60));
    }

    @Test
    void theReportsThatASilentControllerHoldsTimeOut() {
        uplinks.step();
        pass(16_000);
        uplinks.step();

        assertThat(uplinks.deliveries().stats().missed())
                .isEqualTo(Map.of(Miss.TIMED_OUT, 2L, Miss.FAILED, 0L, Miss.REJECTED, 0L));
    }
}
