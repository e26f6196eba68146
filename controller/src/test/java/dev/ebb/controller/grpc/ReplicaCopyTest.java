package dev.ebb.controller.grpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.ebb.common.RequestAndLimit;
import dev.ebb.common.Times;
import dev.ebb.controller.Controller;
import dev.ebb.controller.World;
import dev.ebb.controller.auth.AccessPolicy;
import dev.ebb.controller.store.IncomingStore;
import dev.ebb.controller.store.Store;
import dev.ebb.inventory.Container;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.Program;
import dev.ebb.v1.ContainerSample;
import dev.ebb.v1.CopyStoreResponse;
import dev.ebb.v1.GetUsageRequest;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.ReportRequest;
import dev.ebb.wire.Dialer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplicaCopyTest {
    private static final InetSocketAddress ANY = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    @TempDir
    Path folder;

    private final World world = new World();

    private Store open(String name) {
        Store store = Store.open(folder.resolve(name), world.inventory, world, Controller.Settings.DEFAULT);
        world.controller = store.controller();
        world.agents.clear();
        return store;
    }

    private boolean copy(Store from, String to) {
        try (ControllerServer server = new ControllerServer(from, ANY, AccessPolicy.LOOPBACK)) {
            List<InetSocketAddress> replicas = List.of(new InetSocketAddress(ANY.getAddress(), server.port()));
            return new ReplicaClient(() -> replicas, Dialer.PLAINTEXT, new IncomingStore(folder.resolve(to), world))
                    .copy();
        }
    }

    @Test
    void aNewReplicaGetsTheMapTheTimersAndAllHistoryAlsoWhatWasNotWrittenYet() {
        Container main = new Container(
                "main", new RequestAndLimit(500, 0), RequestAndLimit.NONE, 1, world.now, null, Program.OTHER);
        Pod web = world.withContainer(world.pod("web-1", "node1", "10.0.1.1"), main);
        Store first = open("first");
        World.FakeAgent agent = world.agent("node1");
        agent.report(World.served(1, "203.0.113.9", web, 8080, 3));
        agent.ingest.accept(ReportRequest.newBuilder()
                .addSamples(ContainerSample.newBuilder()
                        .setPod("web-1")
                        .setContainer("main")
                        .setSpanMillis(15_000)
                        .setCpuMillicores(70))
                .build());
        world.pass(180);
        List<String> edges = world.edges();
        List<String> timelines = world.timelines(4);
        Object names = first.controller().applications().names();
        Object history = first.controller()
                .getUsage(GetUsageRequest.getDefaultInstance())
                .getContainers(0)
                .getHistory();

        assertThat(copy(first, "second")).isTrue();

        try (Store second = open("second")) {
            assertThat(second.controller().applications().names()).isEqualTo(names);
            assertThat(second.controller()
                            .getUsage(GetUsageRequest.getDefaultInstance())
                            .getContainers(0)
                            .getHistory())
                    .isEqualTo(history);
            world.agents.add(agent);
            agent.connect();
            agent.report(World.served(1, "203.0.113.9", web, 8080, 3)
                    .setFirstSeenAge(Times.proto(Duration.ofMinutes(3)))
                    .setLastSeenAge(Times.proto(Duration.ofMinutes(3))));
            world.pass(1);
            assertThat(world.edges()).isEqualTo(edges).hasSize(1);
            assertThat(world.timelines(4)).isEqualTo(timelines).contains("UQQQ");
            assertThat(world.state("web")).isEqualTo(Idleness.State.IDLE);
        }
    }

    @Test
    void aStoreWithALongerHistoryIsKeptAndAShorterOneIsReplaced() {
        open("old").close();
        world.now = world.now.plus(Duration.ofHours(2));

        assertThat(copy(open("young"), "old")).isFalse();
        assertThat(copy(open("old"), "young")).isTrue();
        assertThat(copy(open("young"), "old"))
                .as("once the young one has all of that history")
                .isTrue();
    }

    @Test
    void aCopyThatIsCutShortReplacesNothing() throws IOException {
        byte[] whole;
        try (Store store = open("own");
                InputStream copy = store.copy()) {
            whole = copy.readAllBytes();
        }
        byte[] before = Files.readAllBytes(folder.resolve("own").resolve(Store.FILE));
        var half = CopyStoreResponse.newBuilder()
                .setPart(ByteString.copyFrom(whole, 0, whole.length / 2))
                .build();

        assertThatThrownBy(() -> new IncomingStore(folder.resolve("own"), world)
                        .receive(List.of(half).iterator()))
                .hasMessageContaining("damaged");

        assertThat(folder.resolve("own").resolve(Store.FILE)).hasBinaryContent(before);
    }
}
