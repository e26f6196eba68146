package dev.ebb.controller.apps;

import static dev.ebb.controller.apps.Scene.VISITOR;
import static dev.ebb.controller.apps.Scene.deployment;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ebb.common.Peers;
import dev.ebb.common.ResourceRequests;
import dev.ebb.common.Times;
import dev.ebb.controller.cost.PriceList;
import dev.ebb.inventory.AppLabels;
import dev.ebb.inventory.PodRole;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Prices;
import dev.ebb.v1.Recommendation;
import dev.ebb.v1.Recommendation.Outcome;
import dev.ebb.v1.Timeline;
import dev.ebb.v1.Trial;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecommendationTest {
    private static final int DAY = 24 * 60;

    private final Scene scene = new Scene();
    private final Peer web = scene.add("shop/web");
    private final Peer api = scene.add("shop/api");

    RecommendationTest() {
        scene.uses.add(new Scene.Use(web, api));
        scene.applications.step();
    }

    private void live(int minutes, IntConsumer eachMinute) {
        for (int minute = 0; minute < minutes; minute++) {
            eachMinute.accept(minute);
            scene.passMinutes(1);
        }
    }

    private Recommendation advice(Prices.Builder prices) {
        return scene.applications
                .recommend(api::equals, PriceList.of(prices.build()), List.of())
                .getRecommendations(0);
    }

    private Recommendation advice() {
        return advice(Prices.newBuilder());
    }

    private static long minutes(com.google.protobuf.Duration duration) {
        return Times.duration(duration).toMinutes();
    }

    /** The first letter of each step, with "?" for unobserved; the application's first. */
    private List<String> timelines(Peer workload, int steps, int stepMinutes) {
        return scene.applications.activity(workload::equals, steps, stepMinutes).getTimelinesList().stream()
                .map(Timeline::getStepsList)
                .map(all -> all.stream()
                        .map(step -> "" + "?QCU".charAt(step.getNumber()))
                        .collect(Collectors.joining()))
                .toList();
    }

    @Test
    void officeHoursGiveAnIdleTimeThatBridgesThePausesAndOnlyTheLastWeekCounts() {
        live(9 * DAY, minute -> {
            scene.call(web, api);
            if (minute % DAY >= 9 * 60 && minute % DAY <= 17 * 60 && minute % 20 == 0) {
                scene.call(VISITOR, web);
            }
        });

        Recommendation advice = advice(Prices.newBuilder().setCpu(0.04).setMemory(0.005));

        assertThat(advice.getOutcome()).isEqualTo(Outcome.RECOMMENDED);
        assertThat(advice.getSummary()).isEqualTo("with 30m it would have slept 64% of last week and woken 7 times");
        double hours = (7 * (16 * 60 - 1) - 8 * 30) / 60.0;
        assertThat(advice.getChosen().getCpuHours()).isCloseTo(hours, within(1e-9));
        assertThat(advice.getChosen().getMemoryGibHours()).isCloseTo(4 * hours, within(1e-9));
        assertThat(advice.getChosen().getEstimatedSaving()).isCloseTo(0.06 * hours, within(1e-9));
        assertThat(advice().getChosen().hasEstimatedSaving()).isFalse();
        assertThat(advice.getNotesList()).isEmpty();
        assertThat(advice.getRuleYaml()).isEqualTo("""
                apiVersion: ebb.dev/v1alpha1
                kind: AutoStoppingRule
                metadata:
                  name: web
                  namespace: shop
                spec:
                  workloads:
                    - kind: Deployment
                      name: api
                    - kind: Deployment
                      name: web
                  idleAfter: 30m
                  # Enforce has it stop them.
                  mode: DryRun
                """);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void everyTrialMatchesARuleThatIsRunMinuteByMinute(int seed) {
        Random random = new Random(seed);
        char[] truth = new char[2 * DAY];
        live(truth.length, minute -> {
            truth[minute] = minute > 0 && random.nextInt(40 * seed) == 0 ? "UU?".charAt(random.nextInt(3)) : 'Q';
            if (truth[minute] == 'U') {
                scene.call(VISITOR, random.nextBoolean() ? web : api);
            } else if (truth[minute] == '?') {
                scene.coveredFrom = scene.now.plusSeconds(10);
            }
            if (random.nextBoolean()) {
                scene.call(web, api);
            }
        });

        assertThat(advice().getTrialsList()).hasSize(7).allSatisfy(trial -> {
            int quiet = 0;
            int asleep = 0;
            int wakes = 0;
            for (char minute : truth) {
                wakes += minute != 'Q' && quiet > minutes(trial.getIdleAfter()) ? 1 : 0;
                quiet = minute == 'Q' ? quiet + 1 : 0;
                asleep += quiet > minutes(trial.getIdleAfter()) ? 1 : 0;
            }
            assertThat(minutes(trial.getAsleep())).isEqualTo(asleep);
            assertThat(trial.getWakes()).isEqualTo(wakes);
        });
    }

    @Test
    void timeInWhichOneMemberWasNotCoveredIsNeverSleepEvenIfItsAgentVouchesForItAfterwards() {
        scene.passMinutes(DAY);
        scene.uncovered.add(api);
        scene.passMinutes(DAY);
        scene.uncovered.clear();
        scene.passMinutes(5);

        Recommendation advice = advice();

        assertThat(minutes(advice.getObserved())).isEqualTo(DAY + 4);
        assertThat(advice.getTrialsList()).allMatch(trial -> minutes(trial.getAsleep()) < DAY);
        assertThat(advice.getNotesList()).containsExactly("1d of the history was not observed, and counts as awake.");
    }

    @Test
    void aShortHistoryIsSaidToBeAndGetsADefault() {
        scene.passMinutes(DAY - 1);
        assertThat(advice().getOutcome()).isEqualTo(Outcome.HISTORY_TOO_SHORT);
        assertThat(advice().getSummary())
                .isEqualTo("the history is too short: 23h59m observed of the 1d needed, so 1h is only a default");
        assertThat(advice().getRuleYaml()).contains("idleAfter: 1h\n");

        scene.passMinutes(1);
        assertThat(advice().getOutcome()).isEqualTo(Outcome.RECOMMENDED);
    }

    @Test
    void anApplicationThatWouldOnlyFlapGetsNoRule() {
        live(DAY, minute -> {
            if (minute % 20 == 0) {
                scene.call(VISITOR, web);
            }
        });

        assertThat(advice().getOutcome()).isEqualTo(Outcome.TOO_BUSY);
        assertThat(advice().getRuleYaml()).isEmpty();
        assertThat(advice().hasChosen()).isFalse();
    }

    @Test
    void aCronJobIsLeftOutOfTheRuleAndItsCallsWakeTheRest() {
        Peer job = scene.run(Peers.of("batch", "CronJob", "shop", "report"), PodRole.NONE, Map.of());
        scene.uncovered.add(job);
        live(2 * DAY, minute -> {
            if (minute % DAY == 600) {
                scene.call(job, api);
            }
        });

        assertThat(advice().getApplication().getWorkloadsList()).contains(job);
        assertThat(advice().getRuleYaml()).contains("api").doesNotContain("report");
        assertThat(advice().getChosen()).extracting(Trial::getWakes).isEqualTo(2);
        assertThat(advice().getNotesList())
                .containsExactly("A rule can't stop CronJob report, whose calls count as use.");
    }

    @Test
    void whatRequestsLessThanTheWakerGetsNoRule() {
        scene.requests = new ResourceRequests(0.005, 16 << 20);
        Peer tiny = scene.add("small/web");
        scene.passMinutes(1);

        Recommendation advice = scene.applications
                .recommend(tiny::equals, PriceList.NONE, List.of())
                .getRecommendations(0);

        assertThat(advice.getOutcome()).isEqualTo(Outcome.WAKER_COSTS_MORE);
        assertThat(advice.getRuleYaml()).isEmpty();
    }

    @Test
    void aNameThatNoObjectCanHaveNeverReachesARule() {
        Peer odd = scene.run(Peers.of("x.test", "Thing", "shop", "a\"}\n---\nkind: Secret"), PodRole.NONE, Map.of());
        scene.passMinutes(1);

        assertThat(scene.applications
                        .recommend(odd::equals, PriceList.NONE, List.of())
                        .getRecommendations(0))
                .matches(advice -> advice.getOutcome() == Outcome.NOTHING_TO_STOP
                        && advice.getRuleYaml().isEmpty());
    }

    @Test
    void theTimelineTellsUseChatterQuietAndUnobservedApart() {
        live(6, minute -> {
            switch (minute) {
                case 1 -> scene.call(VISITOR, web, api);
                case 2 -> scene.call(web, api);
                case 3 -> scene.coveredFrom = scene.now.plusSeconds(10);
                default -> scene.call(api, api);
            }
        });
        scene.call(web, api);

        assertThat(timelines(api, 8, 1)).containsExactly("?QUC?QQC", "?QCC?QQC");
        assertThat(timelines(api, 4, 2)).containsExactly("?U?C", "?C?C");
    }

    @Test
    void aWorkersCallsOutAreUseButNotItsLookUpsOrItsCallsToItsOwnApplication() {
        Peer worker = scene.run(deployment("shop/worker"), PodRole.NONE, Map.of());
        scene.passMinutes(1);
        live(4, minute -> {
            scene.post(
                    worker,
                    minute == 0 ? api : VISITOR,
                    List.of(8080, 53, 4317, 5672).get(minute));
            scene.post(web, VISITOR, 443);
        });

        assertThat(timelines(worker, 5, 1).getLast()).isEqualTo("QQQUQ");
        assertThat(timelines(web, 5, 1).getLast()).isEqualTo("QQQQQ");
    }

    @Test
    void chatterBecomesUseOnceALabelPutsTheCallerOutside() {
        live(3, _ -> scene.call(web, api));
        assertThat(timelines(api, 4, 1).getLast()).isEqualTo("CCCQ");

        scene.run(web, PodRole.NONE, Map.of(AppLabels.APPLICATION, "front"));
        scene.passMinutes(1);
        scene.call(web, api);

        assertThat(timelines(api, 5, 1).getLast()).isEqualTo("UUUQU");
    }

    @Test
    void historyOutlastsAWorkloadBrieflyAndThenGoes() {
        scene.call(VISITOR, api);
        for (Duration absence : List.of(Duration.ofMinutes(9), ActivityHistory.OUTLASTS.plusMinutes(1))) {
            assertThat(timelines(api, 1, 60).getLast()).isEqualTo("U");
            scene.inventory.remove(Scene.uid(api), scene.now);
            scene.pass(absence);
            scene.add("shop/api");
            scene.passMinutes(1);
        }
        assertThat(timelines(api, 1, 60).getLast()).isEqualTo("?");
    }
}
