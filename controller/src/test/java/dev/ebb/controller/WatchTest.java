package dev.ebb.controller;

import static dev.ebb.controller.World.served;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.common.Times;
import dev.ebb.controller.World.FakeAgent;
import dev.ebb.controller.request.RequestRefused;
import dev.ebb.controller.watch.Subscription;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Filter;
import dev.ebb.v1.Gap;
import dev.ebb.v1.WatchRequest;
import dev.ebb.v1.WatchResponse;
import dev.ebb.v1.WatchResponse.EventCase;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WatchTest {
    private final World world = new World();
    private final Pod web = world.pod("web-1", "node1", "10.0.1.1");
    private final Pod api = world.pod("api-1", "node1", "10.0.1.2");
    private final FakeAgent agent = world.agent("node1");

    private WatchStream watch(String workload) {
        return world.controller.watch(
                WatchRequest.newBuilder()
                        .setFilter(Filter.newBuilder().setWorkload(workload))
                        .setIdleAfter(Times.proto(World.WINDOW))
                        .build(),
                () -> {});
    }

    private static List<WatchResponse> read(WatchStream watch) {
        return Stream.generate(watch::poll).takeWhile(Objects::nonNull).toList();
    }

    @Test
    void aSnapshotIsFollowedByEachChangeThatTheFilterSelects() {
        agent.report(served(1, "10.0.1.1", api, 8080, 1));
        WatchStream watch = watch("api");
        assertThat(read(watch))
                .singleElement()
                .extracting(WatchResponse::getSnapshot)
                .satisfies(snapshot -> {
                    assertThat(List.of(snapshot.getFirst(), snapshot.getLast())).containsOnly(true);
                    assertThat(List.of(snapshot.getEdgesCount(), snapshot.getWorkloadsCount()))
                            .containsOnly(1);
                });

        world.pass(61);
        agent.report(served(1, "10.0.1.1", api, 8080, 2), served(2, "192.0.2.2", web, 80, 1));
        world.pass(1);
        agent.report(served(3, "10.0.1.1", api, 5432, 1));
        world.pass(1);
        agent.disconnect();
        world.pass(10);
        world.inventory.remove("api-1", world.now);
        world.pass(1);
        assertThat(read(watch))
                .extracting(WatchResponse::getEventCase)
                .containsExactly(
                        EventCase.WORKLOAD_IDLE,
                        EventCase.EDGE_UPDATED,
                        EventCase.WORKLOAD_ACTIVE,
                        EventCase.EDGE_NEW,
                        EventCase.WORKLOAD_UNKNOWN,
                        EventCase.GAP,
                        EventCase.WORKLOAD_REMOVED,
                        EventCase.EDGE_UPDATED,
                        EventCase.EDGE_UPDATED);
    }

    @Test
    void aConsumerThatFallsBehindGetsAGapAndANewSnapshotAndDelaysNobody() {
        WatchStream slow = watch("");
        WatchStream quick = watch("");
        read(slow);
        read(quick);
        int updates = 0;
        for (int round = 1; round <= 10; round++) {
            for (int port = 1; port <= 2_500; port++) {
                agent.report(served(port, "10.0.1.1", api, port, round));
            }
            world.pass(1);
            updates += read(quick).stream()
                    .filter(event -> event.hasEdgeNew() || event.hasEdgeUpdated())
                    .toList()
                    .size();
        }
        assertThat(updates).isEqualTo(25_000).isGreaterThan(Subscription.MAX_BEHIND);

        List<WatchResponse> late = read(slow);
        assertThat(late).hasSize(4);
        assertThat(late.getFirst().getGap().getKind()).isEqualTo(Gap.Kind.SLOW_CONSUMER);
        assertThat(late.stream().flatMap(event -> event.getSnapshot().getEdgesList().stream()))
                .containsExactlyElementsOf(world.map().getEdgesList());
        assertThat(late.getLast().getSnapshot().getLast()).isTrue();
    }

    @Test
    void aMapThatChangesWhileItsSnapshotIsReadArrivesWholeAndNeverGoesBack() {
        Random random = new Random(1);
        int[] totals = new int[5_000];
        IntConsumer call = port -> agent.report(served(port, "10.0.1.9", api, port, ++totals[port]));
        world.pod("first-1", "node1", "10.0.1.9");
        world.pass(1);
        IntStream.range(1, 3_500).forEach(call);
        WatchStream watch = watch("");
        Map<String, Edge> held = new HashMap<>();
        Function<Edge, String> key = edge -> edge.getClient().getName() + ":" + edge.getPort();
        int parts = 0;
        while (watch.poll() instanceof WatchResponse event) {
            switch (event.getEventCase()) {
                case SNAPSHOT -> {
                    event.getSnapshot().getEdgesList().forEach(edge -> held.put(key.apply(edge), edge));
                    random.ints(200, 1, totals.length).forEach(call);
                    if (++parts == 2) { // all of that turns out to be another's
                        world.inventory.remove("first-1", World.START);
                        world.pod("second-1", "node1", "10.0.1.9");
                    }
                    world.pass(1);
                }
                case EDGE_NEW ->
                    assertThat(held.put(key.apply(event.getEdgeNew()), event.getEdgeNew()))
                            .isNull();
                case EDGE_UPDATED -> {
                    Edge edge = event.getEdgeUpdated();
                    assertThat(held.put(key.apply(edge), edge).getConnections()).isLessThan(edge.getConnections());
                }
                case EDGE_REMOVED ->
                    assertThat(held.remove(key.apply(event.getEdgeRemoved()))).isNotNull();
                default -> {}
            }
        }
        assertThat(parts).isEqualTo(4);
        assertThat(held.values()).allMatch(edge -> edge.getClient().getName().equals("second"));
        assertThat(Set.copyOf(held.values())).isEqualTo(Set.copyOf(world.map().getEdgesList()));
    }

    @Test
    void consumersPastTheLimitAreRefusedUntilOneLeaves() {
        List<WatchStream> watches =
                Stream.generate(() -> watch("")).limit(Controller.MAX_CONSUMERS).toList();
        assertThatThrownBy(() -> watch(""))
                .isInstanceOf(RequestRefused.class)
                .hasMessageContaining("at most 256 watches");
        watches.getFirst().close();
        assertThat(read(watch(""))).hasSize(1);
    }
}
