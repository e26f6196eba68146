package dev.ebb.controller.store;

import static dev.ebb.controller.World.served;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Address;
import dev.ebb.controller.Controller;
import dev.ebb.controller.World;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Edge;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.ReportRequest;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JournalTest {
    @TempDir
    Path directory;

    private final World world = new World();
    private final Pod api = world.pod("api-1", "node1", "10.0.1.2");

    /** The agent's own totals, by the id of each edge. */
    private final Map<Integer, Integer> totals = new HashMap<>();

    private Store store;
    private World.FakeAgent agent;

    @BeforeEach
    void start() {
        open();
        agent = world.agent("node1");
    }

    private void open() {
        store = Store.open(
                directory, world.inventory, world, new Controller.Settings(Duration.ofMinutes(5), List.of()));
        world.controller = store.controller();
    }

    @AfterEach
    void close() {
        store.close();
    }

    private EdgeReport.Builder edge(int id) {
        return served(id, Address.v4(0xc612_0000 + id).toString(), api, 80, totals.get(id));
    }

    private void call(IntStream ids) {
        agent.report(ids.distinct()
                .mapToObj(id -> {
                    totals.merge(id, 1, Integer::sum);
                    return edge(id);
                })
                .toArray(EdgeReport.Builder[]::new));
    }

    private void reconnect() {
        open();
        agent.connect();
        agent.report(
                totals.keySet().stream().map(id -> edge(id).clearLastSeenAge()).toArray(EdgeReport.Builder[]::new));
    }

    private long journalBytes() throws SQLException {
        assertThat(store.flush()).isTrue();
        close();
        try (var database = DriverManager.getConnection(
                        "jdbc:sqlite:" + directory.resolve(Store.FILE).toUri());
                var statement = database.createStatement();
                var row = statement.executeQuery(
                        "SELECT total(length(entry)) FROM (SELECT entry FROM half_journal UNION ALL SELECT entry FROM ledger_journal)")) {
            return row.getLong(1);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void edgesComeAndGoAndEachRestartFindsTheSameMap(int seed) {
        Random random = new Random(seed);
        int oldest = 1;
        for (int step = 0; step < 60; step++) {
            call(random.ints(random.nextInt(40), oldest, oldest + 300));
            ReportRequest.Builder forgetting = ReportRequest.newBuilder();
            for (int left = random.nextInt(20); left > 0; left--) {
                totals.remove(oldest);
                forgetting.addForgottenEdges(oldest++);
            }
            agent.ingest.accept(forgetting.build());
            world.pass(random.nextInt(5, 40));
            List<Edge> before = world.map().getEdgesList();
            assertThat(store.flush()).isTrue();
            if (random.nextInt(5) == 0) {
                close();
                reconnect();
                assertThat(world.map().getEdgesList()).isEqualTo(before).isNotEmpty();
            }
        }
        assertThat(world.edges()).as("the first edges have expired").noneMatch(edge -> edge.startsWith("198.18.0.1"));
    }

    @Test
    void aWriteHoldsWhatHasChangedAndTheJournalStaysSmall() throws SQLException {
        call(IntStream.rangeClosed(1, 1_000));
        long whole = journalBytes();
        reconnect();
        assertThat(journalBytes()).as("with no change").isEqualTo(whole);

        reconnect();
        call(IntStream.of(7, 500));
        assertThat(journalBytes() - whole).isBetween(1L, whole / 100);

        reconnect();
        Random random = new Random(1);
        for (int write = 0; write < 150; write++) {
            call(random.ints(100, 1, 1_001));
            assertThat(store.flush()).isTrue();
        }
        assertThat(journalBytes()).isLessThan(7 * whole);
        reconnect();
        assertThat(world.map().getEdgesList().stream()
                        .mapToLong(Edge::getConnections)
                        .sum())
                .isEqualTo(totals.values().stream().mapToLong(total -> total).sum());
    }
}
