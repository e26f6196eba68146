package dev.ebb.controller;

import static dev.ebb.controller.World.called;
import static dev.ebb.controller.World.served;
import static dev.ebb.v1.Idleness.State.ACTIVE;
import static dev.ebb.v1.Idleness.State.IDLE;
import static dev.ebb.v1.Idleness.State.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Times;
import dev.ebb.controller.World.FakeAgent;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Heartbeat;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.PodReport;
import dev.ebb.v1.ReportRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The window is one minute. */
class IdlenessTest {
    private final World world = new World(new Controller.Settings(Duration.ofMinutes(10), List.of()));
    private final FakeAgent one = world.agent("node1");
    private final FakeAgent two = world.agent("node2");
    private final Pod web = world.pod("web-1", "node1", "10.0.1.1");
    private final Pod api = world.pod("api-1", "node2", "10.0.2.1");

    private void assertIdleInOneWindow(String workload) {
        world.pass(58);
        assertThat(world.state(workload)).isNotEqualTo(IDLE);
        world.pass(4);
        assertThat(world.state(workload)).isEqualTo(IDLE);
    }

    @Test
    void aWorkloadThatNobodyCallsIsUnknownForOneWindowAndThenIdle() {
        world.pass(2);
        assertThat(world.idleness("api").getReason()).isEqualTo("no use, but covered for only 1s of 1m");
        assertIdleInOneWindow("api");
        assertThat(world.idleness("api").hasLastUsed()).isFalse();
    }

    @Test
    void useResetsTheTimerAndNamesTheCaller() {
        world.pass(100);
        two.report(served(1, "10.0.1.1", api, 8080, 1));
        Idleness used = world.idleness("api");
        assertThat(used.getState()).isEqualTo(ACTIVE);
        assertThat(used.getKeptAwakeByList()).containsExactly(web.workload());
        assertThat(Times.instant(used.getLastUsed())).isEqualTo(world.now);
        assertThat(world.state("web")).isEqualTo(IDLE);
        assertIdleInOneWindow("api");
        assertThat(world.idleness("api").getKeptAwakeByList()).isEmpty();
    }

    @Test
    void probesScrapesLoopbackAndItsOwnReplicasAreNoUse() {
        world.pod("prometheus-1", "node1", "10.0.1.2");
        world.pod("api-2", "node1", "10.0.1.3");
        world.pass(100);
        two.report(
                served(1, "192.0.2.2", api, 8080, 1).setKubelet(true),
                served(2, "10.0.1.2", api, 9090, 1),
                served(3, "127.0.0.1", api, 8080, 1).setClass_(Edge.Class.LOCAL),
                served(4, "10.0.1.3", api, 7946, 1));
        assertThat(world.state("api")).isEqualTo(IDLE);
    }

    @Test
    void aRefusedAttemptIsUse() {
        world.pass(100);
        one.report(called(1, web, "10.0.2.1", 9999, 0).setFailed(1));
        assertThat(world.state("api")).isEqualTo(ACTIVE);
    }

    @Test
    void closingAnOldConnectionIsNoUse() {
        two.report(served(1, "10.0.1.1", api, 8080, 1).setOpen(1));
        world.pass(100);
        var age = Times.proto(Duration.ofMillis(99_900));
        two.report(served(1, "10.0.1.1", api, 8080, 1).setFirstSeenAge(age).setLastSeenAge(age));
        assertThat(world.state("api")).isEqualTo(IDLE);
    }

    @Test
    void withAnAgentGoneOnlyItsWorkloadsAreUnknownAndANewOneStartsTheirTimersAgain() {
        world.pass(100);
        two.disconnect();
        assertThat(world.state("web")).isEqualTo(IDLE);
        assertThat(world.idleness("api"))
                .extracting(Idleness::getState, Idleness::getReason)
                .containsExactly(UNKNOWN, "no agent is reporting for pod api-1 on node node2");
        world.pass(100);
        world.agent("node2");
        assertIdleInOneWindow("api");
    }

    @Test
    void anAgentThatReturnsAndVouchesForItsAbsenceCostsTheTimerNothing() {
        world.pass(30);
        two.disconnect();
        world.pass(40);
        two.connect();
        world.pass(1);
        assertThat(world.state("api")).isEqualTo(IDLE);
        assertThat(world.map().getGapsList()).isEmpty();
    }

