package dev.ebb.cli;

import static dev.ebb.cli.Run.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Times;
import dev.ebb.harness.NeedsKernel;
import dev.ebb.testbed.Exchange;
import dev.ebb.testbed.Host;
import dev.ebb.testbed.Testbed;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.v1.MapServiceGrpc.MapServiceBlockingStub;
import dev.ebb.wire.Dialer;
import io.grpc.ManagedChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** The real probe, agent and controller, each of the two a process of its own. The controller has no names of its own. */
@NeedsKernel
abstract class OnOneNode {
    static final Exchange EXCHANGE = Exchange.clientCloses(10, 20);
    static final Duration WINDOW = Duration.ofSeconds(4);

    final Testbed testbed = Testbed.create();
    final Pods pods = new Pods(testbed);
    final Host web = pods.add("web");
    final Host api = pods.add("api");

    /** A command through which later runs are started, and what they get in their environment. */
    List<String> before = List.of();

    Map<String, String> environment = Map.of();
    volatile int port;

    @TempDir
    Path directory;

    private final List<Run> runs = new ArrayList<>();

    @AfterEach
    void cleanUp() {
        runs.forEach(Run::close);
        testbed.close();
    }

    Run start(Object... arguments) {
        runs.add(new Run(before, environment, arguments));
        return runs.getLast();
    }

    Path data() {
        return directory.resolve("data");
    }

    Run controller() {
        Run controller = start("controller", "--listen", "127.0.0.1:" + port, "--data", data());
        port = controller.port();
        return controller;
    }

    Run agent(Object... more) throws IOException {
        Stream<Object> usual = Stream.of(
                "agent",
                "--cgroup",
                testbed.cgroup(),
                "--cluster",
                pods.file(directory),
                "--controller",
                "127.0.0.1:" + port);
        return start(Stream.concat(usual, Stream.of(more)).toArray()).observing();
    }

    /** Where the test reaches the controller. */
    InetSocketAddress address() {
        return new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), port);
    }

    <T> T ask(Function<MapServiceBlockingStub, T> question) {
        ManagedChannel channel = Dialer.PLAINTEXT.dial(address());
        try {
            return question.apply(MapServiceGrpc.newBlockingStub(channel).withDeadlineAfter(1, TimeUnit.MINUTES));
        } finally {
            channel.shutdownNow();
        }
    }

    GetMapResponse map() {
        return ask(controller -> controller.getMap(GetMapRequest.getDefaultInstance()));
    }

    Idleness idleness(String workload) {
        GetIdlenessRequest request = GetIdlenessRequest.newBuilder()
                .setIdleAfter(Times.proto(WINDOW))
                .build();
        return ask(controller -> controller.getIdleness(request)).getWorkloadsList().stream()
                .filter(each -> each.getName().equals(workload))
                .findFirst()
                .orElse(Idleness.getDefaultInstance());
    }

    void awaitState(String workload, Idleness.State state) {
        until(() -> assertThat(idleness(workload))
                .extracting(Idleness::getName, Idleness::getState)
                .containsExactly(workload, state));
    }
}
