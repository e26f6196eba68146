package dev.ebb.controller;

import static dev.ebb.controller.World.served;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.inventory.Pod;
import dev.ebb.v1.Edge;
import dev.ebb.v1.WatchRequest;
import dev.ebb.v1.WatchResponse;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GoneWorkloadTest {
    private final World world = new World();
    private final Pod web = world.pod("web-1", "node1", "10.0.1.1");
    private final Pod api = world.pod("api-1", "node1", "10.0.1.2");
    private WatchStream watch;

    @BeforeEach
    void call() {
        world.agent("node1").report(served(1, "10.0.1.1", api, 8080, 1), served(2, "203.0.113.9", web, 8080, 1));
        world.pass(5);
        watch = world.controller.watch(WatchRequest.getDefaultInstance(), () -> {});
        assertThat(updates()).isEmpty();
    }

    private static String text(Edge edge) {
        return edge.getClient().getName()
                + (edge.getClientGone() ? " (gone) > " : " > ")
                + edge.getServer().getName()
                + (edge.getServerGone() ? " (gone)" : "");
    }

    private List<String> updates() {
        return Stream.generate(watch::poll)
                .takeWhile(Objects::nonNull)
                .filter(WatchResponse::hasEdgeUpdated)
                .map(event -> text(event.getEdgeUpdated()))
                .toList();
    }

    @Test
    void itsEdgesAreMarkedOnTheMapAndInTheStreamUntilItComesBack() {
        world.inventory.remove(web.uid(), world.now);
        world.pass(5);

        assertThat(updates()).containsExactlyInAnyOrder("web (gone) > api", "203.0.113.9 > web (gone)");
        assertThat(world.map().getEdgesList())
                .map(GoneWorkloadTest::text)
                .containsExactlyInAnyOrder("web (gone) > api", "203.0.113.9 > web (gone)");

        world.pod("web-2", "node1", "10.0.1.3");
        world.pass(5);

        assertThat(updates()).containsExactlyInAnyOrder("web > api", "203.0.113.9 > web");
    }

    @Test
    void oneThatIsScaledToZeroHasNotGone() {
        world.inventory.putWorkload("web", web.workload());
        world.inventory.remove(web.uid(), world.now);
        world.pass(5);

        assertThat(updates()).isEmpty();
        assertThat(world.map().getEdgesList())
                .hasSize(2)
                .noneMatch(edge -> edge.getClientGone() || edge.getServerGone());
    }
}
