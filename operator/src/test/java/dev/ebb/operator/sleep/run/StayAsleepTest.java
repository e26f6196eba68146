package dev.ebb.operator.sleep.run;

import static dev.ebb.operator.sleep.run.SimulatedNamespace.VISITOR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.api.rule.Wake;
import dev.ebb.common.Counts;
import dev.ebb.common.Peers;
import dev.ebb.controller.use.Clockwork;
import dev.ebb.controller.use.Traffic;
import dev.ebb.controller.use.Use;
import dev.ebb.operator.snapshot.WakerObjects;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerReport;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Machines neither keep a rule awake nor keep waking it. */
class StayAsleepTest {
    private static final String NO_CLOCKWORK = ", keepAwake: {clockwork: false}";

    private final SimulatedNamespace simulation = SimulatedNamespace.shop();

    /** A beat on a kept connection, of an edge that last had anything else at {@code other}. */
    private void beat(Peer client, Peer server, Instant other, int open) {
        Clockwork clockwork =
                new Clockwork(List.of(new Clockwork.Beat(Duration.ofSeconds(20), 16, 9)), other, 1, false, true);
        simulation.traffic.add(new Traffic(
                client,
                server,
                8080,
                Edge.Class.USE,
                simulation.now,
                SimulatedNamespace.START,
                "",
                false,
                new Counts(1, 0, open, 100, 100),
                clockwork));
    }

    private Phase afterMinutesOf(int minutes, Runnable each) {
        for (int i = 0; i < minutes * 60; i += simulation.status().phase() == Phase.STOPPING ? 1 : 60) {
            each.run();
            simulation.pass(simulation.status().phase() == Phase.STOPPING ? "1s" : "1m");
        }
        return simulation.status().phase();
    }

    private Phase withChecks(int open) {
        return afterMinutesOf(20, () -> beat(VISITOR, simulation.peer("web"), SimulatedNamespace.START, open));
    }

    @Test
    void clockworkKeepsItAwakeOnlyUntilTheRuleLeavesThatOutAndThenEndsNoStop() {
        assertThat(withChecks(1)).isEqualTo(Phase.AWAKE);

        simulation.spec += NO_CLOCKWORK;
        assertThat(withChecks(1)).isEqualTo(Phase.ASLEEP);
        assertThat(simulation.status().wakes()).isEmpty();
    }

    @Test
    void aSecondOpenConnectionBesideTheClockworksStillCounts() {
        simulation.spec += NO_CLOCKWORK;

        assertThat(withChecks(2)).isEqualTo(Phase.AWAKE);
        assertThat(simulation.status().reason()).isEqualTo("OpenConnection");
    }

