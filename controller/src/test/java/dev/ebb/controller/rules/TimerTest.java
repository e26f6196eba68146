package dev.ebb.controller.rules;

import static dev.ebb.controller.rules.Stage.VISITOR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.v1.Peer;
import dev.ebb.wire.Durations;
import dev.ebb.wire.Peers;
import java.time.Duration;
import org.assertj.core.util.DoubleComparator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimerTest {
    private static final Peer QUEUE = Peers.of("apps", "StatefulSet", "queues", "rabbit");

    private final Stage stage = Stage.shop();

    private void assertAwakeUntil(String reason, String duration) {
        stage.now = stage.now.plus(Durations.parse(duration)).minusSeconds(1);
        assertThat(stage.settle().status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(stage.status().reason()).isEqualTo(reason);
        assertThat(stage.pass("1s").status().phase()).isEqualTo(Phase.STOPPING);
    }

    @Test
    void whatWasNeverVisitedStopsAfterOneCoveredWindow() {
        assertAwakeUntil("NotCovered", "15m");
    }

    @Test
    void useFromOutsideRestartsTheTimerAndChatterDoesNot() {
        stage.pass("10m").call(VISITOR, stage.peer("api"), 8080);
        stage.pass("10m").call(stage.peer("web"), stage.peer("api"), 8080);
        assertThat(stage.settle().status().message()).isEqualTo("used by 203.0.113.9");
        assertAwakeUntil("Used", "5m");
    }

    @Test
    void afterADeadAgentAWholeWindowMustBeCoveredAgain() {
        stage.doubt = "web: no agent is reporting";
        assertThat(stage.pass("2h").condition("Idle").status()).isEqualTo("Unknown");
        stage.doubt = "";
        stage.coveredFrom = stage.now;
        assertAwakeUntil("NotCovered", "15m");
    }

    @Test
    void aRolloutRestartsTheTimer() {
        stage.pass("14m").apps.get("db").image = "v2";
        stage.settle();
        assertAwakeUntil("Restarted", "15m");
    }

    @ParameterizedTest
    @CsvSource({"'', OpenConnection, 1h", "silentFor: 20m, OpenConnection, 20m", "openConnections: false, Used, 15m"})
    void anOpenConnectionKeepsItAwakeUntilItHasBeenSilentForLong(String setting, String reason, String duration) {
        stage.spec += ", keepAwake: {" + setting + "}";
        stage.connect(VISITOR, stage.peer("web"), 8080);
        assertAwakeUntil(reason, duration);
    }

    @Test
    void aWorkersCallsKeepItAwakeButNotThoseToDnsTelemetryOrItsOwnApplication() {
        Peer worker = stage.add("Deployment", "worker", 1).peer();
        stage.pass("5m").call(worker, QUEUE, 5672);
        stage.pass("5m").call(worker, Peers.address("10.96.0.10"), 53);
        stage.call(worker, Peers.address("192.0.2.1"), 4317);
        stage.call(worker, stage.outsider("collector").peer(), 8429);
        stage.call(worker, stage.peer("db"), 8080);
        stage.call(stage.peer("api"), QUEUE, 5672);
        assertAwakeUntil("Working", "10m");
    }

    @Test
    void aRuleCanTurnWorkersOff() {
        stage.spec += ", keepAwake: {workers: false}";
        Peer worker = stage.add("Deployment", "worker", 1).peer();
        stage.pass("5m").call(worker, QUEUE, 5672);
        assertAwakeUntil("NotCovered", "10m");
    }

    @Test
    void aStreamThatTheWakerCarriesIsUseForAsLongAsItLastsAndItsLastByteOutlivesTheWaker() {
        stage.spec += ", keepAwake: {openConnections: false}";
        stage.asleep().demand = "called";
        stage.waker.carrying = true;
        for (int minutes = 0; minutes < 60; minutes += 5) {
            stage.waker.carriedAt = stage.now;
            assertThat(stage.pass("5m").status().phase()).isEqualTo(Phase.AWAKE);
        }
        stage.call(WakerDeployment.peer(Stage.NS), stage.peer("web"), 8080);
        stage.waker.carrying = false;
        assertThat(stage.pass("10s").waker.runs()).isFalse();
        assertAwakeUntil("Used", "14m50s");
    }

    @Test
    void whatTheWakerPassesOnForAMemberIsNoUse() {
        stage.asleep().demand = "called";
        stage.waker.carrying = true;
        stage.pass("10m").connect(WakerDeployment.peer(Stage.NS), stage.peer("db"), 8080);
        assertAwakeUntil("Restarted", "5m");
    }

    @Test
    void keepAwakeWakesItAndHoldsUntilItsTime() {
        stage.asleep().metadata =
                "annotations: {ebb.dev/keep-awake-until: '%s'}".formatted(stage.now.plus(Duration.ofHours(2)));
        stage.settle();
        assertAwakeUntil("KeptAwake", "2h");
    }

    @Test
    void dryRunRecordsWhatItWouldHaveDoneAndChangesNothing() {
        stage.spec += ", mode: DryRun";
        stage.pass("1h15m").call(VISITOR, stage.peer("web"), 8080);

        assertThat(stage.settle().status().wouldHaveSaved())
                .usingRecursiveComparison()
                .withComparatorForType(new DoubleComparator(1e-4), Double.class)
                .isEqualTo(new Saved(1, 1, 3, 6, null, 0, 0));
        assertThat(stage.events).containsExactly("WouldStop", "WouldWake");
        assertThat(stage.done).isEmpty();
        assertThat(stage.status().saved()).isEqualTo(Saved.NOTHING);
    }

    @Test
    void aRequestToSleepSkipsTheTimerOnce() {
        stage.metadata = "annotations: {ebb.dev/request: sleep 1}";
        assertThat(stage.pass("30s").status().phase()).isEqualTo(Phase.ASLEEP);
        assertThat(stage.status().request()).isEqualTo("sleep 1");

        stage.demand = "called";
        assertThat(stage.pass("30s").status().phase()).isEqualTo(Phase.AWAKE);
    }

    @Test
    void aPersonsTouchRestartsTheTimerOnceAndWakesIt() {
        stage.pass("14m").metadata =
                "annotations: {ebb.dev/last-touch: '2026-01-05T10:14:00Z ada ran a command in web-0'}";
        assertThat(stage.settle().status().message()).isEqualTo("the timer restarted: ada ran a command in web-0");
        assertAwakeUntil("Restarted", "15m");
        stage.pass("1m").metadata =
                "annotations: {ebb.dev/last-touch: '2026-01-05T10:30:00Z ada changed services/web'}";
        assertThat(stage.settle().replicas()).containsEntry("web", 3);
    }

    @Test
    void aPortForwardIsAnOpenConnection() {
        stage.metadata = "annotations: {ebb.dev/last-port-forward: '2026-01-05T10:00:00Z ada forwarded'}";
        assertAwakeUntil("OpenConnection", "1h");
    }

    @ParameterizedTest
    @CsvSource({"annotations, ebb.dev", "annotations, sleepmode.loft.sh", "labels, sleepmode.loft.sh"})
    void anExcludedWorkloadKeepsRunning(String place, String domain) {
        stage.apps.get("db").metadata = "%s: {%s/exclude: 'true'}".formatted(place, domain);
        assertThat(stage.asleep().replicas()).containsEntry("web", 0).containsEntry("db", 1);
    }
}
