package dev.ebb.controller.store;

import static dev.ebb.controller.World.served;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.RequestAndLimit;
import dev.ebb.controller.Controller;
import dev.ebb.controller.World;
import dev.ebb.controller.World.FakeAgent;
import dev.ebb.inventory.Container;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.Program;
import dev.ebb.v1.ContainerSample;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Loss;
import dev.ebb.v1.ReportRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Arrays;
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

/** A store's file is damaged in one way after another. */
class DamageTest {
    private static final int PAGE_BYTES = 4_096;

    @TempDir
    Path directory;

    private final World world = new World();
    private final Pod api = world.pod("api-1", "node1", "10.0.1.2");
    private Path file;
    private Store store;
    private FakeAgent agent;

    @BeforeEach
    void fill() {
        file = directory.resolve(Store.FILE);
        open();
        agent = world.agent("node1");
        visit(1);
        assertThat(store.flush()).isTrue();
        store.close();
    }

    private void visit(int times) {
        agent.report(IntStream.range(1, 200)
                .mapToObj(i -> served(i, "203.0.113." + i, api, 80, times))
                .toArray(EdgeReport.Builder[]::new));
        world.pass(5);
    }

    private void open() {
        store = Store.open(directory, world.inventory, world, Controller.Settings.DEFAULT);
        world.controller = store.controller();
    }

    @AfterEach
    void close() {
        store.close();
    }

    private void overwrite(int offset, int length) throws IOException {
        byte[] noise = new byte[length];
        new Random(offset).nextBytes(noise);
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.write(ByteBuffer.wrap(noise), offset);
        }
    }

    private void assertLossDeclared() {
        assertThat(world.edges()).isEmpty();
        assertThat(world.map().getGapsList())
                .singleElement()
                .matches(
                        gap -> gap.getKind() == Gap.Kind.LOST && gap.getDetail().contains("ebb.db.damaged-"));
    }

    @Test
    void whicheverPageIsDamagedOrCutOffTheFileIsSetAsideAndOnlyTheLatestAreKept() throws IOException {
        byte[] whole = Files.readAllBytes(file);
        assertThat(whole.length).isGreaterThan(15 * PAGE_BYTES);
        for (int offset = 0; offset < whole.length; offset += PAGE_BYTES) {
            Files.write(file, whole);
            overwrite(offset, PAGE_BYTES);
            open();
            assertLossDeclared();
            assertThat(store.flush()).isTrue();
            close();
        }
        Files.write(file, Arrays.copyOf(whole, whole.length / 2));
        open();
        assertLossDeclared();
        assertThat(new DamagedFiles(file).names()).hasSize(DamagedFiles.KEPT);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE half SET client = 'no peer'",
                "UPDATE half SET via = '%zz'",
                "UPDATE half SET protocol = 99",
                "UPDATE agent_pods SET pods = x'ff'",
                "INSERT INTO profile SELECT server, 'main', x'ff' FROM half LIMIT 1",
                "UPDATE half_journal SET entry = unhex('01' || substr(hex(entry), 3))",
                "UPDATE ledger_journal SET entry = x''",
                "DELETE FROM ledger_journal",
                "UPDATE half SET id = -1 WHERE id = 0",
                "DROP TABLE ledger"
            })
    void soundPagesWithNonsenseInThemAreDamageToo(String damage) throws SQLException {
        try (var database = DriverManager.getConnection("jdbc:sqlite:" + file.toUri());
                var statement = database.createStatement()) {
            assertThat(statement.executeUpdate(damage)).isNotNegative();
        }
        open();
        assertLossDeclared();
    }

    @Test
    void theLossIsDeclaredThoughTheControllerCrashesBeforeItsFirstWrite() throws IOException {
        overwrite(0, 100);
        open();
        close();
        open();
        assertLossDeclared();
    }

    @Test
    void anAgentThatRestartsBeforeItHasToldTheNewStoreLeavesAGap() throws IOException {
        overwrite(0, 100);
        open();
        world.agents.clear();
        world.pass(10);
        world.agent("node1");
        world.pass(1);
        assertThat(world.map().getGapsList())
                .extracting(Gap::getKind)
                .containsExactlyInAnyOrder(Gap.Kind.LOST, Gap.Kind.UNOBSERVED);
    }

    @Test
    void damageThatARunningControllerFindsLosesNoRow() throws IOException, SQLException {
        open();
        agent.connect();
        visit(1);
        agent.beat(beat -> beat.addLosses(Loss.newBuilder().setId(1).setKind(Gap.Kind.FOLDED)));
        world.withContainer(
                api,
                new Container("main", RequestAndLimit.NONE, RequestAndLimit.NONE, 1, world.now, null, Program.OTHER));
        agent.ingest.accept(ReportRequest.newBuilder()
                .addSamples(ContainerSample.newBuilder()
                        .setPod(api.uid())
                        .setContainer("main")
                        .setSpanMillis(15_000))
                .build());
        for (int checks = 2; checks <= 40; checks++) {
            agent.report(served(1, "203.0.113.1", api, 80, checks));
            world.pass(10);
        }
        store.flush();
        close();
        Map<String, Integer> rows = rows();
        assertThat(rows).doesNotContainValue(0);

        open();
        overwrite(0, (int) Files.size(file));
        agent.connect();
        visit(41);
        List<String> edges = world.edges();
        assertThat(store.flush()).isTrue();
        assertThat(new DamagedFiles(file).names()).hasSize(1);
        close();

        assertThat(rows()).isEqualTo(rows);
        open();
        assertThat(world.edges()).isEqualTo(edges);
        agent.connect();
        visit(41);
        assertThat(world.edges()).isEqualTo(edges);
        assertThat(world.map().getGapsList()).extracting(Gap::getKind).containsExactly(Gap.Kind.FOLDED);
    }

    /** How many each table has, so that a table which is added later is held to this too. */
    private Map<String, Integer> rows() throws SQLException {
        Map<String, Integer> rows = new HashMap<>();
        try (var database = DriverManager.getConnection("jdbc:sqlite:" + file.toUri());
                var listing = database.createStatement();
                var counting = database.createStatement();
                var tables = listing.executeQuery("SELECT name FROM sqlite_schema WHERE type = 'table'")) {
            while (tables.next()) {
                try (var count = counting.executeQuery("SELECT count(*) FROM " + tables.getString(1))) {
                    // A journal has as many entries as there were writes.
                    String table = tables.getString(1);
                    rows.put(table, table.endsWith("_journal") ? Integer.signum(count.getInt(1)) : count.getInt(1));
                }
            }
        }
        return rows;
    }
}
