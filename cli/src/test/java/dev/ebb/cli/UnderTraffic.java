package dev.ebb.cli;

import static dev.ebb.cli.Run.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Times;
import dev.ebb.testbed.Actor;
import dev.ebb.v1.Edge;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Idleness;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Web calls api all through a fault, while an onlooker holds every verdict on api against the calls that were made. */
abstract class UnderTraffic extends OnOneNode {
    /** A verdict's window ends at most this long ago. */
    private static final Duration LAG = Duration.ofSeconds(5);

    /** Between the kernel seeing a call and the test noting it, on a busy machine. */
    static final Duration NOTING = Duration.ofSeconds(1);

    /** The tag of the tests that CI has no time for. {@code scripts/faults} runs them. */
    static final String SLOW = "slow";

    Traffic calls;

    private Traffic onlooker;

    @BeforeEach
    void serve() {
        api.actor().listen(80).serve(EXCHANGE);
        environment = Map.of("JAVA_OPTS", "-XX:+UseSerialGC -XX:TieredStopAtLevel=1"); // many start at once
    }

    /** Starts the calls, and waits until the controller knows of them. */
    void startCalling() {
        Actor client = web.actor();
        calls = new Traffic(() -> client.call(api.ipv4(80), EXCHANGE, 1));
        onlooker = new Traffic(this::checkVerdict);
        awaitCounted();
    }

    private void checkVerdict() {
        LockSupport.parkNanos(600_000_000);
        Instant asked = Instant.now();
        try {
            Idleness verdict = idleness("api");
            if (verdict.getState() == Idleness.State.IDLE) {
                Instant since = Times.instant(verdict.getUnusedSince());
                assertThat(calls.rounds.subSet(since.plus(NOTING), Times.later(since.plus(WINDOW), asked.minus(LAG))))
                        .as("calls to a workload that is %s", verdict)
                        .isEmpty();
            }
        } catch (StatusRuntimeException _) {
            // A controller that gives no answer gives no false one.
        }
    }

    /** Waits until the map has a call that is made from now on. */
    void awaitCounted() {
        Instant now = Instant.now();
        until(() -> assertThat(Times.instant(webToApi().getLastSeen())).isAfter(now));
    }

    Edge webToApi() {
        GetMapRequest.Builder request = GetMapRequest.newBuilder();
        request.getFilterBuilder().setWorkload("web");
        return ask(controller -> controller.getMap(request.build())).getEdgesList().stream()
                .filter(edge -> edge.getPort() == 80)
                .findFirst()
                .orElse(Edge.getDefaultInstance());
    }

    /** Stops the calls, and returns the map once it has each of them exactly once. */
    GetMapResponse awaitExact() {
        long made = calls.stop();
        until(() -> assertThat(webToApi())
                .extracting(Edge::getConnections, Edge::getOpen, Edge::getBytesToServer, Edge::getBytesToClient)
                .containsExactly(made, 0L, 10 * made, 20 * made));
        return map();
    }

    @AfterEach
    void nothingWasFalselyIdle() {
        if (onlooker != null) {
            calls.stop();
            assertThat(onlooker.stop()).isPositive();
        }
    }
}
