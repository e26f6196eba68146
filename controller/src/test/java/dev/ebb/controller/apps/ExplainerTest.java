package dev.ebb.controller.apps;

import static dev.ebb.controller.apps.Scene.START;
import static dev.ebb.controller.apps.Scene.VISITOR;
import static dev.ebb.controller.apps.Scene.deployment;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.inventory.PodRole;
import dev.ebb.v1.Caller;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Gap;
import dev.ebb.v1.GetExplanationResponse;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Via;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ExplainerTest {
    private static final String ADVICE = "A rule with keepAwake.clockwork: false leaves out only the checks.";

    private final Scene scene = new Scene();
    private final Peer web = scene.add("shop/web");
    private final GetMapResponse.Builder map = GetMapResponse.newBuilder();

    private Edge.Builder edge(Peer client) {
        return map.addEdgesBuilder()
                .setClient(client)
                .setServer(web)
                .setPort(8080)
                .setFirstSeen(Times.proto(scene.now))
                .setLastSeen(Times.proto(scene.now));
    }

    /** Eight checks through the Service, ten seconds apart. */
    private Edge.Builder checks(Peer client, int port) {
        map.clearEdges();
        Edge.Builder edge = edge(client).setPort(port).addVia(Via.newBuilder().setName("web"));
        for (int i = 0; i < 8; i++) {
            scene.pass(Duration.ofSeconds(10));
            scene.post(client, web, port);
        }
        scene.clockwork(client, web, port);
        return edge.setLastSeen(Times.proto(scene.now)).setBytesToClient(8 * 300);
    }

    private GetExplanationResponse explain() {
        return scene.applications.explain(web, Idleness.getDefaultInstance(), map.build());
    }

    private String rule() {
        Caller caller = explain().getUsedBy(0);
        assertThat(caller.hasClockwork()).isTrue();
        return caller.getIgnoreRule();
    }

    private void assertOnlyAdvice() {
        assertThat(rule()).isEmpty();
        assertThat(explain().getUsedBy(0).getNote()).endsWith(ADVICE);
    }

    @Test
    void aMonitorGetsANarrowIgnoreRule() {
        scene.ingress("shop", web);
        checks(scene.add("monitoring/uptime"), 8080);

        assertThat(rule()).isEqualTo("from=monitoring/uptime,to=shop/web,port=8080");
    }

    @Test
    void aPublicMonitorOfANodePortGetsARuleButALoadBalancerOrANodeGetsAdvice() {
        scene.expose(web, 30080);
        checks(VISITOR, 8080);
        assertThat(rule()).isEqualTo("from=203.0.113.9,to=shop/web,port=8080");

        checks(Peers.address("10.0.3.7"), 8080);
        assertOnlyAdvice();
        checks(Peers.node("node1"), 8080);
        assertOnlyAdvice();
    }

    @Test
    void anIngressControllersHealthCheckGetsAdviceHoweverItIsKnown() {
        checks(scene.run(deployment("shop/edge"), PodRole.INGRESS, Map.of()), 8080);
        assertOnlyAdvice();
        checks(scene.add("system/traefik"), 8080);
        assertOnlyAdvice();
        scene.ingress("shop", web);
        checks(scene.add("system/front"), 8080).clearVia();
        assertOnlyAdvice();
    }

    @Test
    void aCallerThatHasCarriedMoreThanItsChecksGetsAdvice() {
        checks(scene.add("other/front"), 8080).setBytesToClient(100_000);
        assertOnlyAdvice();
    }

    @Test
    void aMeshProxysPortIsNoPortOfItsOwnAsEveryUserArrivesThere() {
        scene.ingress("shop", web);
        checks(Peers.node("node1"), 4143);

        assertOnlyAdvice();
    }

    @Test
    void aHealthCheckOnItsOwnPortGetsARuleEvenFromAnEntryPoint() {
        scene.ingress("shop", web);
        checks(Peers.node("node1"), 8081);

        assertThat(rule()).isEqualTo("to=shop/web,port=8081");
    }

    @Test
    void aNameThatWouldWidenTheRuleGetsNone() {
        checks(Peers.of("x.test", "Thing", "other", "*"), 8080);

        assertThat(rule()).isEmpty();
    }

    @Test
    void whatWasNotCountedSaysWhy() {
        edge(Peers.node("node1")).setClass_(Edge.Class.PROBE);
        edge(web);
        edge(VISITOR).clearLastSeen();
        edge(web).setServer(VISITOR);

        assertThat(explain().getUsedByList()).isEmpty();
        assertThat(explain().getNotCountedList())
                .map(Caller::getNote)
                .containsExactly(
                        "the kubelet, calling a port that the pod declares for probes",
                        "a call among the workload's own pods",
                        "a connection that has been silent for as long as it was observed");
    }

    @Test
    void aCrowdIsCutShortButNotAtTheMonitorsExpense() {
        checks(VISITOR, 8080);
        scene.pass(Duration.ofSeconds(1));
        for (int i = 0; i < 150; i++) {
            edge(Peers.address("198.51.100." + i));
        }

        assertThat(explain().getUsedByList()).hasSize(100).last().matches(Caller::hasClockwork);
        assertThat(explain().getOmitted()).isEqualTo(51);
    }

    @Test
    void gapsAreItsOwnUncoveredMinutesAndThoseOfItsNodes() {
        scene.passMinutes(5);
        scene.coveredFrom = scene.now.plusSeconds(150);
        scene.passMinutes(10);
        map.addGapsBuilder().setKind(Gap.Kind.FOLDED).setNode("node1");
        map.addGapsBuilder().setKind(Gap.Kind.LOST).setNode("node2");

        assertThat(explain().getGapsList()).map(Gap::getKind).containsExactly(Gap.Kind.FOLDED, Gap.Kind.UNOBSERVED);
        assertThat(explain().getGaps(1).getFrom()).isEqualTo(Times.proto(START.plusSeconds(5 * 60)));
        assertThat(explain().getGaps(1).getTo()).isEqualTo(Times.proto(START.plusSeconds(8 * 60)));
    }
}
