package dev.ebb.operator.sleep.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.rule.Phase;
import dev.ebb.common.Peers;
import dev.ebb.controller.use.Use;
import dev.ebb.v1.Peer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each kind of use holds against the timer, a stop under way, a request and an unforced window, and yields to force alone. */
class UseTest {
    private static final Peer QUEUE = Peers.of("apps", "StatefulSet", "queues", "jobs");

    private final SimulatedNamespace simulation = SimulatedNamespace.shop();

    UseTest() {
        simulation.spec += ", suspendCronJobs: true";
        simulation.add("CronJob", "report", 1);
        simulation.serve("Deployment", "worker", 1);
        simulation.services.put("worker", "clusterIPs: [10.96.0.2], ports: [{name: metrics, port: 9090}]");
    }

    private static Arguments use(String reason, Consumer<SimulatedNamespace> now) {
        return Arguments.of(reason, now);
    }

    private static void sample(SimulatedNamespace simulation, Use.Kind kind) {
        simulation.inContainers.clear();
        simulation.inContainers.add(Use.ongoing(kind, simulation.peer("db"), simulation.now, "seen in a sample"));
    }

    static Stream<Arguments> uses() {
        return Stream.of(
                use("Used", simulation -> simulation.call(SimulatedNamespace.VISITOR, simulation.peer("db"), 8080)),
                use("Working", simulation -> simulation.call(simulation.peer("worker"), QUEUE, 8080)),
                use("Computing", simulation -> sample(simulation, Use.Kind.CPU)),
                use("Exec", simulation -> sample(simulation, Use.Kind.EXEC)),
                use(
                        "Exec",
                        simulation -> simulation.apps.get("db").podStatus =
                                "ephemeralContainerStatuses: [{state: {running: {startedAt: '%s'}}}]"
                                        .formatted(SimulatedNamespace.START)),
                use("JobRunning", simulation -> simulation.apps.get("report").pods = 1));
    }

    private void goOn(Consumer<SimulatedNamespace> use, int seconds, int every) {
        for (int passed = 0; passed < seconds; passed += every) {
            simulation.now = simulation.now.plusSeconds(every);
            use.accept(simulation);
            simulation.settle();
        }
    }

    private void window(boolean force) {
        simulation.idleAfter = "";
        simulation.spec +=
                ", schedules: [{sleep: '5 10 * * *', wake: '0 13 * * *', timeZone: UTC, force: %b}]".formatted(force);
    }

    @ParameterizedTest
    @MethodSource("uses")
    void itKeepsTheTimerFromRunningOut(String reason, Consumer<SimulatedNamespace> use) {
        goOn(use, 3600, 60);
        assertThat(simulation.done).isEmpty();
        assertThat(simulation.status().reason()).isEqualTo(reason);
    }

    @ParameterizedTest
    @MethodSource("uses")
    void itEndsAStopThatHasBegun(String reason, Consumer<SimulatedNamespace> use) {
        assertThat(simulation.pass("15m3s").status().phase()).isEqualTo(Phase.STOPPING);
        goOn(use, 1, 1);
        assertThat(simulation.condition("Idle").reason()).isIn(reason, "Restarted");
        assertThat(simulation.pass("20s").status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(simulation.events).contains("Waking").doesNotContain("Asleep");
        assertThat(simulation.done).doesNotContain("db=0");
    }

    @ParameterizedTest
    @MethodSource("uses")
    void itOutlastsARequestToSleep(String reason, Consumer<SimulatedNamespace> use) {
        use.accept(simulation.settle());
        simulation.askToSleep();
        goOn(use, 30, 1);
        assertThat(simulation.scalings()).as(reason).doesNotContain("db=0", "worker=0");
    }

    @ParameterizedTest
    @MethodSource("uses")
    void anUnforcedWindowWaitsForItToEnd(String reason, Consumer<SimulatedNamespace> use) {
        window(false);
        goOn(use, 1800, 30);
        assertThat(simulation.done).isEmpty();
        assertThat(simulation.status().reason()).isEqualTo(reason);
        simulation.inContainers.clear();
        simulation.apps.get("report").pods = 0;
        simulation.apps.get("db").podStatus = "";
        simulation.asleep();
    }

    @ParameterizedTest
    @MethodSource("uses")
    void onlyForceOverridesIt(String reason, Consumer<SimulatedNamespace> use) {
        window(true);
        goOn(use, 400, 1);
        assertThat(simulation.status().phase()).as(reason).isEqualTo(Phase.ASLEEP);
    }

    @Test
    void aWindowWaitsAMinuteAfterUseThatEndedJustBeforeItAndForAnOpenConnection() {
        window(false);
        simulation.pass("4m50s").call(SimulatedNamespace.VISITOR, simulation.peer("web"), 8080);
        assertThat(simulation.pass("59s").status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(simulation.pass("1s").status().phase()).isEqualTo(Phase.STOPPING);

        SimulatedNamespace other = SimulatedNamespace.shop();
        other.spec += ", schedules: [{sleep: '5 10 * * *', wake: '0 13 * * *', timeZone: UTC}]";
        other.connect(SimulatedNamespace.VISITOR, other.peer("web"), 8080);
        assertThat(other.pass("59m").status().reason()).isEqualTo("OpenConnection");
    }

    @Test
    void aJobThatIsStartedByHandWakesItAndItsCallsAreNotTheApplicationsOwn() {
        App job = simulation.asleep().apps.get("report");
        job.pods = 1;
        assertThat(simulation.settle().replicas()).containsEntry("db", 1);
        assertThat(simulation.waker.application().getMembersList()).isNotEmpty().doesNotContain(job.address(0));
    }

    @Test
    void cpuCanBeTurnedOff() {
        simulation.spec += ", keepAwake: {cpu: false}";
        sample(simulation, Use.Kind.CPU);
        simulation.asleep();
    }

    @Test
    void aShortWindowWaitsForASampleThatCouldShowTheWorkOfTheLastCall() {
        simulation.idleAfter = "idleAfter: 6s,";
        simulation.pass("2s").call(SimulatedNamespace.VISITOR, simulation.peer("web"), 8080);
        simulation.sampledTo = simulation.now;
        assertThat(simulation.pass("14s").status().reason()).isEqualTo("NotCovered");
        simulation.sampledTo = simulation.now;
        assertThat(simulation.settle().status().phase()).isEqualTo(Phase.STOPPING);
    }

    @Test
    void whatAWorkloadDoesAsItEndsIsNoUse() {
        simulation.asleep().call(simulation.peer("worker"), QUEUE, 8080);
        sample(simulation, Use.Kind.CPU);
        assertThat(simulation.pass("1m").status().phase()).isEqualTo(Phase.ASLEEP);
    }

    @Test
    void aServiceThatUsersCallMakesNoWorkerThoughItAlsoServesMetrics() {
        simulation.call(simulation.peer("web"), simulation.peer("worker"), 9090);
        goOn(each -> each.call(each.peer("worker"), QUEUE, 8080), 960, 1);
        assertThat(simulation.status().phase()).isEqualTo(Phase.ASLEEP);
    }
}