    @Test
    void aDelayedHeartbeatDoesNotLookFresh() {
        world.pass(100);
        Heartbeat.Builder delayed = two.heartbeat();
        world.agents.remove(two);
        world.pass(20);
        two.ingest.accept(ReportRequest.newBuilder().setHeartbeat(delayed).build());
        assertThat(world.state("api")).isEqualTo(UNKNOWN);
    }

    @Test
    void aYoungAgentsLastHeartbeatHidesNoGapByComingLate() {
        world.pass(3);
        Heartbeat.Builder delayed = two.heartbeat();
        Instant ended = world.now;
        world.agents.remove(two);
        world.pass(30);
        two.ingest.accept(ReportRequest.newBuilder().setHeartbeat(delayed).build());
        two.disconnect();

        world.agent("node2");

        assertThat(world.map().getGapsList())
                .singleElement()
                .extracting(Gap::getFrom, Gap::getTo)
                .containsExactly(Times.proto(ended), Times.proto(world.now));
    }

    @Test
    void aRolloutKeepsTheTimerAndTheLastUse() {
        world.pass(10);
        two.report(served(1, "10.0.1.1", api, 8080, 1));
        Instant used = world.now;
        world.pass(30);
        world.pod("api-2", "node1", "10.0.1.2");
        world.pass(1);
        world.inventory.remove("api-1", world.now);
        world.pass(30);
        assertThat(world.state("api")).isEqualTo(IDLE);
        assertThat(Times.instant(world.idleness("api").getLastUsed())).isEqualTo(used);
    }

    @Test
    void aPodThatCameAndWentOnANodeWithNoAgentStartsTheTimerAgain() {
        world.pass(100);
        world.pod("api-2", "node3", "10.0.3.1");
        world.pass(2);
        world.inventory.remove("api-2", world.now);
        assertIdleInOneWindow("api");
    }

    /** A new pod of api, which so far only its agent knows of. */
    private Pod podAheadOfTheWatch() {
        Pod pod = new World().pod("api-3", "node2", "10.0.2.3");
        two.ahead.add(pod);
        return pod;
    }

    @Test
    void aCallerAtTheAddressOfAnEndedReplicaIsNotTakenForIdlenessWhileTheWatchIsBehind() {
        world.pod("api-2", "node1", "10.0.1.2");
        world.pass(100);
        Instant reused = world.now;
        Pod called = podAheadOfTheWatch();
        world.pass(2);
        two.report(served(1, "10.0.1.2", called, 8080, 1));
        assertThat(world.idleness("api"))
                .extracting(Idleness::getState, Idleness::getReason)
                .containsExactly(UNKNOWN, "the controller's watch is behind: it has not told of pod api-3");
        assertThat(world.state("web")).isEqualTo(IDLE);

        world.inventory.remove("api-2", reused);
        world.pod("batch-1", "node1", "10.0.1.2");
        world.inventory.put(called);
        world.pass(1);
        assertThat(world.idleness("api").getKeptAwakeByList()).containsExactly(World.workload("batch"));
    }

    @Test
    void aWatchThatCatchesUpCostsTheTimerNothing() {
        world.pass(100);
        Pod pod = podAheadOfTheWatch();
        world.pass(20);
        assertThat(world.state("api")).isEqualTo(UNKNOWN);
        world.inventory.put(pod);
        assertThat(world.state("api")).isEqualTo(IDLE);
    }

    @Test
    void aPodThatTheWatchNeverMeetsStartsTheTimerAgain() {
        world.pass(100);
        podAheadOfTheWatch();
        world.pass(20);
        two.ahead.clear();
        assertIdleInOneWindow("api");
    }

    @Test
    void aPodThatTheWatchHasNotMetIsADoubtAgainWhenItsAgentSpeaksAfterASilence() {
        world.pass(100);
        podAheadOfTheWatch();
        world.pass(2);
        world.agents.remove(two);
        world.pass(10);
        world.agents.add(two);
        world.pass(100);

        assertThat(world.idleness("api").getReason()).contains("has not told of pod api-3");
    }

    @Test
    void aLongDoubtEndsAsSoonAsItsCauseDoesThoughNoPodChanges() {
        world.pass(100);
        two.disconnect();
        world.pass(100);
        assertThat(world.idleness("api").getReason()).startsWith("no agent is reporting for pod api-1");

        two.connect();
        two.beat(_ -> {});
        assertThat(world.state("api")).isEqualTo(IDLE);
    }

