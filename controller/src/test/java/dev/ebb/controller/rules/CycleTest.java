package dev.ebb.controller.rules;

import static dev.ebb.controller.rules.Stage.VISITOR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.inventory.kube.Refusal;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CycleTest {
    private static final Map<String, Integer> AS_DEPLOYED = Map.of("web", 3, "api", 2, "db", 1);

    private final Stage stage = Stage.shop();

    @Test
    void callersStopFirstAndEachPodLeavesItsServiceBeforeItEnds() {
        stage.pass("16m");

        assertThat(stage.done)
                .containsExactly(
                        "withdraw web-0",
                        "withdraw web-1",
                        "withdraw web-2",
                        "web=0",
                        "withdraw api-0",
                        "withdraw api-1",
                        "api=0",
                        "withdraw db-0",
                        "db=0");
        assertThat(stage.events).containsExactly("Stopping", "Asleep");
    }

    @Test
    void aPodThatItsKubeletMarksReadyAgainIsDrainedAnew() {
        stage.pass("15m4s").apps.get("web").withdrawn = false;
        assertThat(stage.pass("3s").scalings()).isEmpty();
        assertThat(stage.pass("1s").scalings()).containsExactly("web=0");
    }

    @Test
    void dependenciesStartFirstAndTheNextStageWaitsUntilTheyAreReady() {
        stage.asleep().apps.values().forEach(app -> app.ready = false);
        stage.demand = "called";
        assertThat(stage.pass("1m").done).containsExactly("db=1");
        stage.apps.get("db").ready = true;
        assertThat(stage.settle().done).containsExactly("db=1", "api=2");
        stage.apps.get("api").ready = true;
        assertThat(stage.settle().status().phase()).isEqualTo(Phase.WAKING);
        stage.apps.get("web").ready = true;
        assertThat(stage.settle().status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(stage.replicas()).isEqualTo(AS_DEPLOYED);
    }

    @Test
    void aStatedOrderComesBeforeTheMapsAndWorkloadsThatCallEachOtherStartTogether() {
        stage.serve("Deployment", "auth", 1);
        stage.call(stage.peer("db"), stage.peer("api"), 8080);
        stage.spec += ", startOrder: [auth]";

        assertThat(stage.asleep().status().workloads())
                .map(member -> member.name() + member.stage())
                .containsExactlyInAnyOrder("auth0", "api1", "db1", "web2");
    }

    @Test
    void aWorkloadThatCannotComeUpIsNamedAndDoesNotHoldTheOthersForEver() {
        App db = stage.asleep().apps.get("db");
        db.ready = false;
        db.waiting = "ImagePullBackOff";
        stage.demand = "called";

        assertThat(stage.pass("1m").status().message()).isEqualTo("StatefulSet db does not come up: ImagePullBackOff");
        assertThat(stage.waker.application().getWorkloadsList())
                .map(each -> each.getName() + " " + each.getStarted() + " " + each.getTrouble())
                .containsExactly("db true ImagePullBackOff", "api false ", "web false ");
        assertThat(stage.pass("1m").replicas()).isEqualTo(AS_DEPLOYED);
    }

    @Test
    void theWakerStaysInAServiceUntilKubernetesRoutesToItsPods() {
        stage.asleep().routes = false;
        stage.demand = "called";
        assertThat(stage.settle().status().phase()).isEqualTo(Phase.WAKING);
        assertThat(stage.settle().waker.isIn("web")).isTrue();
        stage.routes = true;
        assertThat(stage.settle().waker.isIn("web")).isFalse();
    }

    @Test
    void theWakerStaysForAWithdrawnPodThatASliceStillLists() {
        stage.pass("15m2s").slicesLag = true;
        stage.demand = "called";
        assertThat(stage.settle().status().phase()).isEqualTo(Phase.WAKING);
        assertThat(stage.settle().waker.isIn("web")).isTrue();

        stage.apps.get("web").withdrawn = false;
        assertThat(stage.settle().status().phase()).isEqualTo(Phase.AWAKE);
    }

    @Test
    void aCallThatReachesAPodWhileItIsStoppingWins() {
        assertThat(stage.pass("15m7s").scalings()).containsExactly("web=0");
        stage.call(VISITOR, stage.peer("db"), 8080);

        assertThat(stage.settle().scalings()).containsExactly("web=0", "web=3");
    }

    @Test
    void whoeverScalesUpByHandHasWokenItAndKeepsTheirNumber() {
        stage.asleep().scale("web", 5, "kubectl");

        assertThat(stage.settle().replicas()).isEqualTo(Map.of("web", 5, "api", 2, "db", 1));
        stage.asleep();
    }

    @ParameterizedTest
    @CsvSource({"argocd-controller, ignoreDifferences", "kustomize-controller, out of the manifest"})
    void aGitOpsToolIsNotFoughtUntilTheRuleIsEdited(String manager, String cure) {
        stage.asleep().scale("web", 3, manager);

        assertThat(stage.pass("5h").replicas()).isEqualTo(AS_DEPLOYED);
        assertThat(stage.scalings()).noneMatch(each -> each.endsWith("=0"));
        assertThat(stage.condition("Stoppable").message()).contains(manager, cure);
        stage.generation++;
        stage.asleep();
    }

    @Test
    void anUnknownProgramIsYieldedToOnceItHasUndoneTwoStops() {
        stage.asleep().scale("web", 3, "home-made");
        stage.asleep().scale("web", 3, "home-made");

        assertThat(stage.pass("5h").status().reason()).isEqualTo("Contested");
    }

    @Test
    void withNoWakerNothingIsStoppedAndItIsTriedAgainLater() {
        stage.wakerUp = false;
        assertThat(stage.pass("20m").done).isEmpty();
        assertThat(stage.condition("Stoppable").reason()).isEqualTo("WakerUnavailable");
        stage.wakerUp = true;
        stage.asleep();
    }

    @Test
    void nothingIsStoppedUntilItsServicesAreSeenToLeadToTheWaker() {
        stage.routes = false;
        assertThat(stage.pass("19m").done).isEmpty();
        assertThat(stage.condition("Stoppable").reason()).isEqualTo("NotRouted");
    }

    @Test
    void aWakerThatStaysAwayHasTheApplicationRestored() {
        stage.asleep().wakerUp = false;
        assertThat(stage.pass("29s").status().phase()).isEqualTo(Phase.ASLEEP);
        assertThat(stage.pass("1s").replicas()).isEqualTo(AS_DEPLOYED);
    }

    @Test
    void theRecordOfAWorkloadThatCannotBeReadIsKeptUntilItCan() {
        stage.spec += ", workloads: [{group: example.com, kind: Herd, name: goats}]";
        stage.add("Herd", "goats", 4);
        stage.asleep().api.faults = new FakeApiServer.Faults() {
            @Override
            public void before(String verb, String path) throws Refusal {
                if (path.contains("herds")) {
                    throw new Refusal(500, "the webhook is down");
                }
            }
        };
        assertThat(stage.pass("1h").replicas())
                .containsAllEntriesOf(AS_DEPLOYED)
                .containsEntry("goats", 0);
        stage.api.faults = new FakeApiServer.Faults() {};
        assertThat(stage.settle().replicas()).containsEntry("goats", 4);
    }

    @Test
    void aDeletedRuleStartsEverythingAtOnce() {
        stage.asleep().apps.values().forEach(app -> app.ready = false);
        stage.metadata = "deletionTimestamp: '2026-01-05T11:00:00Z'";

        assertThat(stage.settle().replicas()).isEqualTo(AS_DEPLOYED);
        assertThat(stage.pass("2m").status().phase()).isEqualTo(Phase.AWAKE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "selector: {}, mode: DryRun",
                "workloads: [{kind: Deployment, name: web}]",
                "selector: {}, waker: {holdFor: 2h}"
            })
    void anEditThatChangesWhatMaySleepRestoresAllThatWasRecorded(String spec) {
        stage.asleep().spec = spec;

        assertThat(stage.settle().replicas()).isEqualTo(AS_DEPLOYED);
    }

    @Test
    void cronJobsAndScaledObjectsArePausedAndOnlyThoseThatEbbPausedAreResumed() {
        stage.spec += ", suspendCronJobs: true";
        stage.add("CronJob", "nightly", 1);
        stage.add("CronJob", "suspended", 0);
        stage.scalers.putAll(Map.of("api", false, "web", true));

        assertThat(stage.pass("16m").scalings()).containsExactly("api paused", "nightly=0", "web=0", "api=0", "db=0");
        stage.done.clear();
        stage.demand = "called";
        assertThat(stage.settle().done)
                .containsExactly("db=1", "api=2", "api resumed", "web=3", "nightly last ran " + stage.now, "nightly=1");
    }

    @Test
    void theHoursSleptAndTheResourcesFreedAddUp() {
        Instant since = stage.asleep().status().since();
        stage.now = since.plus(Duration.ofHours(2));
        stage.demand = "called";

        assertThat(stage.settle().status().saved()).isEqualTo(new Saved(1, 2, 6, 12, null, 0, 0));
    }

    @Test
    void aDependencyStaysUpWhileAnyAllowedDependantIsAwake() {
        stage.spec += ", allowDependants: [preview-*]";
        String spec = "dependsOn: [{namespace: shop, name: shop}]";
        stage.others.add(Stage.rule("preview-1", "a", spec, "phase: Asleep"));
        stage.others.add(Stage.rule("stranger", "b", spec, "phase: Awake"));
        stage.asleep().others.add(Stage.rule("preview-2", "c", spec, "phase: Waking"));

        assertThat(stage.pass("1h").replicas()).isEqualTo(AS_DEPLOYED);
        assertThat(stage.status().message()).contains("preview-2/c");
    }

    @Test
    void aDependantStartsOnceItsDependencyIsAwake() {
        stage.spec += ", dependsOn: [{namespace: data, name: db}]";
        stage.others.add(Stage.rule("data", "db", "allowDependants: [shop]", "phase: Asleep"));
        stage.asleep().demand = "called";
        assertThat(stage.pass("1m").done).isEmpty();

        stage.others.set(0, Stage.rule("data", "db", "allowDependants: [shop]", "phase: Awake"));
        assertThat(stage.settle().replicas()).isEqualTo(AS_DEPLOYED);
    }
}
