package dev.ebb.controller.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.controller.use.Use;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Peers;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each kind of use holds against the timer, a stop under way, a request and an unforced window, and yields to force alone. */
class UseTest {
    private static final Peer QUEUE = Peers.of("apps", "StatefulSet", "queues", "jobs");

    private final Stage stage = Stage.shop();

    UseTest() {
        stage.spec += ", suspendCronJobs: true";
        stage.add("CronJob", "report", 1);
        stage.serve("Deployment", "worker", 1);
        stage.services.put("worker", "clusterIPs: [10.96.0.2], ports: [{name: metrics, port: 9090}]");
    }

    private static Arguments use(String reason, Consumer<Stage> now) {
        return Arguments.of(reason, now);
    }

    private static void sample(Stage stage, Use.Kind kind) {
        stage.inContainers.clear();
        stage.inContainers.add(Use.ongoing(kind, stage.peer("db"), stage.now, "seen in a sample"));
    }

    static Stream<Arguments> uses() {
        return Stream.of(
                use("Used", stage -> stage.call(Stage.VISITOR, stage.peer("db"), 8080)),
                use("Working", stage -> stage.call(stage.peer("worker"), QUEUE, 8080)),
                use("Computing", stage -> sample(stage, Use.Kind.CPU)),
                use("Exec", stage -> sample(stage, Use.Kind.EXEC)),
                use(
                        "Exec",
                        stage -> stage.apps.get("db").podStatus =
                                "ephemeralContainerStatuses: [{state: {running: {startedAt: '%s'}}}]"
                                        .formatted(Stage.START)),
                use("JobRunning", stage -> stage.apps.get("report").pods = 1));
    }

    private void goOn(Consumer<Stage> use, int seconds, int every) {
        for (int passed = 0; passed < seconds; passed += every) {
            stage.now = stage.now.plusSeconds(every);
            use.accept(stage);
            stage.settle();
        }
    }

    private void window(boolean force) {
        stage.idleAfter = "";
        stage.spec +=
                ", schedules: [{sleep: '5 10 * * *', wake: '0 13 * * *', timeZone: UTC, force: %b}]".formatted(force);
    }

    @ParameterizedTest
    @MethodSource("uses")
    void itKeepsTheTimerFromRunningOut(String reason, Consumer<Stage> use) {
        goOn(use, 3600, 60);
        assertThat(stage.done).isEmpty();
        assertThat(stage.status().reason()).isEqualTo(reason);
    }

    @ParameterizedTest
    @MethodSource("uses")
    void itEndsAStopThatHasBegun(String reason, Consumer<Stage> use) {
        assertThat(stage.pass("15m3s").status().phase()).isEqualTo(Phase.STOPPING);
        goOn(use, 1, 1);
        assertThat(stage.condition("Idle").reason()).isIn(reason, "Restarted");
        assertThat(stage.pass("20s").status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(stage.events).contains("Waking").doesNotContain("Asleep");
        assertThat(stage.done).doesNotContain("db=0");
    }

    @ParameterizedTest
    @MethodSource("uses")
    void itOutlastsARequestToSleep(String reason, Consumer<Stage> use) {
        use.accept(stage.settle());
        stage.askToSleep();
        goOn(use, 30, 1);
        assertThat(stage.scalings()).as(reason).doesNotContain("db=0", "worker=0");
    }

    @ParameterizedTest
    @MethodSource("uses")
    void anUnforcedWindowWaitsForItToEnd(String reason, Consumer<Stage> use) {
        window(false);
        goOn(use, 1800, 30);
        assertThat(stage.done).isEmpty();
        assertThat(stage.status().reason()).isEqualTo(reason);
        stage.inContainers.clear();
        stage.apps.get("report").pods = 0;
        stage.apps.get("db").podStatus = "";
        stage.asleep();
    }

    @ParameterizedTest
    @MethodSource("uses")
    void onlyForceOverridesIt(String reason, Consumer<Stage> use) {
        window(true);
        goOn(use, 400, 1);
        assertThat(stage.status().phase()).as(reason).isEqualTo(Phase.ASLEEP);
    }

    @Test
    void aWindowWaitsAMinuteAfterUseThatEndedJustBeforeItAndForAnOpenConnection() {
        window(false);
        stage.pass("4m50s").call(Stage.VISITOR, stage.peer("web"), 8080);
        assertThat(stage.pass("59s").status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(stage.pass("1s").status().phase()).isEqualTo(Phase.STOPPING);

        Stage other = Stage.shop();
        other.spec += ", schedules: [{sleep: '5 10 * * *', wake: '0 13 * * *', timeZone: UTC}]";
        other.connect(Stage.VISITOR, other.peer("web"), 8080);
        assertThat(other.pass("59m").status().reason()).isEqualTo("OpenConnection");
    }

    @Test
    void aJobThatIsStartedByHandWakesItAndItsCallsAreNotTheApplicationsOwn() {
        App job = stage.asleep().apps.get("report");
        job.pods = 1;
        assertThat(stage.settle().replicas()).containsEntry("db", 1);
        assertThat(stage.waker.application().getMembersList()).isNotEmpty().doesNotContain(job.address(0));
    }

    @Test
    void cpuCanBeTurnedOff() {
        stage.spec += ", keepAwake: {cpu: false}";
        sample(stage, Use.Kind.CPU);
        stage.asleep();
    }

    @Test
    void aShortWindowWaitsForASampleThatCouldShowTheWorkOfTheLastCall() {
        stage.idleAfter = "idleAfter: 6s,";
        stage.pass("2s").call(Stage.VISITOR, stage.peer("web"), 8080);
        stage.sampledTo = stage.now;
        assertThat(stage.pass("14s").status().reason()).isEqualTo("NotCovered");
        stage.sampledTo = stage.now;
        assertThat(stage.settle().status().phase()).isEqualTo(Phase.STOPPING);
    }

    @Test
    void whatAWorkloadDoesAsItEndsIsNoUse() {
        stage.asleep().call(stage.peer("worker"), QUEUE, 8080);
        sample(stage, Use.Kind.CPU);
        assertThat(stage.pass("1m").status().phase()).isEqualTo(Phase.ASLEEP);
    }

    @Test
    void aServiceThatUsersCallMakesNoWorkerThoughItAlsoServesMetrics() {
        stage.call(stage.peer("web"), stage.peer("worker"), 9090);
        goOn(each -> each.call(each.peer("worker"), QUEUE, 8080), 960, 1);
        assertThat(stage.status().phase()).isEqualTo(Phase.ASLEEP);
    }
}
