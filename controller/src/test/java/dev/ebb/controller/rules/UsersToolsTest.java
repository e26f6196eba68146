package dev.ebb.controller.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsersToolsTest {
    private static final Map<String, Integer> AS_DEPLOYED = Map.of("web", 3, "api", 2, "db", 1);

    private final Stage stage = Stage.shop();

    @ParameterizedTest
    @CsvSource({"helm, false", "Terraform, false", "argocd-controller, true", "our-pipeline, true"})
    void aDeployIsAnOrdinaryWakeHoweverOftenItComes(String manager, boolean newImage) {
        for (int deploy = 0; deploy < 4; deploy++) {
            stage.asleep().apps.get("api").image += newImage ? "1" : "";
            stage.scale("web", 3, manager);
            assertThat(stage.settle().replicas()).isEqualTo(AS_DEPLOYED);
        }
        assertThat(stage.events).doesNotContain("Contested");
    }

    @Test
    void soIsOneWhoseReplicasArriveBeforeItsImage() {
        stage.asleep().scale("web", 3, "argocd-controller");
        stage.settle().apps.get("api").image = "v2";
        stage.asleep();
    }

    @Test
    void aGitOpsToolThatSyncsSeldomIsAContestOnlyTheSecondTime() {
        stage.asleep().pass("1h").scale("web", 3, "kustomize-controller");
        stage.asleep().pass("1h").scale("web", 3, "kustomize-controller");
        assertThat(stage.pass("1h").status().reason()).isEqualTo("Contested");
    }

    @Test
    void aStoppedWorkloadSaysWhyAndWhatComesBackUntilItIsBack() {
        App web = stage.asleep().apps.get("web");
        assertThat(web.annotations).containsEntry("ebb.dev/restore-replicas", "3");
        assertThat(web.annotations.get("ebb.dev/stopped"))
                .contains("AutoStoppingRule shop", "no use for 15m", "ebb wake shop/shop");
        stage.demand = "called";
        stage.settle();
        assertThat(web.annotations).isEmpty();
    }

    @Test
    void aRuleThatHasLostItsStatusBringsItsWorkloadsBack() {
        stage.scalers.put("api", false);
        stage.asleep().api.statuses.clear();
        stage.restart();
        assertThat(stage.settle().replicas()).isEqualTo(AS_DEPLOYED);
        assertThat(stage.scalers).containsEntry("api", false);
    }

    @Test
    void soDoesRestoreWithNoController() {
        stage.scale("db", 0, "kubectl");
        stage.asleep().api.statuses.clear();
        assertThat(Restorer.restore(stage.api, Stage.NS, stage).failures()).isEmpty();
        assertThat(stage.replicas()).isEqualTo(Map.of("web", 3, "api", 2, "db", 0));
        assertThat(stage.apps.get("web").annotations).isEmpty();
    }

    @Test
    void aKeepAwakeEndsOnlyWithASleepThatComesAbout() {
        String until = Stage.START.plusSeconds(36_000).toString();
        stage.keepAwakeUntil = until;
        stage.apps.get("web").pod = "hostNetwork: true";
        stage.askToSleep();
        stage.pass("1m").apps.get("web").pod = "";
        assertThat(stage.pass("1h").status().reason()).as("after a refusal").isEqualTo("KeptAwake");

        stage.askToSleep();
        assertThat(stage.pass("1s").status().phase()).isEqualTo(Phase.STOPPING);
        stage.demand = "called";
        assertThat(stage.pass("1h").status().reason())
                .as("after a stop that was cut short")
                .isEqualTo("KeptAwake");
        assertThat(stage.keepAwakeUntil).isEqualTo(until);

        stage.askToSleep();
        assertThat(stage.pass("1m").status().phase()).isEqualTo(Phase.ASLEEP);
        assertThat(stage.keepAwakeUntil).isEmpty();
    }
}
