package dev.ebb.controller.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.controller.Controller;
import dev.ebb.controller.ReportStream;
import dev.ebb.daemon.monitor.Metrics;
import dev.ebb.daemon.monitor.Scrape;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Heartbeat;
import dev.ebb.v1.Hello;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.ReportRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The metrics that name workloads and edges. */
class SeriesTest {
    private static final Instant START = Instant.parse("2026-01-05T10:00:00Z");

    private Instant now = START;
    private final Controller controller = new Controller(Inventory.fixed(), () -> now, Controller.Settings.DEFAULT);
    private final ReportStream agent =
            controller.ingest(Hello.newBuilder().setNode("node1").setRun("run").build());
    private final EdgeMetrics twoEdges = new EdgeMetrics(controller, () -> now, 2);

    private static Peer workload(String name) {
        return Peers.of("apps", "Deployment", "shop", name);
    }

    private static List<String> series(Metrics metrics) {
        return series(metrics, new Scrape(true));
    }

    private static List<String> series(Metrics metrics, Scrape scrape) {
        metrics.addTo(scrape);
        return new String(scrape.text(), UTF_8)
                .lines()
                .filter(line -> !line.startsWith("#"))
                .toList();
    }

    private List<String> timers(int limit) {
        return series(new WorkloadMetrics(controller, limit));
    }

    private void vouchFor(int seconds, Peer... workloads) {
        now = START.plusSeconds(seconds);
        var age = Times.age(START, now);
        Heartbeat.Builder heartbeat = Heartbeat.newBuilder()
                .setCoveredFromAge(age)
                .setCoveredToAge(Times.proto(Duration.ZERO))
                .setEcho(Times.proto(now));
        for (Peer workload : workloads) {
            String pod = workload.getGroup() + workload.getName();
            heartbeat
                    .getPodsBuilder()
                    .addPodsBuilder()
                    .setUid(pod)
                    .setName(pod)
                    .setWorkload(workload)
                    .setReadyAge(age);
        }
        agent.accept(ReportRequest.newBuilder().setHeartbeat(heartbeat).build());
        controller.step();
    }

    @Test
    void aWorkloadHasAnIdleTimeOnlyWhileItIsCovered() {
        vouchFor(90, workload("web"));
        assertThat(timers(10))
                .contains("ebb_workload_idle_seconds{workload=\"web\",workload_group=\"apps\","
                        + "workload_kind=\"Deployment\",workload_namespace=\"shop\"} 90.0");

        now = now.plusSeconds(3);
        controller.step();
        assertThat(timers(10)).as("time that is not vouched for yet").anyMatch(line -> line.endsWith("} 90.0"));

        now = now.plusSeconds(6);
        controller.step();
        assertThat(timers(10))
                .contains("ebb_controller_workloads{state=\"uncovered\"} 1.0")
                .noneMatch(line -> line.contains("web"));
    }

    @Test
    void workloadsPastTheLimitAreCountedAndALimitOfZeroNamesNone() {
        vouchFor(5, workload("web"), workload("api"), Peers.of("example.com", "Deployment", "shop", "api"));

        assertThat(timers(2))
                .contains("ebb_controller_omitted_workloads 1.0")
                .filteredOn(line -> line.startsWith("ebb_workload"))
                .hasSize(2)
                .allMatch(line -> line.contains("\"api\""));
        assertThat(timers(0))
                .containsExactly(
                        "ebb_controller_workloads{state=\"covered\"} 3.0",
                        "ebb_controller_workloads{state=\"uncovered\"} 0.0");
    }

    @Test
    void aReaderWithoutTheRightGetsTheTotalsAndNothingOfWorkloadsOrEdges() {
        vouchFor(5, workload("web"));

        assertThat(series(new WorkloadMetrics(controller, 10), new Scrape(false)))
                .containsExactly(
                        "ebb_controller_workloads{state=\"covered\"} 1.0",
                        "ebb_controller_workloads{state=\"uncovered\"} 0.0");
        assertThat(series(twoEdges)).isNotEmpty();
        assertThat(series(twoEdges, new Scrape(false))).isEmpty();
    }

    @Test
    void aControllerThatHasNotListedTheClusterShowsNoneAndNeitherDoesTheDefaultForEdges() {
        Controller unready = new Controller(Inventory.live(), () -> now, Controller.Settings.DEFAULT);
        assertThat(series(new WorkloadMetrics(unready, 10))).isEmpty();
        assertThat(series(new EdgeMetrics(unready, () -> now, 10))).isEmpty();
        assertThat(series(new EdgeMetrics(controller, () -> now, 0))).isEmpty();
    }

    private static Edge edge(Peer client, long connections, int lastSeenSecond) {
        return Edge.newBuilder()
                .setClient(client)
                .setServer(workload("db"))
                .setPort(5432)
                .setProtocol(Protocol.TCP)
                .setConnections(connections)
                .setLastSeen(Times.proto(START.plusSeconds(lastSeenSecond)))
                .build();
    }

    /** Such as {@code web 3.0}, and last how many edges are omitted. */
    private List<String> connections(Edge... edges) {
        return series(scrape -> twoEdges.addTo(scrape, List.of(edges)::forEach)).stream()
                .filter(line -> line.startsWith("ebb_edge_connections_total") || line.contains("omitted"))
                .map(line ->
                        line.replaceFirst(".*client=\"(.*)\",client_group.*}|ebb_controller_(omitted)_edges", "$1$2"))
                .toList();
    }

    @Test
    void anEdgeKeepsItsPlaceWhileInUseAndAFreeOneGoesToTheLatestSeen() {
        Peer a = workload("a");
        Peer b = workload("b");
        Peer c = workload("c");
        assertThat(connections(edge(a, 1, -3), edge(b, 2, -2), edge(c, 3, -1)))
                .containsExactly("omitted 1.0", "b 2.0", "c 3.0");
        assertThat(connections(edge(a, 9, 0), edge(b, 2, -2), edge(c, 3, -1)))
                .containsExactly("omitted 1.0", "b 2.0", "c 3.0");

        now = now.plus(EdgeMetrics.PLACE_KEPT);
        assertThat(connections(edge(a, 9, 0), edge(b, 2, -2), edge(c, 4, 60)))
                .containsExactly("omitted 1.0", "a 9.0", "c 4.0");
    }

    @Test
    void aCounterNeverFallsAndCountsNothingTwice() {
        assertThat(connections(edge(workload("a"), 10, 0))).endsWith("a 10.0");
        assertThat(connections(edge(workload("a"), 7, 0))).endsWith("a 10.0");
        assertThat(connections(edge(workload("a"), 11, 0))).endsWith("a 11.0");
    }

    @Test
    void noAddressBecomesALabelAndNamesStayText() {
        assertThat(connections(edge(Peers.address("203.0.113.9"), 1, 0), edge(Peers.range("a\"} 1\nb"), 2, 0)))
                .containsExactly("omitted 0.0", "a\\\"} 1\\nb 2.0");
    }
}
