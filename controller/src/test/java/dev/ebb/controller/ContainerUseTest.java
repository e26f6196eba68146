package dev.ebb.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.RequestAndLimit;
import dev.ebb.common.Times;
import dev.ebb.inventory.Container;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.Program;
import dev.ebb.v1.ContainerSample;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Peer;
import dev.ebb.v1.ReportRequest;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Use that is more than a call: from agents' reports to what a rule and the history are told. */
class ContainerUseTest {
    private final World world = new World();
    private final World.FakeAgent agent = world.agent("node1");
    private final Peer api = World.workload("api");

    private Pod pod(int cpuLimit) {
        Pod pod = world.withContainer(
                world.pod("api-1", "node1", "10.0.0.1"),
                new Container(
                        "main",
                        new RequestAndLimit(10, cpuLimit),
                        RequestAndLimit.NONE,
                        1,
                        world.now,
                        null,
                        Program.OTHER));
        world.pass(1);
        return pod;
    }

    /** Says whether the last of these samples is work. */
    private boolean sample(Pod pod, String millicores) {
        for (String each : millicores.split(" ", -1)) {
            world.pass(15);
            if (each.equals("call")) {
                agent.report(World.served(1, "203.0.113.9", pod, 8080, world.now.getEpochSecond()));
            } else {
                agent.ingest.accept(ReportRequest.newBuilder()
                        .addSamples(ContainerSample.newBuilder()
                                .setPod(pod.uid())
                                .setContainer("main")
                                .setSpanMillis(15_000)
                                .setCpuMillicores(Integer.parseInt(each)))
                        .setHeartbeat(agent.heartbeat())
                        .build());
            }
        }
        return world.controller.usage(Set.of(api)).inContainers().stream()
                .anyMatch(use -> use.at().equals(world.now));
    }

    @ParameterizedTest
    @CsvSource({
        "3 8 2 call 35, 0, false",
        "3 8 2 call 200, 0, true",
        "call 200 200 200, 0, true",
        "90 80 call 120, 0, false",
        "90 80 call 400, 0, true",
        "1000 1000 1000, 0, true",
        "2 call 40, 40, true",
        "200 200 199, 200, true",
        "40 40, 40, true",
        "2 call 10, 40, false"
    })
    void cpuIsWorkWellAboveTheContainersOwnQuietLevel(String samples, int limit, boolean work) {
        assertThat(sample(pod(limit), samples)).isEqualTo(work);
    }

    @Test
    void aLevelThatHasNotFallenInAnHourIsQuietAndTheHistoryShowsWhatWasWork() {
        Pod pod = pod(0);
        assertThat(sample(pod, "call " + "900 ".repeat(230).strip())).isTrue();
        assertThat(world.timelines(3).getFirst()).isEqualTo("UUU");
        assertThat(sample(pod, "900 ".repeat(30).strip())).isFalse();
        assertThat(world.timelines(3).getFirst()).isEqualTo("QQQ");
    }

    @ParameterizedTest
    @CsvSource({"350, 40000, SCRAPE", "1500, 900, SCRAPE", "20000, 100, USE", "500, 100, USE"})
    void whatACollectorMostlySendsIsNoScrape(long request, long response, Edge.Class expected) {
        Pod store = world.pod("store-1", "node1", "10.0.0.2");
        world.pod("prometheus-1", "node1", "10.0.0.3");
        for (int calls = 1; calls <= 20; calls++) {
            world.pass(3);
            agent.report(World.served(1, "10.0.0.3", store, 9090, 1)
                    .setBytesToServer(calls * request)
                    .setBytesToClient(calls * response));
        }
        assertThat(world.map().getEdgesList())
                .filteredOn(edge -> Times.instant(edge.getLastSeen()).equals(world.now))
                .map(Edge::getClass_)
                .containsExactly(expected);
    }

    @Test
    void aPushIsUseAlsoOnAnEdgeThatIsMostlyScrapes() {
        Pod store = world.pod("store-1", "node1", "10.0.0.2");
        world.pod("prometheus-1", "node1", "10.0.0.3");
        agent.report(World.served(1, "10.0.0.3", store, 9090, 1).setBytesToClient(9_000_000));
        world.pass(3);
        agent.report(World.served(1, "10.0.0.3", store, 9090, 2)
                .setBytesToServer(20_000)
                .setBytesToClient(9_000_100));
        assertThat(world.state("store")).isEqualTo(Idleness.State.ACTIVE);
    }
}
