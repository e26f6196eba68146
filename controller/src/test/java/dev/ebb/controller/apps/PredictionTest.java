package dev.ebb.controller.apps;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Peers;
import dev.ebb.controller.cost.PriceList;
import dev.ebb.inventory.PodRole;
import dev.ebb.kube.Kind;
import dev.ebb.v1.AutoStoppingRule;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Recommendation;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The history and the recommendations go by what a rule would. */
class PredictionTest {
    private final Scene scene = new Scene();
    private final Peer web = scene.add("shop/web");

    private Recommendation advice(AutoStoppingRule... rules) {
        return scene.applications
                .recommend(web::equals, PriceList.NONE, List.of(rules))
                .getRecommendations(0);
    }

    private long usedMinutes(Peer workload) {
        return scene.applications
                .history()
                .read(workload, MinuteHistory.of(Scene.START), MinuteHistory.of(scene.now))
                .used()
                .cardinality();
    }

    @Test
    void anOpenConnectionIsUseUntilItHasBeenSilentForAnHour() {
        scene.connect(Scene.VISITOR, web, 8080);
        scene.passMinutes(180);
        assertThat(usedMinutes(web)).isEqualTo(60);
    }

    @Test
    void aWorkersCallsAreUseButForThoseOfTelemetry() {
        Peer worker = scene.run(Scene.deployment("shop/worker"), PodRole.NONE, Map.of());
        for (int port : List.of(3100, 514, 53, 443)) {
            scene.passMinutes(2);
            scene.post(worker, Peers.address("198.51.100.7"), port);
        }
        scene.passMinutes(2);
        assertThat(usedMinutes(worker)).isOne();
    }

    @Test
    void whatTheRuleWouldLeaveRunningIsNamedAndNeitherSleepsNorKeepsTheRestAwake() {
        Peer worker = scene.run(Scene.deployment("shop/worker"), PodRole.NONE, Map.of());
        Peer broker = Scene.deployment("queues/broker");
        scene.call(worker, web);
        scene.connect(worker, broker, 5672);
        for (int minutes = 0; minutes < 26 * 60; minutes += 2) {
            scene.post(worker, broker, 5672);
            scene.passMinutes(2);
        }
        Recommendation advice = advice();
        assertThat(advice.getOutcome()).isEqualTo(Recommendation.Outcome.RECOMMENDED);
        assertThat(advice.getNotesList())
                .anyMatch(note -> note.startsWith("The rule would leave Deployment worker running"));
        assertThat(advice.getChosen().getCpuHours())
                .as("of web's half a CPU alone")
                .isBetween(12.0, 13.0);
    }

    @Test
    void noRuleIsRecommendedThatWouldReplaceOrContestOneThatExists() {
        scene.passMinutes(1);
        AutoStoppingRule.Builder rule = AutoStoppingRule.newBuilder().setNamespace("shop");
        assertThat(advice(rule.clone().setName("other").build()).getRuleYaml()).isNotEmpty();
        for (AutoStoppingRule.Builder each : List.of(
                rule.clone().setName("web"), rule.clone().setName("ours").addWorkloads(web))) {
            assertThat(advice(each.build()))
                    .extracting(Recommendation::getOutcome, Recommendation::getRuleYaml)
                    .containsExactly(Recommendation.Outcome.HAS_RULE, "");
        }
    }

    @Test
    void theRuleTakesInTheReleasesCronJobWhoseCallsAreThenNoUseButNoOther() {
        Map<String, String> release = Map.of("app.kubernetes.io/instance", "shop");
        scene.run(web, PodRole.NONE, release);
        Peer cleanup = scene.run(Kind.CRON_JOB.peer("shop", "cleanup"), PodRole.NONE, release);
        Peer backup = scene.run(Kind.CRON_JOB.peer("shop", "backup"), PodRole.NONE, Map.of());
        for (Peer job : List.of(cleanup, cleanup, backup)) {
            scene.passMinutes(2);
            scene.call(job, web);
        }
        scene.passMinutes(2);

        assertThat(usedMinutes(web)).isOne();
        assertThat(advice().getRuleWorkloadsList()).containsExactly(cleanup, web);
        assertThat(advice().getRuleYaml()).contains("# A CronJob is suspended");
    }

    @Test
    void noRuleIsRecommendedForABrokerThatAnotherNamespaceUses() {
        scene.connect(Scene.deployment("other/worker"), web, 4222);
        scene.passMinutes(1);

        assertThat(advice())
                .extracting(Recommendation::getOutcome, Recommendation::getRuleYaml)
                .containsExactly(Recommendation.Outcome.SHARED_BROKER, "");
    }
}