    @Test
    void pingsThatTheWakerCarriesAfterAWakeAreClockworkToo() {
        simulation.spec += NO_CLOCKWORK;
        simulation.asleep().demand = "called";
        simulation.waker.carrying = true;
        Instant woken = simulation.settle().now;

        assertThat(afterMinutesOf(20, () -> {
                    simulation.waker.carriedAt = simulation.now;
                    beat(WakerObjects.peer(SimulatedNamespace.NS, WakerObjects.NAME), simulation.peer("web"), woken, 1);
                }))
                .isEqualTo(Phase.ASLEEP);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMembersPoolThatWasOpenedThroughTheWakerIsNoUse(boolean besideATab) {
        simulation.spec += NO_CLOCKWORK;
        simulation.asleep().demand = "called";
        simulation.waker.carrying = besideATab;
        simulation.waker.membersOpen = 2;
        Instant woken = simulation.settle().now;
        Peer waker = WakerObjects.peer(SimulatedNamespace.NS, WakerObjects.NAME);

        assertThat(afterMinutesOf(20, () -> {
                    beat(waker, simulation.peer("db"), simulation.now, 2);
                    if (besideATab) {
                        simulation.waker.carriedAt = simulation.now;
                        beat(waker, simulation.peer("web"), woken, 1);
                    }
                }))
                .isEqualTo(Phase.ASLEEP);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatAnUnheardWakerMayCarryIsUseThoughAnotherIsHeard(boolean sameDeployment) {
        simulation.asleep().demand = "called";
        simulation.waker.membersOpen = 1;
        simulation.settle();
        FakeWaker unheard = simulation.wakers.get(1);
        unheard.silent = true;
        if (sameDeployment) {
            unheard.deployment = simulation.waker.deployment;
        }
        Peer client = WakerObjects.peer(SimulatedNamespace.NS, unheard.deployment);

        assertThat(afterMinutesOf(20, () -> simulation.connect(client, simulation.peer("web"), 8080)))
                .isEqualTo(Phase.AWAKE);
    }

    @Test
    void aPersonWhomTheWakerCarriesBesideClockworkIsUse() {
        simulation.spec += NO_CLOCKWORK;
        simulation.asleep().demand = "called";
        simulation.waker.carrying = true;
        simulation.settle();

        assertThat(afterMinutesOf(20, () -> {
                    simulation.waker.carriedAt = simulation.now;
                    beat(
                            WakerObjects.peer(SimulatedNamespace.NS, WakerObjects.NAME),
                            simulation.peer("web"),
                            simulation.now,
                            1);
                }))
                .isEqualTo(Phase.AWAKE);
        assertThat(simulation.status().wakes()).hasSize(1);
    }

    @Test
    void whatTheRuleIgnoresIsNoUseAndTheWakerIsToldOfIt() {
        simulation.spec += ", ignore: [{from: shop/uptime, port: 8080}, {from: 203.0.113.0/24, to: shop/web}]";
        App uptime = simulation.outsider("uptime");

        assertThat(afterMinutesOf(20, () -> {
                    simulation.call(uptime.peer(), simulation.peer("api"), 8080);
                    simulation.call(VISITOR, simulation.peer("web"), 8080);
                }))
                .isEqualTo(Phase.ASLEEP);
        assertThat(simulation.waker.route("api").orElseThrow().getIgnoredList())
                .containsExactly(uptime.address(0) + "/32");
    }

    @Test
    void anIgnoreRuleHidesNoOtherCall() {
        simulation.spec += ", ignore: [{from: 203.0.113.0/24, to: shop/web}]";

        assertThat(afterMinutesOf(20, () -> simulation.call(VISITOR, simulation.peer("api"), 8080)))
                .isEqualTo(Phase.AWAKE);
    }

    @Test
    void itsOwnUserAgentsAddToTheKnownOnesAndWebSocketsMayBeRefused() {
        simulation.spec += ", waker: {healthUserAgents: [Examplebot], webSocketsWake: false}";

        WakerPlan.Application plan = simulation.asleep().waker.application();

        assertThat(plan.getHealthAgentsList()).contains("Examplebot", "ELB-HealthChecker/", "Uptime-Kuma/");
        assertThat(plan.getRefuseWebSockets()).isTrue();
    }

    private void wakeJustAfterTheNextStop() {
        while (simulation.status().phase() != Phase.ASLEEP) {
            simulation.pass("30s");
        }
        simulation.demand = "called";
        simulation.pass("1s");
    }

    @Test
    void aRuleThatIsWokenJustAfterEachStopSaysByWhatAndBacksOffUntilItIsEdited() {
        simulation.waker.request = WakerReport.Demand.newBuilder()
                .setMethod("GET")
                .setPath("/ping")
                .setUserAgent("curl/8")
                .build();
        wakeJustAfterTheNextStop();
        wakeJustAfterTheNextStop();
        assertThat(simulation.status().pause()).isNull();
        wakeJustAfterTheNextStop();

        assertThat(simulation.pass("25m").status().reason()).isEqualTo("BackingOff");
        assertThat(simulation.status().message())
                .contains(
                        "last 3 stops",
                        "30m",
                        "203.0.113.9 sent GET /ping as curl/8",
                        "waker.healthPaths: [\"/ping\"]");
        assertThat(simulation.status().wakes()).map(Wake::inARow).containsExactly(3, 2, 1);
        simulation.generation++;
        assertThat(simulation.pass("1m").status().phase()).isEqualTo(Phase.ASLEEP);
    }

    @Test
    void wakesThatComeLongAfterTheStopsAreNoReasonToBackOffAndOnlyTheLastAreKept() {
        for (int i = 0; i < 7; i++) {
            simulation.asleep().pass("10m").demand = "called";
            simulation.pass("1s");
        }

        assertThat(simulation.status().pause()).isNull();
        assertThat(simulation.status().wakes()).hasSize(5);
    }

    @Test
    void wakeEveryWakesItUntilItsConsumerHasOnlyItsWaitingLeft() {
        simulation.spec += ", wakeEvery: 1h, stopAnyway: [worker]";
        Peer worker = simulation.add("Deployment", "worker", 1).peer();
        Peer queue = Peers.of("apps", "Deployment", "brokers", "queue");
        beat(worker, queue, SimulatedNamespace.START, 1);
        assertThat(simulation.asleep().pass("55m").status().phase()).isEqualTo(Phase.ASLEEP);

        simulation.pass("10m");
        assertThat(simulation.status().wakes()).map(Wake::reason).containsExactly("WakeEvery");
        assertThat(afterMinutesOf(30, () -> beat(worker, queue, simulation.now, 1)))
                .isEqualTo(Phase.AWAKE);
        Instant drained = simulation.now;
        assertThat(afterMinutesOf(20, () -> beat(worker, queue, drained, 1))).isEqualTo(Phase.ASLEEP);
    }

    private void scaledObject(String spec, boolean active) {
        simulation.objects.replaceValues(
                "scaledobjects",
                List.of(
                        "{metadata: {name: api}, spec: {scaleTargetRef: {name: api}, %s}, status: {conditions: [{type: Active, status: %b}]}}"
                                .formatted(spec, active)));
    }

    @Test
    void aKedaTriggerIsNotPausedAndWakesItsWorkloadEachTime() {
        String queue = "triggers: [{type: rabbitmq}]";
        scaledObject(queue, true);
        assertThat(simulation.pass("20m").status().reason()).isEqualTo("Triggered");

        for (int i = 0; i < 3; i++) {
            scaledObject(queue, false);
            assertThat(simulation.pass("17m").status().phase()).isEqualTo(Phase.ASLEEP);
            simulation.scale("api", 1, "keda");
            assertThat(simulation.pass("5s").replicas()).containsEntry("web", 3);
        }
        assertThat(simulation.done).doesNotContain("api paused");
        assertThat(simulation.status().pause()).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"triggers: [{type: cpu}]", "minReplicaCount: 1, triggers: [{type: rabbitmq}]"})
    void oneThatWouldKeepAReplicaIsPaused(String spec) {
        scaledObject(spec, spec.contains("cpu"));
        while (simulation.status().phase() == Phase.AWAKE && simulation.done.isEmpty()) {
            simulation.now = simulation.now.plusSeconds(60);
            simulation.step();
        }

        assertThat(simulation.status().workloads()).map(Member::scaler).contains("api");
    }

    @Test
    void aMemberThatIsReadyAndBusyForAMomentAtEachCrashKeepsNothingAwake() {
        App broken = simulation.serve("Deployment", "broken", 1);
        broken.ready = false;
        broken.waiting = "CrashLoopBackOff";

        assertThat(afterMinutesOf(20, () -> {
                    broken.startedAt = simulation.now;
                    simulation.inContainers.add(Use.past(Use.Kind.CPU, broken.peer(), simulation.now, "it starts"));
                }))
                .isEqualTo(Phase.ASLEEP);
    }

    @ParameterizedTest
    @ValueSource(strings = {"CrashLoopBackOff", "ImagePullBackOff"})
    void aMemberThatCannotServeMustStillHaveBeenWatchedForAWindow(String trouble) {
        SimulatedNamespace alone = new SimulatedNamespace();
        App broken = alone.serve("Deployment", "broken", 1);
        broken.ready = false;
        broken.waiting = trouble;
        alone.coveredFrom = alone.now.plus(Duration.ofMinutes(30));

        assertThat(alone.pass("44m").status().reason()).isEqualTo("NotCovered");
        assertThat(alone.pass("2m").status().phase()).isEqualTo(Phase.ASLEEP);
    }

    @Test
    void everyBlockerIsInTheStatusAtOnce() {
        simulation.services.put("web", SimulatedNamespace.SERVICE + ", externalTrafficPolicy: Local");
        simulation.dial(simulation.outsider("direct").peer(), simulation.peer("api"), 8080, "");

        assertThat(simulation.pass("1m").status().blockers())
                .map(RuleStatus.Blocker::reason)
                .containsExactly("NodeLocalService", "DirectCaller");
    }
}
