package dev.ebb.operator.sleep.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.rule.Phase;
import dev.ebb.operator.admin.Restorer;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsersToolsTest {
    private static final Map<String, Integer> AS_DEPLOYED = Map.of("web", 3, "api", 2, "db", 1);

    private final SimulatedNamespace simulation = SimulatedNamespace.shop();

    @ParameterizedTest
    @CsvSource({"helm, false", "Terraform, false", "argocd-controller, true", "our-pipeline, true"})
    void aDeployIsAnOrdinaryWakeHoweverOftenItComes(String manager, boolean newImage) {
        for (int deploy = 0; deploy < 4; deploy++) {
            simulation.asleep().apps.get("api").image += newImage ? "1" : "";
            simulation.scale("web", 3, manager);
            assertThat(simulation.settle().replicas()).isEqualTo(AS_DEPLOYED);
        }
        assertThat(simulation.events).doesNotContain("Contested");
    }

    @Test
    void soIsOneWhoseReplicasArriveBeforeItsImage() {
        simulation.asleep().scale("web", 3, "argocd-controller");
        simulation.settle().apps.get("api").image = "v2";
        simulation.asleep();
    }

    @Test
    void aGitOpsToolThatSyncsSeldomIsAContestOnlyTheSecondTime() {
        simulation.asleep().pass("1h").scale("web", 3, "kustomize-controller");
        simulation.asleep().pass("1h").scale("web", 3, "kustomize-controller");
        assertThat(simulation.pass("1h").status().reason()).isEqualTo("Contested");
    }

    @Test
    void aStoppedWorkloadSaysWhyAndWhatComesBackUntilItIsBack() {
        App web = simulation.asleep().apps.get("web");
        assertThat(web.annotations).containsEntry("ebb.dev/restore-replicas", "3");
        assertThat(web.annotations.get("ebb.dev/stopped"))
                .contains("AutoStoppingRule shop", "no use for 15m", "ebb wake shop/shop");
        simulation.demand = "called";
        simulation.settle();
        assertThat(web.annotations).isEmpty();
    }

    @Test
    void aWorkloadThatRunsLosesItsNoteAlsoIfNoRuleHasItAnyMore() {
        App former = simulation.outsider("former");
        former.annotations.put("ebb.dev/restore-replicas", "3");
        simulation.settle();
        assertThat(former.annotations).isEmpty();
    }

    @Test
    void aRuleThatHasLostItsStatusBringsItsWorkloadsBack() {
        simulation.scalers.put("api", false);
        simulation.asleep().api.statuses.clear();
        simulation.restart();
        assertThat(simulation.settle().replicas()).isEqualTo(AS_DEPLOYED);
        assertThat(simulation.scalers).containsEntry("api", false);
    }

    @Test
    void soDoesRestoreWithNoController() {
        simulation.scale("db", 0, "kubectl");
        simulation.asleep().api.statuses.clear();
        assertThat(Restorer.restore(simulation.api, SimulatedNamespace.NS, simulation)
                        .failures())
                .isEmpty();
        assertThat(simulation.replicas()).isEqualTo(Map.of("web", 3, "api", 2, "db", 0));
        assertThat(simulation.apps.get("web").annotations).isEmpty();
    }

    @Test
    void aKeepAwakeEndsOnlyWithASleepThatComesAbout() {
        String until = SimulatedNamespace.START.plusSeconds(36_000).toString();
        simulation.keepAwakeUntil = until;
        simulation.apps.get("web").pod = "hostNetwork: true";
        simulation.askToSleep();
        simulation.pass("1m").apps.get("web").pod = "";
        assertThat(simulation.pass("1h").status().reason())
                .as("after a refusal")
                .isEqualTo("KeptAwake");

        simulation.askToSleep();
        assertThat(simulation.pass("1s").status().phase()).isEqualTo(Phase.STOPPING);
        simulation.demand = "called";
        assertThat(simulation.pass("1h").status().reason())
                .as("after a stop that was cut short")
                .isEqualTo("KeptAwake");
        assertThat(simulation.keepAwakeUntil).isEqualTo(until);

        simulation.askToSleep();
        assertThat(simulation.pass("1m").status().phase()).isEqualTo(Phase.ASLEEP);
        assertThat(simulation.keepAwakeUntil).isEmpty();
    }
}
