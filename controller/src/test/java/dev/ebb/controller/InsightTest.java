package dev.ebb.controller;

import static dev.ebb.controller.World.called;
import static dev.ebb.controller.World.served;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.controller.World.FakeAgent;
import dev.ebb.controller.request.RequestRefused;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Application;
import dev.ebb.v1.Caller;
import dev.ebb.v1.Edge;
import dev.ebb.v1.GetActivityRequest;
import dev.ebb.v1.GetApplicationsRequest;
import dev.ebb.v1.GetExplanationRequest;
import dev.ebb.v1.GetExplanationResponse;
import dev.ebb.v1.GetRecommendationsRequest;
import dev.ebb.v1.Idleness;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** From agents' reports to the answers about applications. */
class InsightTest {
    private final World world = new World(new Controller.Settings(Duration.ofMinutes(10), List.of()));
    private final Pod web = world.pod("web-1", "node1", "10.0.1.1");
    private final Pod api = world.pod("api-1", "node1", "10.0.1.2");
    private final FakeAgent agent = world.agent("node1");
    private final ApplicationQueries applicationQueries = world.controller.applicationQueries();

    InsightTest() {
        world.service("web", "10.96.0.1", "app", "web");
        world.service("api", "10.96.0.2", "app", "api");
    }

    private List<Application> applications() {
        return applicationQueries
                .getApplications(GetApplicationsRequest.getDefaultInstance())
                .getApplicationsList();
    }

    private GetExplanationResponse why(String kind, String name) {
        return applicationQueries.getExplanation(GetExplanationRequest.newBuilder()
                .setWorkload(Peers.of("", kind, "shop", name))
                .build());
    }

    @Test
    void onlyUseGroupsAndAGroupSplitsWhenItsEdgeExpires() {
        agent.report(served(1, "10.0.1.1", api, 9090, 1).setClass_(Edge.Class.SCRAPE));
        world.pass(2);
        assertThat(applications()).hasSize(2).allMatch(Application::getStandalone);

        agent.report(served(2, "10.0.1.1", api, 8080, 1));
        world.pass(2);
        assertThat(applications()).map(Application::getId).containsExactly("shop/web");

        world.pass(11 * 60);
        assertThat(applications()).map(Application::getId).containsExactly("shop/api", "shop/web");
    }

    @Test
    void chatterOnAnEdgeThatHasExpiredBecomesUse() {
        world.pass(70);
        agent.report(served(1, "10.0.1.1", api, 8080, 1));
        world.pass(60);
        assertThat(world.timelines(2).get(1)).isEqualTo("CQ");

        world.pass(10 * 60);
        assertThat(world.timelines(12).get(2)).isEqualTo("UQQQQQQQQQQQ");
    }

    @Test
    void theHistoryHasUseAndChatterButNoProbeAndNoTimeThatWasVouchedForOnlyAfterwards() {
        world.pass(70);
        agent.report(served(1, "203.0.113.9", web, 8080, 1));
        world.pass(60);
        agent.report(served(2, "10.0.1.1", api, 8080, 1));
        world.pass(60);
        agent.report(served(3, "192.0.2.1", api, 8080, 1).setKubelet(true));
        world.pass(70);
        agent.disconnect();
        world.pass(120);
        agent.connect();
        world.pass(120);

        assertThat(world.timelines(9)).containsExactly("?UCQ???QQ", "?QCQ???QQ", "?UQQ???QQ");
    }

    @Test
    void aFailedCallToAServiceWithSeveralBackendsIsUseOfEach() {
        world.service("any", "10.96.0.3", "tier", "any");
        Pod caller = world.pod("prometheus-1", "node1", "10.0.1.3");
        world.pass(70);
        agent.report(called(1, caller, "10.96.0.3", 80, 0).setFailed(1));
        world.pass(2);

        assertThat(world.timelines(1)).containsExactly("U", "U", "U", "Q", "U");
    }

    @Test
    void aClockworkCallerIsPointedOutAndStillCounts() {
        for (int calls = 1; calls <= 7; calls++) {
            agent.report(
                    served(1, "203.0.113.9", web, 8080, calls),
                    served(2, "192.0.2.1", web, 8080, calls).setKubelet(true));
            world.pass(10);
        }

        GetExplanationResponse why = why("", "web");

        assertThat(why.getIdleness().getState()).isEqualTo(Idleness.State.ACTIVE);
        assertThat(why.getApplication()).isEqualTo("shop/web");
        assertThat(why.getUsedByList())
                .map(Caller::getIgnoreRule)
                .containsExactly("from=203.0.113.9,to=shop/web,port=8080");
        assertThat(why.getUsedBy(0).getClockwork().getPeriod().getSeconds()).isEqualTo(10);
        assertThat(why.getNotCountedList())
                .map(each -> each.getEdge().getClass_())
                .containsExactly(Edge.Class.PROBE);
    }

    @Test
    void namesakesAreToldApartByKind() {
        world.inventory.putWorkload("job", Peers.of("batch", "Job", "shop", "web"));

        assertRefused(() -> why("", "web"), RequestRefused.Reason.MALFORMED, "shop/Deployment/web or shop/Job/web");
        assertThat(why("job", "web").getIdleness().getKind()).isEqualTo("Job");
        assertRefused(() -> why("", "wbe"), RequestRefused.Reason.NOT_FOUND, "there is no workload shop/wbe");
    }

    @Test
    void badQuestionsAreRefusedByName() {
        assertRefused(() -> why("", ""), RequestRefused.Reason.MALFORMED, "a namespace and a name");
        for (double price : List.of(-1.0, Double.NaN, Double.POSITIVE_INFINITY)) {
            var request =
                    GetRecommendationsRequest.newBuilder().setMemoryPrice(price).build();
            assertRefused(
                    () -> applicationQueries.getRecommendations(request, List.of()),
                    RequestRefused.Reason.MALFORMED,
                    "price");
        }
        for (long seconds : List.of(0L, -60L, 8 * 86_400L, Long.MAX_VALUE)) {
            var request = GetActivityRequest.newBuilder().setSpan(Times.proto(Duration.ofSeconds(seconds)));
            assertRefused(
                    () -> applicationQueries.getActivity(request.build()), RequestRefused.Reason.MALFORMED, "span");
        }
        var request = GetActivityRequest.newBuilder().setStep(Times.proto(Duration.ofSeconds(90)));
        assertRefused(
                () -> applicationQueries.getActivity(request.build()),
                RequestRefused.Reason.MALFORMED,
                "whole minutes");

        for (int i = 0; i < 150; i++) {
            world.inventory.putWorkload("w" + i, World.workload("w" + i));
        }
        world.pass(2);
        request.setStep(Times.proto(Duration.ofMinutes(1))).setSpan(Times.proto(Duration.ofDays(7)));
        assertRefused(
                () -> applicationQueries.getActivity(request.build()), RequestRefused.Reason.TOO_MUCH, "longer step");
    }

    private static void assertRefused(ThrowingCallable question, RequestRefused.Reason reason, String message) {
        assertThatThrownBy(question)
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        RequestRefused.class,
                        refusal -> assertThat(refusal.reason()).isEqualTo(reason));
    }
}
