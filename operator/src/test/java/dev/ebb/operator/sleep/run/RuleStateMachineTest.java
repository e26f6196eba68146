package dev.ebb.operator.sleep.run;

import static dev.ebb.operator.sleep.run.SimulatedNamespace.VISITOR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Savings;
import dev.ebb.kube.ApiException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RuleStateMachineTest {
    private static final Map<String, Integer> AS_DEPLOYED = Map.of("web", 3, "api", 2, "db", 1);

    private final SimulatedNamespace simulation = SimulatedNamespace.shop();

    @Test
    void callersStopFirstAndEachPodLeavesItsServiceBeforeItEnds() {
        simulation.pass("16m");

        assertThat(simulation.done)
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
        assertThat(simulation.events).containsExactly("Stopping", "Asleep");
    }

    @Test
    void aPodThatItsKubeletMarksReadyAgainIsDrainedAnew() {
        simulation.pass("15m4s").apps.get("web").withdrawn = false;
        assertThat(simulation.pass("3s").scalings()).isEmpty();
        assertThat(simulation.pass("1s").scalings()).containsExactly("web=0");
    }

    @Test
    void dependenciesStartFirstAndTheNextStageWaitsUntilTheyAreReady() {
        simulation.asleep().apps.values().forEach(app -> app.ready = false);
        simulation.demand = "called";
        assertThat(simulation.pass("1m").done).containsExactly("db=1");
        simulation.apps.get("db").ready = true;
        assertThat(simulation.settle().done).containsExactly("db=1", "api=2");
        simulation.apps.get("api").ready = true;
        assertThat(simulation.settle().status().phase()).isEqualTo(Phase.WAKING);
        simulation.apps.get("web").ready = true;
        assertThat(simulation.settle().status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(simulation.replicas()).isEqualTo(AS_DEPLOYED);
    }

    @Test
    void aStatedOrderComesBeforeTheMapsAndWorkloadsThatCallEachOtherStartTogether() {
        simulation.serve("Deployment", "auth", 1);
        simulation.call(simulation.peer("db"), simulation.peer("api"), 8080);
        simulation.spec += ", startOrder: [auth]";

        assertThat(simulation.asleep().status().workloads())
                .map(member -> member.name() + member.stage())
                .containsExactlyInAnyOrder("auth0", "api1", "db1", "web2");
    }

    @Test
    void aWorkloadThatCannotComeUpIsNamedAndDoesNotHoldTheOthersForEver() {
        App db = simulation.asleep().apps.get("db");
        db.ready = false;
        db.waiting = "ImagePullBackOff";
        simulation.demand = "called";

        assertThat(simulation.pass("1m").status().message())
                .isEqualTo("StatefulSet db does not come up: ImagePullBackOff");
        assertThat(simulation.waker.application().getWorkloadsList())
                .map(each -> each.getName() + " " + each.getStarted() + " " + each.getTrouble())
                .containsExactly("db true ImagePullBackOff", "api false ", "web false ");
        assertThat(simulation.pass("1m").replicas()).isEqualTo(AS_DEPLOYED);
    }

    @Test
    void theWakerStaysInAServiceUntilKubernetesRoutesToItsPods() {
        simulation.asleep().routes = false;
        simulation.demand = "called";
        assertThat(simulation.settle().status().phase()).isEqualTo(Phase.WAKING);
        assertThat(simulation.settle().waker.isIn("web")).isTrue();
        simulation.routes = true;
        assertThat(simulation.settle().waker.isIn("web")).isFalse();
    }

    @Test
    void theWakerStaysForAWithdrawnPodThatASliceStillLists() {
        simulation.pass("15m2s").slicesLag = true;
        simulation.demand = "called";
        assertThat(simulation.settle().status().phase()).isEqualTo(Phase.WAKING);
        assertThat(simulation.settle().waker.isIn("web")).isTrue();

        simulation.apps.get("web").withdrawn = false;
        assertThat(simulation.settle().status().phase()).isEqualTo(Phase.AWAKE);
    }

    @Test
    void aCallThatReachesAPodWhileItIsStoppingWins() {
        assertThat(simulation.pass("15m7s").scalings()).containsExactly("web=0");
        simulation.call(VISITOR, simulation.peer("db"), 8080);

        assertThat(simulation.settle().scalings()).containsExactly("web=0", "web=3");
    }

    @Test
    void aCallWinsAlsoAfterAControllerWhoseClockIsBehindHasTakenTheStopOver() {
        assertThat(simulation.pass("15m7s").scalings()).containsExactly("web=0");
        simulation.now = simulation.now.minusSeconds(3600);
        simulation.restart();
        assertThat(simulation.settle().status().since()).isEqualTo(simulation.now);
        simulation.call(VISITOR, simulation.peer("db"), 8080);

        assertThat(simulation.settle().scalings()).containsExactly("web=0", "web=3");
    }

    @Test
    void whoeverScalesUpByHandHasWokenItAndKeepsTheirNumber() {
        simulation.asleep().scale("web", 5, "kubectl");

        assertThat(simulation.settle().replicas()).isEqualTo(Map.of("web", 5, "api", 2, "db", 1));
        simulation.asleep();
    }

    @ParameterizedTest
    @CsvSource({"argocd-controller, ignoreDifferences", "kustomize-controller, out of the manifest"})
    void aGitOpsToolIsNotFoughtUntilTheRuleIsEdited(String manager, String cure) {
        simulation.asleep().scale("web", 3, manager);

        assertThat(simulation.pass("5h").replicas()).isEqualTo(AS_DEPLOYED);
        assertThat(simulation.scalings()).noneMatch(each -> each.endsWith("=0"));
        assertThat(simulation.condition("Stoppable").message()).contains(manager, cure);
        simulation.generation++;
        simulation.asleep();
    }

    @ParameterizedTest
    @CsvSource({"1s, home-made, true", "30m, postgres-operator, true", "10h, every-morning, false"})
    void anUnknownProgramIsYieldedToOnceItHasUndoneTwoStopsAtItsResync(String after, String manager, boolean yields) {
        simulation.asleep().pass(after).scale("web", 3, manager);
        simulation.asleep().pass(after).scale("web", 3, manager);

        assertThat(simulation.pass("5h").status().reason().equals("Contested")).isEqualTo(yields);
    }

    @Test
    void withNoWakerNothingIsStoppedAndItIsTriedAgainLater() {
        simulation.wakerUp = false;
        assertThat(simulation.pass("20m").done).isEmpty();
        assertThat(simulation.condition("Stoppable").reason()).isEqualTo("WakerUnavailable");
        simulation.wakerUp = true;
        simulation.asleep();
    }

    @Test
    void nothingIsStoppedUntilItsServicesAreSeenToLeadToTheWaker() {
        simulation.routes = false;
        assertThat(simulation.pass("19m").done).isEmpty();
        assertThat(simulation.condition("Stoppable").reason()).isEqualTo("NotRouted");
    }

    @Test
    void aWakerThatStaysAwayHasTheApplicationRestored() {
        simulation.asleep().wakerUp = false;
        assertThat(simulation.pass("29s").status().phase()).isEqualTo(Phase.ASLEEP);
        assertThat(simulation.pass("1s").replicas()).isEqualTo(AS_DEPLOYED);
    }

    @Test
    void theRecordOfAWorkloadThatCannotBeReadIsKeptUntilItCan() {
        simulation.spec += ", workloads: [{group: example.com, kind: Herd, name: goats}]";
        simulation.add("Herd", "goats", 4);
        simulation.asleep().api.faults = new FakeApiServer.Faults() {
            @Override
            public void before(String verb, String path) throws ApiException {
                if (path.contains("herds")) {
                    throw new ApiException(500, "the webhook is down");
                }
            }
        };
        assertThat(simulation.pass("1h").replicas())
                .containsAllEntriesOf(AS_DEPLOYED)
                .containsEntry("goats", 0);
        simulation.api.faults = new FakeApiServer.Faults() {};
        assertThat(simulation.settle().replicas()).containsEntry("goats", 4);
    }

    @Test
    void aDeletedRuleStartsEverythingAtOnce() {
        simulation.asleep().apps.values().forEach(app -> app.ready = false);
        simulation.metadata = "deletionTimestamp: '2026-01-05T11:00:00Z'";

        assertThat(simulation.settle().replicas()).isEqualTo(AS_DEPLOYED);
        assertThat(simulation.pass("2m").status().phase()).isEqualTo(Phase.AWAKE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "selector: {}, mode: DryRun",
                "workloads: [{kind: Deployment, name: web}]",
                "selector: {}, waker: {holdFor: 2h}"
            })
    void anEditThatChangesWhatMaySleepRestoresAllThatWasRecorded(String spec) {
        simulation.asleep().spec = spec;

        assertThat(simulation.settle().replicas()).isEqualTo(AS_DEPLOYED);
    }

    @Test
    void cronJobsAndScaledObjectsArePausedAndOnlyThoseThatEbbPausedAreResumed() {
        simulation.spec += ", suspendCronJobs: true";
        simulation.add("CronJob", "nightly", 1);
        simulation.add("CronJob", "suspended", 0);
        simulation.scalers.putAll(Map.of("api", false, "web", true));

        assertThat(simulation.pass("16m").scalings())
                .containsExactly("api paused", "nightly=0", "web=0", "api=0", "db=0");
        simulation.done.clear();
        simulation.demand = "called";
        assertThat(simulation.settle().done)
                .containsExactly(
                        "db=1", "api=2", "api resumed", "web=3", "nightly last ran " + simulation.now, "nightly=1");
    }

    @Test
    void theHoursSleptAndTheResourcesFreedAddUp() {
        Instant since = simulation.asleep().status().since();
        simulation.now = since.plus(Duration.ofHours(2));
        simulation.demand = "called";

        assertThat(simulation.settle().status().saved()).isEqualTo(new Savings(1, 2, 6, 12, null, 0, 0));
    }

    @Test
    void aDependencyStaysUpWhileAnyAllowedDependantIsAwake() {
        simulation.spec += ", allowDependants: [preview-*]";
        String spec = "dependsOn: [{namespace: shop, name: shop}]";
        simulation.others.add(SimulatedNamespace.rule("preview-1", "a", spec, "phase: Asleep"));
        simulation.others.add(SimulatedNamespace.rule("stranger", "b", spec, "phase: Awake"));
        simulation.asleep().others.add(SimulatedNamespace.rule("preview-2", "c", spec, "phase: Waking"));

        assertThat(simulation.pass("1h").replicas()).isEqualTo(AS_DEPLOYED);
        assertThat(simulation.status().message()).contains("preview-2/c");
    }

    @Test
    void aDependantStartsOnceItsDependencyIsAwake() {
        simulation.spec += ", dependsOn: [{namespace: data, name: db}]";
        simulation.others.add(SimulatedNamespace.rule("data", "db", "allowDependants: [shop]", "phase: Asleep"));
        simulation.asleep().demand = "called";
        assertThat(simulation.pass("1m").done).isEmpty();

        simulation.others.set(0, SimulatedNamespace.rule("data", "db", "allowDependants: [shop]", "phase: Awake"));
        assertThat(simulation.settle().replicas()).isEqualTo(AS_DEPLOYED);
    }
}
