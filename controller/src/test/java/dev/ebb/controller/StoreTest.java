package dev.ebb.controller;

import static dev.ebb.controller.World.called;
import static dev.ebb.controller.World.served;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.controller.World.FakeAgent;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Gap;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Idleness.State;
import dev.ebb.v1.Loss;
import dev.ebb.wire.Failure;
import dev.ebb.wire.Peers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreTest {
    @TempDir
    Path parent;

    private Path directory;
    private final World world = new World();
    private final Pod web = world.pod("web-1", "node1", "10.0.1.1");
    private final Pod api = world.pod("api-1", "node1", "10.0.1.2");
    private Store store;

    @BeforeEach
    void open() {
        directory = parent.resolve("odd ?name#%20");
        store = Store.open(directory, world.inventory, world, Controller.Settings.DEFAULT);
        world.controller = store.controller();
    }

    @AfterEach
    void close() {
        store.close();
    }

    private void restart() {
        close();
        open();
    }

    /** Leaves a row in every table, with every column in use. */
    private FakeAgent fill() {
        world.service("api", "10.96.0.1", "app", "api");
        world.service("any", "10.96.0.2", "tier", "any");
        FakeAgent agent = world.agent("node1");
        var odd = served(4, "203.0.113.9", api, 443, 1);
        odd.getClientBuilder().setPeer(Peers.of("a/b", "Kind", "", "'); DROP TABLE half; -- é:1 %"));
        agent.report(
                called(1, web, "10.96.0.1", 80, 3).setFailed(1),
                served(2, "10.0.1.1", api, 8080, 3),
                called(3, api, "10.96.0.2", 80, 2),
                odd);
        agent.beat(beat -> beat.addLosses(
                Loss.newBuilder().setId(1).setKind(Gap.Kind.FOLDED).setCount(7).setDetail("full")));
        world.pass(30);
        assertThat(store.flush()).isTrue();
        return agent;
    }

    @Test
    void theMapAndTheTimersOutlastARestart() {
        FakeAgent agent = fill();
        GetMapResponse before = world.map();
        assertThat(before.getEdgesCount()).isEqualTo(3);
        restart();
        assertThat(world.map()).isEqualTo(before);
        assertThat(world.state("web")).isEqualTo(State.UNKNOWN);
        agent.connect();
        world.pass(31);
        assertThat(world.state("web")).isEqualTo(State.IDLE);
    }

    @Test
    void aStoreOfVersionOneOpensWhole() throws IOException {
        FakeAgent agent = fill();
        GetMapResponse expected = world.map();
        close();
        Files.delete(directory.resolve(Store.FILE));
        try (InputStream released = StoreTest.class.getResourceAsStream("store-1.db")) {
            Files.copy(released, directory.resolve(Store.FILE));
        }
        open();
        assertThat(world.map()).isEqualTo(expected);
        agent.connect();
        agent.report(served(2, "10.0.1.1", api, 8080, 4));
        assertThat(world.edges()).contains("web>api:8080 USE via api:80 4/1/0 40/80");
        world.pass(31);
        assertThat(world.state("web")).isEqualTo(State.IDLE);
    }

    @Test
    void whatACrashLosesIsNeverAcknowledgedAndComesBackExactlyOnce() {
        FakeAgent agent = world.agent("node1");
        agent.report(served(1, "10.0.1.1", api, 8080, 3));
        store.flush();
        agent.report(served(1, "10.0.1.1", api, 8080, 5));
        assertThat(agent.ingest.response().getStoredRevision()).isEqualTo(1);
        restart();
        assertThat(world.edges()).containsExactly("web>api:8080 USE 3/0/0 30/60");
        agent.connect();
        agent.report(served(1, "10.0.1.1", api, 8080, 5).setOpen(1));
        assertThat(world.edges()).containsExactly("web>api:8080 USE 5/0/1 50/100");
    }

    @Test
    void aPodThatWasReplacedWhileTheControllerWasDownStartsTheTimerAgain() {
        FakeAgent agent = fill();
        close();
        world.now = world.now.plusSeconds(50);
        world.inventory.remove("web-1", world.now);
        world.pod("web-2", "node1", "10.0.1.3");
        open();
        agent.connect();
        world.pass(30);
        assertThat(world.state("api")).isEqualTo(State.IDLE);
        assertThat(world.state("web")).isEqualTo(State.UNKNOWN);
    }

    @Test
    void aLongAbsenceStartsEveryTimerAgain() {
        FakeAgent agent = fill();
        world.now = world.now.plusSeconds(600);
        restart();
        agent.connect();
        world.pass(58);
        assertThat(world.state("web")).isEqualTo(State.UNKNOWN);
        world.pass(4);
        assertThat(world.state("web")).isEqualTo(State.IDLE);
    }

    @Test
    void aDamagedFileIsSetAsideAndReported() throws IOException {
        fill();
        close();
        Files.writeString(directory.resolve(Store.FILE), "not a database ".repeat(100));
        open();
        assertThat(world.edges()).isEmpty();
        assertThat(world.map().getGapsList())
                .singleElement()
                .extracting(Gap::getDetail)
                .asString()
                .contains("ebb.db.damaged-");
        assertThat(directory).isDirectoryContaining("glob:**ebb.db.damaged-*");
    }

    @Test
    void aNewerStoreIsRefusedAndLeftAlone() throws SQLException, IOException {
        close();
        Path file = directory.resolve(Store.FILE);
        try (var database = DriverManager.getConnection("jdbc:sqlite:" + file.toUri());
                var statement = database.createStatement()) {
            statement.execute("PRAGMA user_version = 99");
        }
        byte[] before = Files.readAllBytes(file);
        assertThatThrownBy(this::open).isInstanceOf(Failure.class).hasMessageContaining("version 99");
        assertThat(file).hasBinaryContent(before);
    }

    @Test
    void twoControllersCannotShareADirectory() {
        assertThatThrownBy(this::open).isInstanceOf(Failure.class).hasMessageContaining("another controller");
    }
}
