package dev.ebb.controller;

import static dev.ebb.controller.World.served;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.google.protobuf.Duration;
import dev.ebb.common.IgnoreRule;
import dev.ebb.controller.World.FakeAgent;
import dev.ebb.controller.request.RequestRefused;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.Hello;
import dev.ebb.v1.Peer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class RefusalTest {
    private final World world = new World();
    private final Pod api = world.pod("api-1", "node1", "10.0.1.2");
    private final FakeAgent agent = world.agent("node1");

    private static void assertRefused(RequestRefused.Reason reason, String message, ThrowingCallable call) {
        assertThatThrownBy(call)
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        RequestRefused.class,
                        refusal -> assertThat(refusal.reason()).isEqualTo(reason));
    }

    private static Arguments fault(String message, Consumer<EdgeReport.Builder> fault) {
        return arguments(message, fault);
    }

    static Stream<Arguments> faults() {
        return Stream.of(
                fault("this stream has not given its name", edge -> edge.setSameName(true)),
                fault("no side", EdgeReport.Builder::clearSide),
                fault("no known protocol", edge -> edge.setProtocolValue(9)),
                fault("port", edge -> edge.setPort(70_000)),
                fault("beyond belief", edge -> edge.setOpen(-1)),
                fault("age", edge -> edge.setLastSeenAge(Duration.newBuilder().setSeconds(-1))),
                fault("age", edge -> edge.setFirstSeenAge(Duration.newBuilder().setSeconds(Long.MAX_VALUE))),
                fault(
                        "first seen after",
                        edge -> edge.setLastSeenAge(Duration.newBuilder().setSeconds(1))),
                fault("example.test", edge -> edge.getClientBuilder().setAddress("example.test")),
                fault("a kind and a name", edge -> edge.getClientBuilder().setPeer(Peer.getDefaultInstance())),
                fault("longer than", edge -> edge.getServerBuilder().setPod("x".repeat(2000))));
    }

    @ParameterizedTest
    @MethodSource("faults")
    void aMalformedReportIsRefusedWhole(String message, Consumer<EdgeReport.Builder> fault) {
        EdgeReport.Builder bad = served(2, "192.0.2.2", api, 80, 1);
        fault.accept(bad);
        assertRefused(
                RequestRefused.Reason.MALFORMED, message, () -> agent.report(served(1, "192.0.2.2", api, 81, 1), bad));
        assertThat(world.edges()).isEmpty();
    }

    @Test
    void aSecondAgentWaitsForTheFirstWhichCanThenNeverReturn() {
        assertRefused(RequestRefused.Reason.NODE_TAKEN, "node1", () -> world.agent("node1"));
        world.agents.clear();
        world.pass(6);
        world.agent("node1");
        assertRefused(RequestRefused.Reason.STREAM_REPLACED, "node1", agent::report);
        assertRefused(RequestRefused.Reason.RUN_ENDED, "node1", agent::connect);
    }

    @Test
    void aNodesNameCannotBreakALogLine() {
        assertRefused(
                RequestRefused.Reason.MALFORMED,
                "printable",
                () -> world.controller.ingest(
                        Hello.newBuilder().setNode("a\nb").setRun("r").build()));
    }

    @Test
    void anEmptyWindowIsRefused() {
        var request = GetIdlenessRequest.newBuilder()
                .setIdleAfter(Duration.getDefaultInstance())
                .build();
        assertRefused(
                RequestRefused.Reason.MALFORMED,
                "idle_after",
                () -> world.controller.mapQueries().getIdleness(request));
    }

    @Test
    void nothingIsTakenOrAnsweredBeforeTheClusterIsListed() {
        Controller early = new Controller(Inventory.live(), world, Controller.Settings.DEFAULT);
        assertRefused(RequestRefused.Reason.NOT_READY, "listed", () -> early.ingest(agent.hello));
        assertRefused(
                RequestRefused.Reason.NOT_READY,
                "listed",
                () -> early.mapQueries().getMap(GetMapRequest.getDefaultInstance()));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "form=shop/web | must start with from=",
                "from=web | neither NAMESPACE/WORKLOAD",
                "from=10.0.0.0/33 | neither NAMESPACE/WORKLOAD",
                "port=0 | not a port",
                "port=80,port=81 | twice",
                "port=80, | must start with",
            })
    void aBadIgnoreRuleNamesItsFault(String rule, String message) {
        assertThatThrownBy(() -> IgnoreRule.parse(rule))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message);
    }
}