    @Test
    void timeWithNoPodReadyIsNotCovered() {
        world.pass(100);
        world.pod("api-1", "node2", "10.0.2.1", null, "");
        world.pass(100);
        assertThat(world.idleness("api").getReason()).startsWith("no pod is ready");
        world.pod("api-1", "node2", "10.0.2.1");
        assertIdleInOneWindow("api");
    }

    @Test
    void timeWithNoPodReadyIsWatchedWhateverItsAgentDoes() {
        world.pass(10);
        world.pod("api-1", "node2", "10.0.2.1", null, "");
        world.pass(10);
        two.disconnect();
        world.pass(100);
        assertThat(wasWatchedFor(110)).isTrue();
        assertThat(wasWatchedFor(130)).as("before the controller's start").isFalse();
    }

    @Test
    void aPodThatWasReadyWithNoAgentIsWatchedOnlyFromWhenItBroke() {
        world.pass(100);
        two.disconnect();
        world.pass(100);
        assertThat(wasWatchedFor(0)).isFalse();
        world.pod("api-1", "node2", "10.0.2.1", null, "");
        world.pass(30);
        assertThat(wasWatchedFor(28)).isTrue();
        assertThat(wasWatchedFor(31)).isFalse();
    }

    @Test
    void aNewAgentDoesNotVouchForWhatABrokenPodDidBefore() {
        world.pass(100);
        world.pod("api-1", "node2", "10.0.2.1", null, "");
        world.pass(2);
        two.disconnect();
        world.agent("node2");
        world.pass(30);
        assertThat(wasWatchedFor(28)).isTrue();
        assertThat(wasWatchedFor(35)).isFalse();
    }

    private boolean wasWatchedFor(int seconds) {
        return world.controller
                .usage(Set.of(api.workload()))
                .wasWatchedSince(api.workload(), world.now.minusSeconds(seconds));
    }

    @Test
    void aSandboxedPodIsUnknownWithTheReason() {
        world.pod("api-2", "node2", "10.0.2.2", world.now, "it runs under RuntimeClass gvisor");
        world.pass(100);
        assertThat(world.state("api")).isEqualTo(UNKNOWN);
        assertThat(world.idleness("api").getReason()).contains("api-2", "RuntimeClass gvisor");
    }

    @Test
    void anAgentCannotVouchForAnotherNodesPod() {
        world.agents.clear();
        for (int i = 0; i < 100; i++) {
            world.pass(1);
            one.beat(beat -> beat.getPodsBuilder()
                    .addPods(PodReport.newBuilder().setUid("api-1").setWorkload(api.workload())));
        }
        assertThat(world.state("web")).isEqualTo(IDLE);
        assertThat(world.state("api")).isEqualTo(UNKNOWN);
    }

    @Test
    void edgesThatTheAgentDroppedUnsentAreAGapAndStartTheTimerAgain() {
        world.pass(100);
        two.beat(beat -> beat.setRevision(50).setForgottenRevision(40).setForgottenAge(Times.proto(Duration.ZERO)));
        assertThat(world.map().getGapsList()).extracting(Gap::getKind).containsExactly(Gap.Kind.LOST);
        assertIdleInOneWindow("api");
    }

    @Test
    void aControllerWithNoHistoryWaitsAWholeWindowWhateverTheAgentsVouchFor() {
        world.pass(100);
        world.controller = new Controller(world.inventory, world, Controller.Settings.DEFAULT);
        world.agents.forEach(FakeAgent::connect);
        assertIdleInOneWindow("api");
    }

    @Test
    void aWindowLongerThanTheRetentionIsNeverIdle() {
        two.report(served(1, "10.0.1.1", api, 8080, 1));
        world.pass(15 * 60);
        assertThat(world.idleness(Duration.ofMinutes(12)))
                .hasSize(2)
                .allMatch(workload ->
                        workload.getState() == UNKNOWN && workload.getReason().contains("--retention"));
    }

    @Test
    void aWorkloadWithNoPodsIsListedAndADeletedOneIsNot() {
        world.inventory.putWorkload("uid-cron", World.workload("cron"));
        world.inventory.remove("api-1", world.now);
        world.pass(100);
        assertThat(world.idleness(World.WINDOW)).extracting(Idleness::getName).containsExactly("cron", "web");
        assertThat(world.state("cron")).isEqualTo(UNKNOWN);
    }
}
