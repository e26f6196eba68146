package dev.ebb.waker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerPlan.Phase;
import dev.ebb.v1.WakerReport.Demand;
import java.io.IOException;
import java.net.Socket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Who wakes an application, and what the others get. */
class DemandTest extends Rig {
    private void assertEmpty200(Socket socket) throws IOException {
        assertThat(rest(socket))
                .startsWith("HTTP/1.1 200 OK\r\n")
                .contains("Content-Length: 0\r\n", "Connection: close\r\n")
                .endsWith("\r\n\r\n");
    }

    @ParameterizedTest
    @EnumSource(names = {"PHASE_UNSPECIFIED", "STOPPING", "ASLEEP"})
    void aDemandStaysUntilAPlanMeetsIt(Phase phase) throws IOException {
        shop.setPhase(phase);
        route.addBackends(at(backend.getLocalPort()));
        enforce();
        call(POST);

        Demand demand = Demand.newBuilder()
                .setApplication("shop")
                .setClient("127.0.0.1")
                .setService("web")
                .setMethod("POST")
                .setPath("/orders")
                .build();
        assertThat(awaitDemand().getDemandsList()).containsExactly(demand);
        assertThat(enforce().getDemandsList()).containsExactly(demand);
        assertNothingElseArrived();
        wake();
        assertNoDemand();
        expect(accept(), POST);
    }

    @Test
    void aCallerThatIsStillHeldIsADemandAgainWhenTheWakeIsGivenUp() throws IOException {
        wake(new int[0]);
        call(POST);
        assertThat(awaitConnections(1).getDemandsList()).isEmpty();
        shop.setPhase(Phase.ASLEEP);

        assertThat(enforce().getDemandsCount()).isOne();
        assertThat(controller.enforce().getDemandsList()).isEmpty();
    }

    @Test
    void aConnectionThatEndsWithoutAByteIsADemand() throws IOException {
        call("").close();

        assertThat(awaitDemand().getProbedList()).isEmpty();
    }

    @Test
    void routeProbesWakeNothingAndAreForgottenWhenProbingEnds() throws IOException {
        int second = freePort();
        shop.setProbingRoutes(true)
                .addRoutes(WakerPlan.Route.newBuilder().setPort(second).addIgnored("127.0.0.0/8"));
        enforce();
        connect(port).close();
        assertThat(controller.await(report -> report.getProbedCount() > 0).getProbedList())
                .containsExactly(port);
        reset(connect(second));
        controller.await(report -> report.getProbedCount() == 2);
        assertNoDemand();

        shop.setProbingRoutes(false);
        assertThat(enforce().getProbedList()).isEmpty();
        shop.setProbingRoutes(true);
        assertThat(enforce().getProbedList()).isEmpty();
        call("");
        assertThat(awaitDemand().getProbedList()).isEmpty();
    }

    @Test
    void aKnockThatWasPassedThroughCountsToo() throws IOException {
        shop.setProbingRoutes(true);
        wake();
        Socket probeRoute = call("");
        accept();
        probeRoute.close();

        assertThat(controller.await(report -> report.getProbedCount() > 0).getProbedList())
                .containsExactly(port);
    }

    @Test
    void healthChecksAreAnsweredUntilThereIsABackend() throws IOException {
        assertEmpty200(call(HEALTH_CHECK));
        assertEmpty200(call("HEAD / HTTP/1.0\r\nuser-agent: elb-healthchecker/2.0\r\n\r\n"));
        assertNoDemand();
        wake(new int[0]);
        assertEmpty200(call(HEALTH_CHECK));
        wake();
        call(HEALTH_CHECK);

        expect(accept(), HEALTH_CHECK);
    }

    @Test
    void whileAwakeWithNoBackendEverythingIsHeld() throws IOException {
        shop.setPhase(Phase.AWAKE);
        enforce();
        call(HEALTH_CHECK);
        awaitConnections(1);
        call(NAVIGATION);
        assertThat(awaitConnections(2).getDemandsList()).isEmpty();
        route.addBackends(at(backend.getLocalPort()));
        enforce();

        expect(accept(), HEALTH_CHECK);
        expect(accept(), NAVIGATION);
    }

    @Test
    void aSlowClientIsADemandAndStillGetsItsAnswer() throws IOException {
        Socket check = call("");
        Socket browser = call(NAVIGATION.substring(0, 30));
        assertThat(awaitConnections(2).getDemandsCount()).isOne();
        send(check, HEALTH_CHECK);
        send(browser, NAVIGATION.substring(30));

        assertEmpty200(check);
        assertThat(rest(browser)).contains("Waking shop");
        awaitConnections(0);
    }

    @Test
    void anIgnoredCallerWakesNothing() throws IOException {
        route.addIgnored("10.0.0.0/8").addIgnored("127.0.0.0/31");
        enforce();

        assertEmpty200(call(GET));
        assertEmpty200(call(NAVIGATION));
        assertThat(rest(call(POST))).isEmpty();
        assertThat(rest(call(""))).isEmpty();
        assertNoDemand();
        wake();
        call(POST);
        expect(accept(), POST);
    }

    @Test
    void aMemberWakesNothingAndNeverGetsThePage() throws IOException {
        shop.addMembers("::ffff:127.0.0.1").setPhase(Phase.STOPPING);
        route.addBackends(at(backend.getLocalPort()));
        enforce();
        call(NAVIGATION);
        expect(accept(), NAVIGATION);

        route.clearBackends();
        enforce();
        assertThat(rest(call(""))).isEmpty();
        assertNoDemand();

        wake(new int[0]);
        call(NAVIGATION);
        awaitConnections(2);
        wake();
        expect(accept(), NAVIGATION);
    }

    private static final String WEB_SOCKET =
            "GET /ws?token=secret HTTP/1.1\r\nUpgrade: WebSocket\r\nUser-Agent: Tab/1\r\n\r\n";

    @Test
    void aDemandSaysWhatWasAskedForWithoutTheQuery() throws IOException {
        enforce();
        call(WEB_SOCKET);

        assertThat(awaitDemand().getDemands(0))
                .extracting(Demand::getMethod, Demand::getPath, Demand::getUserAgent, Demand::getWebSocket)
                .containsExactly("GET", "/ws", "Tab/1", true);
    }

    @Test
    void aRefusedWebSocketWakesNothingAndGetsThroughOnceSomethingElseHas() throws IOException {
        shop.setRefuseWebSockets(true);
        enforce();

        assertThat(rest(call(WEB_SOCKET))).startsWith("HTTP/1.1 503").contains("a WebSocket does not wake it");
        assertNoDemand();
        wake();
        call(WEB_SOCKET);
        expect(accept(), WEB_SOCKET);
    }
}
