package dev.ebb.operator.sleep.run;

import static dev.ebb.operator.sleep.run.SimulatedNamespace.VISITOR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Savings;
import dev.ebb.common.Durations;
import dev.ebb.common.Peers;
import dev.ebb.operator.snapshot.WakerObjects;
import dev.ebb.v1.Peer;
import java.time.Duration;
import org.assertj.core.util.DoubleComparator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimerTest {
    private static final Peer QUEUE = Peers.of("apps", "StatefulSet", "queues", "rabbit");

    private final SimulatedNamespace simulation = SimulatedNamespace.shop();

    private void assertAwakeUntil(String reason, String duration) {
        simulation.now = simulation.now.plus(Durations.parse(duration)).minusSeconds(1);
        assertThat(simulation.settle().status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(simulation.status().reason()).isEqualTo(reason);
        assertThat(simulation.pass("1s").status().phase()).isEqualTo(Phase.STOPPING);
    }

    @Test
    void whatWasNeverVisitedStopsAfterOneCoveredWindow() {
        assertAwakeUntil("NotCovered", "15m");
    }

    @Test
    void useFromOutsideRestartsTheTimerAndChatterDoesNot() {
        simulation.pass("10m").call(VISITOR, simulation.peer("api"), 8080);
        simulation.pass("10m").call(simulation.peer("web"), simulation.peer("api"), 8080);
        assertThat(simulation.settle().status().message()).isEqualTo("used by 203.0.113.9");
        assertAwakeUntil("Used", "5m");
    }

    @Test
    void afterADeadAgentAWholeWindowMustBeCoveredAgain() {
        simulation.doubt = "web: no agent is reporting";
        assertThat(simulation.pass("2h").condition("Idle").status()).isEqualTo("Unknown");
        simulation.doubt = "";
        simulation.coveredFrom = simulation.now;
        assertAwakeUntil("NotCovered", "15m");
    }

    @Test
    void aRolloutRestartsTheTimer() {
        simulation.pass("14m").apps.get("db").image = "v2";
        simulation.settle();
        assertAwakeUntil("Restarted", "15m");
    }

    @ParameterizedTest
    @CsvSource({"'', OpenConnection, 1h", "silentFor: 20m, OpenConnection, 20m", "openConnections: false, Used, 15m"})
    void anOpenConnectionKeepsItAwakeUntilItHasBeenSilentForLong(String setting, String reason, String duration) {
        simulation.spec += ", keepAwake: {" + setting + "}";
        simulation.connect(VISITOR, simulation.peer("web"), 8080);
        assertAwakeUntil(reason, duration);
    }

    @Test
    void aWorkersCallsKeepItAwakeButNotThoseToDnsTelemetryOrItsOwnApplication() {
        Peer worker = simulation.add("Deployment", "worker", 1).peer();
        simulation.pass("5m").call(worker, QUEUE, 5672);
        simulation.pass("5m").call(worker, Peers.address("10.96.0.10"), 53);
        simulation.call(worker, Peers.address("192.0.2.1"), 4317);
        simulation.call(worker, simulation.outsider("collector").peer(), 8429);
        simulation.call(worker, simulation.peer("db"), 8080);
        simulation.call(simulation.peer("api"), QUEUE, 5672);
        assertAwakeUntil("Working", "10m");
    }

    @Test
    void aRuleCanTurnWorkersOff() {
        simulation.spec += ", keepAwake: {workers: false}";
        Peer worker = simulation.add("Deployment", "worker", 1).peer();
        simulation.pass("5m").call(worker, QUEUE, 5672);
        assertAwakeUntil("NotCovered", "10m");
    }

    @Test
    void aStreamThatTheWakerCarriesIsUseForAsLongAsItLastsAndItsLastByteOutlivesTheWaker() {
        simulation.spec += ", keepAwake: {openConnections: false}";
        simulation.asleep().demand = "called";
        simulation.waker.carrying = true;
        for (int minutes = 0; minutes < 60; minutes += 5) {
            simulation.waker.carriedAt = simulation.now;
            assertThat(simulation.pass("5m").status().phase()).isEqualTo(Phase.AWAKE);
        }
        simulation.call(WakerObjects.peer(SimulatedNamespace.NS, WakerObjects.NAME), simulation.peer("web"), 8080);
        simulation.waker.carrying = false;
        assertThat(simulation.pass("10s").waker.runs()).isFalse();
        assertAwakeUntil("Used", "14m50s");
    }

    @Test
    void whatTheWakerPassesOnForAMemberIsNoUse() {
        simulation.asleep().demand = "called";
        simulation.waker.carrying = true;
        simulation
                .pass("10m")
                .connect(WakerObjects.peer(SimulatedNamespace.NS, WakerObjects.NAME), simulation.peer("db"), 8080);
        assertAwakeUntil("Restarted", "5m");
    }

    @Test
    void keepAwakeWakesItAndHoldsUntilItsTime() {
        simulation.asleep().metadata =
                "annotations: {ebb.dev/keep-awake-until: '%s'}".formatted(simulation.now.plus(Duration.ofHours(2)));
        simulation.settle();
        assertAwakeUntil("KeptAwake", "2h");
    }

    @Test
    void dryRunRecordsWhatItWouldHaveDoneAndChangesNothing() {
        simulation.spec += ", mode: DryRun";
        simulation.pass("1h15m").call(VISITOR, simulation.peer("web"), 8080);

        assertThat(simulation.settle().status().wouldHaveSaved())
                .usingRecursiveComparison()
                .withComparatorForType(new DoubleComparator(1e-4), Double.class)
                .isEqualTo(new Savings(1, 1, 3, 6, null, 0, 0));
        assertThat(simulation.events).containsExactly("WouldStop", "WouldWake");
        assertThat(simulation.done).isEmpty();
        assertThat(simulation.status().saved()).isEqualTo(Savings.NOTHING);
    }

    @Test
    void aRequestToSleepSkipsTheTimerOnce() {
        simulation.metadata = "annotations: {ebb.dev/request: sleep 1}";
        assertThat(simulation.pass("30s").status().phase()).isEqualTo(Phase.ASLEEP);
        assertThat(simulation.status().request()).isEqualTo("sleep 1");

        simulation.demand = "called";
        assertThat(simulation.pass("30s").status().phase()).isEqualTo(Phase.AWAKE);
    }

    @Test
    void aPersonsTouchRestartsTheTimerOnceAndWakesIt() {
        simulation.pass("14m").metadata =
                "annotations: {ebb.dev/last-touch: '2026-01-05T10:14:00Z ada ran a command in web-0'}";
        assertThat(simulation.settle().status().message()).isEqualTo("the timer restarted: ada ran a command in web-0");
        assertAwakeUntil("Restarted", "15m");
        simulation.pass("1m").metadata =
                "annotations: {ebb.dev/last-touch: '2026-01-05T10:30:00Z ada changed services/web'}";
        assertThat(simulation.settle().replicas()).containsEntry("web", 3);
    }

    @Test
    void aPortForwardIsAnOpenConnection() {
        simulation.metadata = "annotations: {ebb.dev/last-port-forward: '2026-01-05T10:00:00Z ada forwarded'}";
        assertAwakeUntil("OpenConnection", "1h");
    }

    @ParameterizedTest
    @CsvSource({"annotations, ebb.dev", "annotations, sleepmode.loft.sh", "labels, sleepmode.loft.sh"})
    void anExcludedWorkloadKeepsRunning(String place, String domain) {
        simulation.apps.get("db").metadata = "%s: {%s/exclude: 'true'}".formatted(place, domain);
        assertThat(simulation.asleep().replicas()).containsEntry("web", 0).containsEntry("db", 1);
    }
}
