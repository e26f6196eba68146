package dev.ebb.controller.apps;

import static dev.ebb.controller.apps.Scene.VISITOR;
import static dev.ebb.controller.apps.Scene.deployment;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ebb.common.Times;
import dev.ebb.controller.cost.PriceList;
import dev.ebb.inventory.AppLabels;
import dev.ebb.inventory.PodRole;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Recommendation;
import dev.ebb.v1.SharedWorkload;
import dev.ebb.v1.Timeline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What sleep, and the waker, do to applications. */
class SleepTest {
    private static final Peer WAKER = deployment("shop/ebb-waker");

    private final Scene scene = new Scene();
    private final Peer web = scene.add("shop/web");
    private final Peer api = scene.add("shop/api");

    SleepTest() {
        scene.inventory.putWorkload("web", web);
        scene.inventory.putWorkload("api", api);
        scene.ingress("store", web);
        scene.call(VISITOR, web, api);
        scene.passMinutes(10);
    }

    private void stop(Peer... workloads) {
        for (Peer workload : workloads) {
            scene.inventory.remove(Scene.uid(workload), scene.now);
            scene.asleep.add(workload);
        }
    }

    private Recommendation advice() {
        return scene.applications
                .recommend(web::equals, PriceList.NONE, List.of())
                .getRecommendations(0);
    }

    @Test
    void theWakerJoinsNothingWhateverItsLabelsAndAlsoOnceItHasGone() {
        Peer blog = scene.add("shop/blog");
        scene.run(WAKER, PodRole.NONE, Map.of(AppLabels.APPLICATION, "store", AppLabels.SHARED, "false"));
        scene.call(blog, WAKER, web);
        scene.call(WAKER, blog);

        assertThat(scene.groups()).containsExactly("shop/blog: blog", "shop/store: api web");
        assertThat(scene.list().getSharedList())
                .map(SharedWorkload::getWorkload)
                .containsExactly(WAKER);
        assertThat(advice().getRuleWorkloadsList()).containsExactly(api, web);

        scene.inventory.remove(Scene.uid(WAKER), scene.now);
        assertThat(scene.groups()).containsExactly("shop/blog: blog", "shop/store: api web");
    }

    @Test
    void callingTwoNamespacesWakersMakesNoDependencyAndNothingShared() {
        Peer tester = scene.add("tools/tester");
        scene.call(tester, WAKER);
        scene.call(tester, deployment("other/ebb-waker"));

        assertThat(scene.groups()).contains("tools/tester: tester");
        assertThat(scene.list().getApplicationsList()).allMatch(each -> each.getDependsOnCount() == 0);
    }

    @Test
    void whatTheWakerPassesOnIsUseButNeverClockworkToIgnore() {
        for (int i = 0; i < 8; i++) {
            scene.pass(Duration.ofSeconds(10));
            scene.post(WAKER, api, 8080);
        }
        GetMapResponse.Builder map = GetMapResponse.newBuilder();
        map.addEdgesBuilder()
                .setClient(WAKER)
                .setServer(api)
                .setPort(8080)
                .setFirstSeen(Times.proto(scene.now.minusSeconds(70)))
                .setLastSeen(Times.proto(scene.now));

        var caller = scene.applications
                .explain(api, Idleness.getDefaultInstance(), map.build())
                .getUsedBy(0);

        assertThat(caller.hasClockwork()).isFalse();
        assertThat(caller.getIgnoreRule()).isEmpty();
        assertThat(caller.getNote()).contains("wake");
        assertThat(scene.applications
                        .activity(api::equals, 1, 1)
                        .getTimelines(1)
                        .getStepsList())
                .containsExactly(Timeline.Step.USED);
    }

    @Test
    void aSleepingApplicationKeepsItsMembersNameAndEntryPointAfterItsEdgesExpire() {
        stop(web, api);
        scene.uses.clear();
        scene.passMinutes(60);

        assertThat(scene.groups()).containsExactly("shop/store: api web");
        assertThat(scene.list().getApplications(0).getEntryPointsList())
                .map(Peer::getName)
                .containsExactly("store");
    }

    @Test
    void itAlsoKeepsThemInAControllerThatStartsDuringTheSleep() {
        Scene restarted = new Scene();
        restarted.applications.restore(scene.applications.names());
        restarted.inventory.putWorkload("web", web);
        restarted.inventory.putWorkload("api", api);

        restarted.uncovered.addAll(List.of(web, api));
        assertThat(restarted.groups()).containsExactly("shop/store: api web");

        restarted.asleep.addAll(List.of(web, api));
        assertThat(restarted.groups()).containsExactly("shop/store: api web");
        assertThat(restarted
                        .applications
                        .recommend(web::equals, PriceList.NONE, List.of())
                        .getRecommendations(0)
                        .getNotesList())
                .noneMatch(note -> note.contains("No Service"));
    }

    @Test
    void sleepIsQuietTimeInWhichAllThePodsThatWereStoppedAreFree() {
        scene.run(api, "second", PodRole.NONE, Map.of());
        scene.passMinutes(1);
        scene.inventory.remove("second", scene.now);
        scene.passMinutes(1);
        stop(web, api);
        scene.passMinutes(25 * 60);

        Recommendation advice = advice();
        double hours = Times.duration(advice.getChosen().getAsleep()).toMinutes() / 60.0;
        assertThat(advice.getOutcome()).isEqualTo(Recommendation.Outcome.RECOMMENDED);
        assertThat(advice.getRuleWorkloadsList()).containsExactly(api, web);
        assertThat(hours).isGreaterThan(24);
        assertThat(advice.getChosen().getCpuHours()).isCloseTo(3 * 0.5 * hours, within(1e-6));
    }
}
