package dev.ebb.controller.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.controller.use.Traffic;
import dev.ebb.inventory.Program;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Counts;
import dev.ebb.wire.Peers;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeftRunningTest {
    private static final Peer BROKER = Peers.of("apps", "StatefulSet", "queues", "broker");
    private static final Peer EDGE = Peers.address("198.51.100.7");

    private final Stage stage = Stage.shop();

    private void dbHasNoVolume() {
        stage.apps.get("db").programs = List.of(new Program(Program.Kind.EPHEMERAL_STORE, 0));
    }

    @Test
    void aStoreWithNoVolumeRunsOnAlsoInAForcedWindowAndTheRestSleepsAndWakes() {
        dbHasNoVolume();
        stage.spec += ", schedules: [{sleep: '0 10 * * *', wake: '0 11 * * *', timeZone: UTC, force: true}]";
        assertThat(stage.asleep().replicas()).isEqualTo(Map.of("web", 0, "api", 0, "db", 1));
        assertThat(stage.leftRunning()).containsExactly("db EphemeralData");
        assertThat(stage.waker.isIn("db")).isFalse();
        assertThat(stage.events).containsOnlyOnce("LeftRunning");
        assertThat(stage.pass("50m").replicas()).isEqualTo(Map.of("web", 3, "api", 2, "db", 1));
    }

    @Test
    void stopAnywayOverridesItAlsoWhenItIsAddedDuringSleep() {
        dbHasNoVolume();
        stage.asleep().spec += ", stopAnyway: [db]";
        assertThat(stage.asleep().replicas()).containsEntry("db", 0);
        assertThat(stage.leftRunning()).isEmpty();
    }

    @Test
    void aConsumerRunsOnWithWhatItKeepsCallingAndItsLaterCallsWakeTheRest() {
        Peer worker = stage.add("Deployment", "worker", 1).peer();
        stage.connect(worker, BROKER, 6379);
        stage.connect(worker, stage.peer("db"), 8080);
        stage.call(worker, stage.peer("api"), 8080);
        assertThat(stage.asleep().replicas()).isEqualTo(Map.of("web", 0, "api", 0, "db", 1, "worker", 1));
        assertThat(stage.leftRunning()).containsExactly("db StillCalled", "worker Consumer");
        assertThat(stage.waker.application().getMembersList())
                .doesNotContain(stage.apps.get("worker").address(0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"keepAwake: {workers: false}", "stopAnyway: [worker]"})
    void aConsumerIsStoppedWhereTheRuleSaysSoWhateverItsHeartbeats(String setting) {
        stage.spec += ", " + setting;
        Peer worker = stage.add("Deployment", "worker", 1).peer();
        stage.connect(worker, BROKER, 5672);
        stage.pass("10m").connect(worker, BROKER, 5672);
        assertThat(stage.pass("6m").replicas()).containsEntry("worker", 0);
    }

    @Test
    void anExposedWorkloadIsAConsumerOnlyOfABrokerToWhichItDoesNotMostlyPublish() {
        stage.connect(stage.peer("db"), BROKER, 6379);
        stage.traffic.add(new Traffic(
                stage.peer("web"),
                BROKER,
                9092,
                Edge.Class.USE,
                stage.now,
                stage.now,
                "",
                true,
                new Counts(1, 0, 1, 900_000, 5_000)));
        stage.connect(stage.peer("api"), BROKER, 4222);
        assertThat(stage.asleep().leftRunning()).containsExactly("api Consumer");
    }

    @Test
    void aWorkerOfTheApplicationsOwnStoreSleepsUnlessOthersWriteToThat() {
        dbHasNoVolume();
        stage.connect(stage.add("Deployment", "worker", 1).peer(), stage.peer("db"), 8080);
        assertThat(stage.pass("1m").leftRunning()).containsExactly("db EphemeralData");
        stage.call(Peers.of("apps", "Deployment", "bi", "reports"), stage.peer("db"), 8080);
        assertThat(stage.asleep().leftRunning()).containsExactly("db EphemeralData", "worker Consumer");
    }

    @Test
    void anApplicationBehindATunnelIsKnownByItsSidecarsCalls() {
        App web = stage.apps.get("web");
        web.programs = List.of(Program.OTHER, Program.OTHER);
        stage.connect(web.peer(), EDGE, 443);
        assertThat(stage.pass("20s").leftRunning()).isEmpty();
        stage.traffic.add(
                new Traffic(web.peer(), web.peer(), 8080, Edge.Class.LOCAL, stage.now, null, "", false, Counts.ZERO));
        assertThat(stage.pass("20s").leftRunning()).contains("web Tunnel");
        web.programs = List.of(new Program(Program.Kind.OTHER, 1), Program.OTHER);
        assertThat(stage.pass("20s").leftRunning())
                .as("an exec probe makes such calls")
                .isEmpty();
    }

    @Test
    void aRuleWithNothingElseSaysWhy() {
        dbHasNoVolume();
        stage.spec = "workloads: [{kind: StatefulSet, name: db}]";
        assertThat(stage.pass("1h").status().message()).contains("db is left running", "stopAnyway");
        assertThat(stage.done).isEmpty();
    }
}
