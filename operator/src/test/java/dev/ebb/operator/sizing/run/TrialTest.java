package dev.ebb.operator.sizing.run;

import static dev.ebb.operator.sizing.run.SimulatedWorkload.MI;
import static dev.ebb.operator.sizing.run.SimulatedWorkload.tree;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.api.scaler.ScalerStatus;
import dev.ebb.common.RequestAndLimit;
import dev.ebb.common.ResourceRequests;
import dev.ebb.controller.usage.UsageProfile;
import dev.ebb.controller.usage.UsageProfiles;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.read.PodReader;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.resources.ContainerResources;
import dev.ebb.operator.sizing.decide.PodSizes;
import dev.ebb.operator.sizing.run.SimulatedWorkload.Fate;
import dev.ebb.v1.ContainerSample;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrialTest {
    private final SimulatedWorkload shop = new SimulatedWorkload().uses("1d", 100, 100, true);
    private final ContainerResources good = shop.template;

    private void breaksWhenCut(Fate fate) {
        shop.program = sizes -> sizes.memory().limit() < good.memory().limit() ? fate : Fate.RUNS;
    }

    private String state() {
        return shop.status.text("trial", "state");
    }

    private void assertUndoneForGood() {
        assertThat(state()).isEqualTo("Undone");
        assertThat(shop.template).isEqualTo(good);
        assertThat(shop.pods).containsOnly(good);
        shop.done.clear();
        shop.profile = new UsageProfile();
        shop.scalerGeneration++;
        assertThat(shop.uses("2d", 100, 100, true).step()).isEqualTo("Undone");
        assertThat(shop.done).isEmpty();
        assertThat(shop.events).containsOnlyOnce("Undone");
    }

    @ParameterizedTest
    @CsvSource({
        "KILLED, 5s, ran out of memory",
        "CRASHES, 5s, exit code 1",
        "HANGS, 2m, not been ready",
        "UNSCHEDULED, 5m, no node"
    })
    void aCutThatBreaksItsPodsIsUndoneAndNotMadeAgain(Fate fate, String time, String cause) {
        breaksWhenCut(fate);
        assertThat(shop.step()).isEqualTo("RolledOut");
        assertThat(shop.after(time).step()).isEqualTo("Undone");
        assertThat(shop.status.text("message")).contains(cause, "memory limit 1Gi to 512Mi");
        assertUndoneForGood();
    }

    private ResourceRequests freed() {
        Pod pod = new PodReader(shop.pod(0, "Running"), Instant.EPOCH).read().in(shop.peer());
        ScalerStatus status = KubeJson.read(shop.status, ScalerStatus.class);
        return new PodSizes(Map.of(shop.peer(), status), new UsageProfiles(Inventory.fixed(), 100), Duration.ZERO)
                .freed(pod);
    }

    @Test
    void savingsCountFromTheFirstRequestsThroughEachCutAndNotForSomebodyElsesChange() {
        for (int cut = 0; cut < 2; cut++) {
            assertThat(shop.step()).isEqualTo("RolledOut");
            assertThat(freed().memoryBytes()).isPositive().isEqualTo((double)
                    (good.memory().request() - shop.template.memory().request()));
            shop.after("1h").step();
            shop.uses("20d", 20, 40, true);
        }

        shop.sized(7, 0, 7, 0);
        assertThat(freed()).isEqualTo(ResourceRequests.NONE);
    }

    @Test
    void aSlowPodGetsLongerWhileAnotherServes() {
        breaksWhenCut(Fate.HANGS);
        shop.step();
        shop.program = _ -> Fate.RUNS;
        shop.replace(1);
        assertThat(shop.after("4m").step()).isEqualTo("OnTrial");
        assertThat(shop.after("1m").step()).isEqualTo("Undone");
    }

    @Test
    void aRaiseMayFollowAnUndoAndTheFloorStillShows() {
        breaksWhenCut(Fate.CRASHES);
        shop.step();
        shop.after("5s").step();
        assertThat(shop.uses("1d", 1500, 100, true).step()).isEqualTo("RolledOut");
        assertThat(shop.template.memory()).isEqualTo(good.memory());
        assertThat(shop.uses("10m", 1500, 100, true).step()).isEqualTo("AtFloor");
    }

    @Test
    void aStatefulSetsBrokenPodsAreDeleted() {
        shop.kind = "StatefulSet";
        breaksWhenCut(Fate.CRASHES);
        shop.step();
        shop.after("5s").step();
        shop.after("5s").step();
        assertThat(shop.done).containsExactly("rollout", "rollout", "replace 0", "replace 1");
        assertUndoneForGood();
    }

    @Test
    void aLimitThatWasCutInPlaceIsOnTrialUntilARestart() {
        shop.mode = "InPlaceOrRecreate";
        breaksWhenCut(Fate.CRASHES);
        shop.step();
        shop.uses("3d", 100, 100, true).step();
        assertThat(state()).isEqualTo("AwaitingRestart");
        shop.restart(0);
        shop.after("5s").step();
        assertThat(shop.done).containsExactly("resize 0", "resize 1", "replace 0", "resize 1");
        assertUndoneForGood();
    }

    @Test
    void aGoodRestartEndsThatTrial() {
        shop.mode = "InPlaceOrRecreate";
        shop.step();
        shop.after("1h").restart(1);
        shop.after("10m").step();
        assertThat(state()).isEqualTo("Passed");
    }

    @Test
    void aChangeMadeDuringSleepIsOnTrialAtTheWake() {
        shop.pods.clear();
        breaksWhenCut(Fate.KILLED);
        shop.step();
        assertThat(shop.after("3d").step()).isEqualTo("OnTrial");
        shop.pods.add(shop.template);
        shop.replace(0);
        shop.after("2s").step();
        assertUndoneForGood();
    }

    @Test
    void whatIsThereToBeCalledPassesOnlyOnceItHasBeen() {
        shop.services.add(tree("spec: {selector: {app: web}}"));
        shop.step();
        assertThat(shop.uses("1h", 100, 100, false).step()).isEqualTo("OnTrial");
        assertThat(shop.uses("1m", 100, 100, true).step()).isEqualTo("RightSized");
    }

    @ParameterizedTest
    @CsvSource({"Succeeded, Passed", "Failed, Undone"})
    void aCronJobIsJudgedByItsNextJob(String phase, String state) {
        shop.kind = "CronJob";
        shop.step();
        shop.ended.add(shop.pod(0, phase));
        shop.pods.clear();
        shop.after("1h").step();
        assertThat(state()).isEqualTo(state);
    }

    @Test
    void aCpuLimitThatThrottlesIsUndone() {
        shop.sized(1000, 2000, 115, 230).policy = "cpu: {scalingPolicy: RequestsAndLimits}";
        shop.step();
        shop.profile.addThrottling(
                ContainerSample.newBuilder()
                        .setPeriods(100)
                        .setThrottledPeriods(50)
                        .build(),
                shop.template.cpu().limit(),
                shop.now);
        assertThat(shop.after("1m").step()).isEqualTo("Undone");
        assertThat(shop.template.cpu()).isEqualTo(new RequestAndLimit(1000, 2000));
    }

    @Test
    void aPersonsUndoIsRespected() {
        shop.step();
        shop.after("1h").step();
        shop.rollOut(good);
        shop.step();
        assertUndoneForGood();
    }

    @Test
    void helmsUpgradeIsNoUndo() {
        shop.step();
        shop.rollOut(good);
        shop.writer = "helm";
        assertThat(shop.step()).isEqualTo("Interval");
        assertThat(shop.uses("1d", 100, 100, true).step()).isEqualTo("RolledOut");
    }

    /** Returns the sizes that it would have set. */
    private ContainerResources recordARolloutThatDoesNotLand() {
        shop.step();
        ContainerResources cut = shop.template;
        shop.rollOut(good);
        shop.generation = 1;
        return cut;
    }

    @Test
    void aRolloutThatWasRecordedAndNeverMadeIsMadeAgain() {
        recordARolloutThatDoesNotLand();
        assertThat(shop.after("1m").step()).isEqualTo("OnTrial");
        assertThat(shop.status.text("message")).contains("may still land");
        assertThat(shop.after("1m").step()).isEqualTo("RolledOut");
    }

    @Test
    void aRolloutThatLandsLateIsOnTrialAllTheSame() {
        breaksWhenCut(Fate.KILLED);
        ContainerResources cut = recordARolloutThatDoesNotLand();
        shop.profile = new UsageProfile();
        shop.after("5s").step();

        shop.rollOut(cut);

        assertThat(shop.after("5s").step()).isEqualTo("Undone");
        assertUndoneForGood();
    }

    @Test
    void aResizeThatFallsBackToARolloutStaysOnTrialThoughTheAnswerIsLost() {
        breaksWhenCut(Fate.KILLED);
        shop.mode = "InPlaceOrRecreate";
        assertThat(shop.step()).isEqualTo("Resized");
        shop.podCondition = "{type: PodResizePending, status: 'True', reason: Infeasible}";
        shop.losesAnswers = true;
        assertThatThrownBy(shop.after("5s")::step).hasMessageContaining("the connection broke");

        shop.podCondition = "{}";
        shop.losesAnswers = false;

        assertThat(shop.after("5s").step()).isEqualTo("Undone");
        assertUndoneForGood();
    }

    @Test
    void aRaiseThatMakesNoPodIsUndoneAndTriedAgainOnlyAfterAnEdit() {
        shop.sized(50, 0, 115, 230).step();
        shop.pods.clear();
        shop.workloadStatus =
                "conditions: [{type: ReplicaFailure, status: 'True', message: exceeded quota, lastTransitionTime: '%s'}]"
                        .formatted(shop.now);
        assertThat(shop.after("20s").step()).isEqualTo("Undone");
        assertThat(shop.template.cpu().request()).isEqualTo(50);
        assertThat(shop.uses("2d", 100, 100, true).step()).isEqualTo("Undone");
        shop.scalerGeneration++;
        assertThat(shop.step()).isEqualTo("RolledOut");
    }

    @Test
    void aGuardrailDoesNotForceAnUndoneCutAgainAndAgain() {
        shop.policy = "memory: {limits: {max: 300Mi}}";
        breaksWhenCut(Fate.CRASHES);
        for (int day = 0; day < 5; day++) {
            shop.uses("1d", 100, 100, true).step();
        }
        assertThat(shop.done).containsExactly("rollout", "rollout");
    }

    @Test
    void noRaiseFollowsOneThatHasNotTakenEffect() {
        shop.mode = "InPlaceOrRecreate";
        shop.sized(115, 0, 115, 230);
        for (int kill = 0; kill < 5; kill++) {
            shop.after("5s").profile.killed(shop.now, shop.pods.getFirst().memory(), shop.now);
            shop.step();
            shop.podCondition =
                    "{type: PodResizeInProgress, status: 'True', lastTransitionTime: '%s'}".formatted(shop.now);
        }
        assertThat(shop.done).containsExactly("resize 0", "resize 1");
    }

    /** Each program needs a limit that its use does not show, and some start with too little. */
    @Test
    void everyProgramEndsUpRunningAfterFewChanges() {
        int undone = 0;
        for (int seed = 0; seed < 60; seed++) {
            Random random = new Random(seed * 7919L);
            SimulatedWorkload run = new SimulatedWorkload();
            run.kind = random.nextBoolean() ? "Deployment" : "StatefulSet";
            run.mode = random.nextBoolean() ? "Auto" : "InPlaceOrRecreate";
            run.spec = "interval: 30m";
            long needed = random.nextLong(100, 1000);
            boolean starved = random.nextInt(3) == 0;
            Fate fate = starved
                    ? Fate.KILLED
                    : List.of(Fate.KILLED, Fate.CRASHES, Fate.HANGS).get(random.nextInt(3));
            long limit = starved ? needed / 2 : needed * random.nextInt(100, 300) / 100;
            run.sized(500, 0, random.nextBoolean() ? limit : limit / 2, limit).uses("1d", 100, needed / 4, true);
            run.program = sizes -> sizes.memory().limit() < needed * MI ? fate : Fate.RUNS;
            run.rollOut(run.template);
            for (int step = 0; step < 60; step++) {
                run.uses("6m", 100, needed / 4, true);
                int pod = random.nextInt(2);
                if (run.fate(pod) == Fate.KILLED) {
                    run.profile.killed(run.now, run.pods.get(pod).memory(), run.now);
                } else if (step < 50 && random.nextInt(6) == 0) {
                    run.restart(pod);
                }
                run.step();
            }
            assertThat(List.of(run.fate(0), run.fate(1)))
                    .as("seed %d: %s %s", seed, run.done, run.status)
                    .containsOnly(Fate.RUNS);
            assertThat(run.events)
                    .as("seed %d", seed)
                    .filteredOn(Set.of("RolledOut", "Resized")::contains)
                    .hasSizeLessThanOrEqualTo(8);
            undone += run.events.contains("Undone") ? 1 : 0;
        }
        assertThat(undone).isGreaterThan(5);
    }
}
