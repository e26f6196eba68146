package dev.ebb.controller.store;

import static dev.ebb.controller.World.called;
import static dev.ebb.controller.World.served;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.controller.Controller;
import dev.ebb.controller.World;
import dev.ebb.controller.World.FakeAgent;
import dev.ebb.inventory.IngressRoute;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Application;
import dev.ebb.v1.Gap;
import dev.ebb.v1.GetApplicationsRequest;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Idleness.State;
import dev.ebb.v1.Loss;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

    private void openFixture(String name) throws IOException {
        close();
        Files.delete(directory.resolve(Store.FILE));
        try (InputStream released = StoreTest.class.getResourceAsStream(name)) {
            Files.copy(released, directory.resolve(Store.FILE));
        }
        open();
    }

    /** Goes on until there is a history with every kind of minute, and a name that only the store can know. */
    private void fillHistory(FakeAgent agent) {
        world.pass(100);
        agent.report(served(2, "10.0.1.1", api, 8080, 4));
        world.pass(240);
        world.inventory.put(new IngressRoute(
                "door",
                Peers.of("networking.k8s.io", "Ingress", "shop", "door"),
                List.of(),
                List.of(new IngressRoute.Backend("shop", "api", "", 80))));
        world.pass(10);
        assertThat(store.flush()).isTrue();
        assertHistory();
    }

    private void assertHistory() {
        assertThat(world.controller
                        .applicationQueries()
                        .getApplications(GetApplicationsRequest.getDefaultInstance())
                        .getApplicationsList())
                .map(Application::getId)
                .containsExactly("shop/web");
        assertThat(world.timelines(7)).hasSize(3).first().asString().startsWith("UQCQQQ");
    }

    /** Version 3 was written by the release b228c5a. */
    @ParameterizedTest
    @ValueSource(strings = {"map-3.db", "map-4.db", "map-5.db", "map-7.db"})
    void aStoreOfEachVersionOpensWholeAndCountsOn(String fixture) throws IOException {
        FakeAgent agent = fill();
        fillHistory(agent);
        GetMapResponse expected = world.map();

        openFixture(fixture);
        assertThat(world.map()).isEqualTo(expected);
        assertHistory();
        agent.connect();
        agent.report(served(2, "10.0.1.1", api, 8080, 5));
        assertThat(world.edges()).contains("web>api:8080 USE via api:80 5/1/0 50/100");
        world.pass(2);
        assertThat(world.state("web")).isEqualTo(State.IDLE);
    }

    @Test
    void aCrashLosesOnlyTheLastMinutesOfHistoryAndTheyReadAsUnobserved() throws IOException {
        fillHistory(fill());
        world.pass(120);
        store.flush();
        Path crashed = Files.createDirectory(parent.resolve("crashed"));
        for (String file : List.of(Store.FILE, Store.FILE + "-wal")) {
            Files.copy(directory.resolve(file), crashed.resolve(file));
        }
        close();
        store = Store.open(crashed, world.inventory, world, Controller.Settings.DEFAULT);
        world.controller = store.controller();

        assertThat(world.timelines(9)).first().isEqualTo("UQCQQQ???");
    }

    @Test
    void historyLeavesTheStoreWithItsWorkloadOrAfterAWeek() throws SQLException {
        fillHistory(fill());
        world.inventory.remove("web-1", world.now);
        world.pass(11 * 60);
        assertThat(storedHistories()).containsExactly("apps/Deployment/shop/api");

        world.now = world.now.plus(Duration.ofDays(8));
        assertThat(storedHistories()).isEmpty();
    }

    private List<String> storedHistories() throws SQLException {
        close();
        List<String> workloads = new ArrayList<>();
        try (var database = DriverManager.getConnection(
                        "jdbc:sqlite:" + directory.resolve(Store.FILE).toUri());
                var statement = database.createStatement();
                var row = statement.executeQuery("SELECT DISTINCT workload FROM activity")) {
            while (row.next()) {
                workloads.add(row.getString(1));
            }
        }
        open();
        return workloads;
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

    @ParameterizedTest
    @ValueSource(ints = {-100, -20, 0, 100})
    void aTimeWithNoReadyPodWhileTheControllerWasDownStartsTheTimerAgainOnAnyClusterClock(int aheadSeconds) {
        FakeAgent agent = fill();
        world.pass(120);
        assertThat(store.flush()).isTrue();
        close();
        world.now = world.now.plusSeconds(15);
        world.inventory.remove("web-1", world.now);
        world.pod("web-2", "node1", "10.0.1.3", world.now.plusSeconds(aheadSeconds), "");
        open();
        agent.connect();
        world.pass(58);
        assertThat(world.state("api")).isEqualTo(State.IDLE);
        assertThat(world.state("web")).isEqualTo(State.UNKNOWN);
        world.pass(4);
        assertThat(world.state("web")).isEqualTo(State.IDLE);
    }

    @Test
    void oneReadyPodThatOutlastsTheControllersAbsenceKeepsTheTimer() {
        FakeAgent agent = fill();
        world.pod("web-2", "node1", "10.0.1.3");
        world.pass(120);
        assertThat(store.flush()).isTrue();
        close();
        world.now = world.now.plusSeconds(15);
        world.inventory.remove("web-1", world.now);
        world.pod("web-3", "node1", "10.0.1.4");
        open();
        agent.connect();
        world.pass(2);
        assertThat(world.state("web")).isEqualTo(State.IDLE);
    }

    @Test
    void aPodThatCameWhileTheControllerWasDownNeedsItsAgentWhateverItsStartSays() {
        FakeAgent agent = fill();
        close();
        world.now = world.now.plusSeconds(10);
        FakeAgent late = world.agent("node2");
        world.now = world.now.plusSeconds(10);
        // To a controller whose clock is behind the cluster's, a pod that ran before that agent did has only just
        // started.
        world.pod("web-2", "node2", "10.0.2.1");
        open();
        agent.connect();
        late.connect();
        world.pass(48);
        assertThat(world.state("api")).isEqualTo(State.IDLE);
        assertThat(world.state("web")).isEqualTo(State.UNKNOWN);
        world.pass(4);
        assertThat(world.state("web")).isEqualTo(State.IDLE);
    }

    @Test
    void aCallToAPodThatNoWatchHadMetIsItsWorkloadsUseAfterARestart() {
        FakeAgent agent = fill();
        world.pass(60);
        Pod unmet = new World().pod("api-2", "node1", "10.0.1.3");
        var call = served(5, "203.0.113.7", unmet, 8080, 1);
        call.getServerBuilder().clearPeer();
        agent.report(call);
        assertThat(store.flush()).isTrue();
        close();
        world.inventory.put(unmet);
        open();
        agent.connect();
        agent.report(call);
        world.pass(58);
        assertThat(world.state("web")).isEqualTo(State.IDLE);
        assertThat(world.state("api")).isEqualTo(State.ACTIVE);
        world.pass(4);
        assertThat(world.state("api")).isEqualTo(State.IDLE);
        assertThat(world.edges())
                .as("its counts, which stay where they were stored")
                .contains("203.0.113.7>10.0.1.3:8080 USE 1/0/0 10/20", "203.0.113.7>api:8080 USE 0/0/0 0/0");
    }

    @Test
    void aRestartWhileTheWatchIsBehindStartsTheTimerAgain() {
        world.pod("api-2", "node1", "10.0.1.3");
        FakeAgent agent = fill();
        world.pass(60);
        // A caller has taken over the address of api-2, and its call to api-3 looks like api's own traffic.
        Pod unmet = new World().pod("api-3", "node1", "10.0.1.4");
        agent.ahead.add(unmet);
        world.pass(2);
        agent.report(served(5, "10.0.1.3", unmet, 8080, 1));
        assertThat(store.flush()).isTrue();
        close();
        agent.ahead.clear();
        world.inventory.put(unmet);
        open();
        agent.connect();
        world.pass(58);
        assertThat(world.state("web")).isEqualTo(State.IDLE);
        assertThat(world.state("api")).isEqualTo(State.UNKNOWN);
        world.pass(4);
        assertThat(world.state("api")).isEqualTo(State.IDLE);
    }

    @Test
    void aClockThatIsAheadOfTheLastControllersStartsTheTimersAgain() {
        FakeAgent agent = fill();
        world.now = world.now.plusSeconds(40);
        agent.coveredFrom = agent.coveredFrom.plusSeconds(40); // to the agent, no time has passed
        restart();
        agent.connect();
        world.pass(58);
        assertThat(world.state("api")).isEqualTo(State.UNKNOWN);
        world.pass(4);
        assertThat(world.state("api")).isEqualTo(State.IDLE);
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 100})
    void aClockThatIsAheadIsNotHiddenByAnswersThatComeLate(int forSeconds) {
        FakeAgent agent = fill();
        world.pass(60);
        assertThat(store.flush()).isTrue();
        world.now = world.now.plusSeconds(3);
        agent.coveredFrom = agent.coveredFrom.plusSeconds(3);
        restart();
        agent.connect();
        for (int second = 0; second < 60; second++) {
            agent.answersTake = Duration.ofSeconds(second < forSeconds ? 4 : 0);
            world.pass(1);
            assertThat(world.state("api")).isEqualTo(State.UNKNOWN);
        }
        world.pass(36);
        assertThat(world.state("api")).isEqualTo(State.IDLE);
    }

    @Test
    void aFirstHeartbeatThatComesLateCostsNoTimer() {
        FakeAgent agent = fill();
        world.pass(60);
        assertThat(store.flush()).isTrue();
        restart();
        agent.connect();
        agent.beat(late -> late.setEcho(Times.proto(world.now.minusSeconds(3)))
                .setCoveredFromAge(Times.age(agent.coveredFrom, world.now.minusSeconds(3))));
        world.pass(2);
        assertThat(world.state("api")).isEqualTo(State.IDLE);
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
