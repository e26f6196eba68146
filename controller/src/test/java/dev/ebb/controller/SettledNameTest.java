package dev.ebb.controller;

import static dev.ebb.controller.World.called;
import static dev.ebb.controller.World.served;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Times;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.EdgeReport;
import java.time.Duration;
import java.util.List;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;

/** An edge whose name has long been the same is not named again for each report. It must still follow each kind of change. */
class SettledNameTest {
    private final World world = new World();
    private final Pod web = world.pod("web-1", "node1", "10.0.1.1");
    private final Pod api = world.pod("api-1", "node1", "10.0.1.2");
    private final World.FakeAgent agent = world.agent("node1");

    /** Three reports, then the change once none of them can be corrected any more, and then two. */
    private List<String> around(LongFunction<EdgeReport.Builder> edge, Runnable change) {
        for (int total = 1; total <= 5; total++) {
            if (total == 4) {
                world.pass(200);
                change.run();
            }
            world.pass(20);
            agent.report(edge.apply(total));
        }
        return world.edges();
    }

    @Test
    void anAddressPassesToAnotherPod() {
        assertThat(around(total -> served(1, "10.0.1.1", api, 8080, total), () -> {
                    world.inventory.remove(web.uid(), world.now);
                    world.pod("batch-1", "node1", "10.0.1.1");
                }))
                .containsExactly("batch>api:8080 USE 2/0/0 20/40", "web>api:8080 USE 3/0/0 30/60");
    }

    @Test
    void aServiceLeadsToAnotherWorkload() {
        world.pod("green-1", "node1", "10.0.1.3");
        world.service("api", "10.96.0.1", "app", "api");

        assertThat(around(
                        total -> called(1, web, "10.96.0.1", 80, total),
                        () -> world.service("api", "10.96.0.1", "app", "green")))
                .containsExactly(
                        "web>api:8080 USE via api:80 3/0/0 30/60", "web>green:8080 USE via api:80 2/0/0 20/40");
    }

    @Test
    void anotherAgentShowsWhoListensAtAnUndeclaredAddress() {
        Pod cache = world.pod("cache-1", "node2", "10.0.2.1");
        EdgeReport.Builder listening = served(1, "203.0.113.9", cache, 53, 1);
        listening.getServerBuilder().setAddress("198.51.100.7");

        assertThat(around(
                        total -> called(1, web, "198.51.100.7", 53, total),
                        () -> world.agent("node2").report(listening)))
                .contains("web>198.51.100.7:53 USE 3/0/0 30/60", "web>cache:53 USE 2/0/0 20/40");
    }

    @Test
    void aPodsLastTrafficIsNamedInTheSecondsAfterItsEndButLaterTrafficIsNot() {
        world.pass(200);
        world.inventory.remove(web.uid(), world.now);
        for (int total = 1; total <= 3; total++) {
            world.pass(total == 3 ? 20 : 2);
            agent.report(served(1, "10.0.1.1", api, 8080, total));
        }

        assertThat(world.edges()).contains("web>api:8080 USE 2/0/0 20/40");
    }

    @Test
    void theAgentGivesAnEdgeAnotherName() {
        assertThat(around(
                        total -> served(1, total < 4 ? "10.0.1.1" : "203.0.113.9", api, 8080, total)
                                .setFirstSeenAge(Times.proto(Duration.ofSeconds(10))),
                        () -> {}))
                .containsExactly("203.0.113.9>api:8080 USE 2/0/0 20/40", "web>api:8080 USE 3/0/0 30/60");
    }
}
