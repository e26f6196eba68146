package dev.ebb.operator.sleep.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Counts;
import dev.ebb.common.Peers;
import dev.ebb.controller.use.Traffic;
import dev.ebb.inventory.Program;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeftRunningTest {
    private static final Peer BROKER = Peers.of("apps", "StatefulSet", "queues", "broker");
    private static final Peer EDGE = Peers.address("198.51.100.7");

    private final SimulatedNamespace simulation = SimulatedNamespace.shop();

    private void dbHasNoVolume() {
        simulation.apps.get("db").programs = List.of(new Program(Program.Kind.EPHEMERAL_STORE, 0));
    }

    @Test
    void aStoreWithNoVolumeRunsOnAlsoInAForcedWindowAndTheRestSleepsAndWakes() {
        dbHasNoVolume();
        simulation.spec += ", schedules: [{sleep: '0 10 * * *', wake: '0 11 * * *', timeZone: UTC, force: true}]";
        assertThat(simulation.asleep().replicas()).isEqualTo(Map.of("web", 0, "api", 0, "db", 1));
        assertThat(simulation.leftRunning()).containsExactly("db EphemeralData");
        assertThat(simulation.waker.isIn("db")).isFalse();
        assertThat(simulation.events).containsOnlyOnce("LeftRunning");
        assertThat(simulation.pass("50m").replicas()).isEqualTo(Map.of("web", 3, "api", 2, "db", 1));
    }

    @Test
    void stopAnywayOverridesItAlsoWhenItIsAddedDuringSleep() {
        dbHasNoVolume();
        simulation.asleep().spec += ", stopAnyway: [db]";
        assertThat(simulation.asleep().replicas()).containsEntry("db", 0);
        assertThat(simulation.leftRunning()).isEmpty();
    }

    @Test
    void aConsumerRunsOnWithWhatItKeepsCallingAndItsLaterCallsWakeTheRest() {
        Peer worker = simulation.add("Deployment", "worker", 1).peer();
        simulation.connect(worker, BROKER, 6379);
        simulation.connect(worker, simulation.peer("db"), 8080);
        simulation.call(worker, simulation.peer("api"), 8080);
        assertThat(simulation.asleep().replicas()).isEqualTo(Map.of("web", 0, "api", 0, "db", 1, "worker", 1));
        assertThat(simulation.leftRunning()).containsExactly("db StillCalled", "worker Consumer");
        assertThat(simulation.waker.application().getMembersList())
                .doesNotContain(simulation.apps.get("worker").address(0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"keepAwake: {workers: false}", "stopAnyway: [worker]"})
    void aConsumerIsStoppedWhereTheRuleSaysSoWhateverItsHeartbeats(String setting) {
        simulation.spec += ", " + setting;
        Peer worker = simulation.add("Deployment", "worker", 1).peer();
        simulation.connect(worker, BROKER, 5672);
        simulation.pass("10m").connect(worker, BROKER, 5672);
        assertThat(simulation.pass("6m").replicas()).containsEntry("worker", 0);
    }

    @Test
    void anExposedWorkloadIsAConsumerOnlyOfABrokerToWhichItDoesNotMostlyPublish() {
        simulation.connect(simulation.peer("db"), BROKER, 6379);
        simulation.traffic.add(new Traffic(
                simulation.peer("web"),
                BROKER,
                9092,
                Edge.Class.USE,
                simulation.now,
                simulation.now,
                "",
                true,
                new Counts(1, 0, 1, 900_000, 5_000),
                null));
        simulation.connect(simulation.peer("api"), BROKER, 4222);
        assertThat(simulation.asleep().leftRunning()).containsExactly("api Consumer");
    }

    @Test
    void aWorkerOfTheApplicationsOwnStoreSleepsUnlessOthersWriteToThat() {
        dbHasNoVolume();
        simulation.connect(simulation.add("Deployment", "worker", 1).peer(), simulation.peer("db"), 8080);
        assertThat(simulation.pass("1m").leftRunning()).containsExactly("db EphemeralData");
        simulation.call(Peers.of("apps", "Deployment", "bi", "reports"), simulation.peer("db"), 8080);
        assertThat(simulation.asleep().leftRunning()).containsExactly("db EphemeralData", "worker Consumer");
    }

    @Test
    void anApplicationBehindATunnelIsKnownByItsSidecarsCalls() {
        App web = simulation.apps.get("web");
        web.programs = List.of(Program.OTHER, Program.OTHER);
        simulation.connect(web.peer(), EDGE, 443);
        assertThat(simulation.pass("20s").leftRunning()).isEmpty();
        simulation.traffic.add(new Traffic(
                web.peer(), web.peer(), 8080, Edge.Class.LOCAL, simulation.now, null, "", false, Counts.ZERO, null));
        assertThat(simulation.pass("20s").leftRunning()).contains("web Tunnel");
        web.programs = List.of(new Program(Program.Kind.OTHER, 1), Program.OTHER);
        assertThat(simulation.pass("20s").leftRunning())
                .as("an exec probe makes such calls")
                .isEmpty();
    }

    @Test
    void aRuleWithNothingElseSaysWhy() {
        dbHasNoVolume();
        simulation.spec = "workloads: [{kind: StatefulSet, name: db}]";
        assertThat(simulation.pass("1h").status().message()).contains("db is left running", "stopAnyway");
        assertThat(simulation.done).isEmpty();
    }
}
