package dev.ebb.waker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerReport.Demand;
import dev.ebb.waker.http.RequestHead;
import dev.ebb.waker.port.ConnectionBudget;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** How holding ends when there is no wake. */
class LimitsTest extends Rig {
    private static final String TLS = "\u0016\u0003\u0001";

    @Test
    void pastItsTimeHttpGetsA504AndTheRestAReset() throws IOException {
        shop.setHoldMillis(200);
        enforce();
        Socket head = call("HEAD / HTTP/1.1\r\n\r\n");
        Socket tls = call(TLS);
        Socket grpc = call("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");
        Socket silent = call("");

        assertThat(rest(call(POST)))
                .startsWith("HTTP/1.1 504 ")
                .contains("shop was not ready within 200ms", "not delivered");
        assertThat(rest(head)).startsWith("HTTP/1.1 504 ").endsWith("\r\n\r\n");
        assertReset(tls);
        assertReset(grpc);
        assertReset(silent);
        wake();
        awaitConnections(0);
        assertNothingElseArrived();
    }

    @Test
    void itReportsWhomItHoldsAlsoOnceTheApplicationIsAwake() throws IOException {
        shop.setPhase(WakerPlan.Phase.AWAKE);
        enforce();
        call(POST);
        controller.await(report -> report.getHoldingList().equals(List.of("shop")));
        wake();

        expect(accept(), POST);
        assertThat(controller.await(report -> report.getHoldingCount() == 0).getConnections())
                .isOne();
    }

    @Test
    void aClientThatReadsOnlyAfterALargeUploadStillSeesThe504() throws IOException {
        shop.setHoldMillis(100);
        enforce();
        Socket client = call("PUT / HTTP/1.1\r\nContent-Length: 8388608\r\n\r\n");
        client.getOutputStream().write(new byte[8 << 20]);

        assertThat(rest(client)).startsWith("HTTP/1.1 504 ");
    }

    @Test
    void aBackendThatKeepsRefusingEndsInA504() throws IOException {
        Socket refusing = own(new Socket());
        refusing.bind(new InetSocketAddress(HOST, 0));
        shop.setHoldMillis(200);
        wake(refusing.getLocalPort());

        assertThat(rest(call(POST))).startsWith("HTTP/1.1 504 ");
    }

    @Test
    void pastTheirNumberCallersAreRefusedUntilAPlaceIsFree() throws IOException {
        shop.setMaxHeld(2);
        enforce();
        Socket first = call(POST);
        call(POST);
        awaitConnections(2);

        assertThat(rest(call(POST))).startsWith("HTTP/1.1 503 ").contains("Retry-After: 5\r\n", "limit of 2 waiting");
        assertReset(call(TLS));
        assertThat(rest(call(HEALTH_CHECK))).startsWith("HTTP/1.1 200 ");
        assertThat(rest(call(NAVIGATION))).contains("Waking shop");
        reset(first);
        awaitConnections(1);
        call(GET);
        awaitConnections(2);
        wake();
        expect(accept(), POST);
        expect(accept(), GET);
        assertNothingElseArrived();
    }

    @Test
    void aCallerPastTheOverallLimitIsRefusedAndIsStillADemand() throws IOException {
        start(Identity.AUTHORITY.pem(), new ConnectionBudget.Limits(6, 1 << 20, 1, SPEAK_MILLIS));
        wake();
        for (int i = 0; i < 6; i++) {
            call(POST);
        }
        awaitConnections(6);
        assertThat(rest(call(POST))).startsWith("HTTP/1.1 503 ").contains("limit of 6 connections");
        shop.setPhase(WakerPlan.Phase.ASLEEP);
        enforce();

        assertThat(rest(call(POST))).startsWith("HTTP/1.1 503 ");
        assertThat(awaitDemand().getConnections()).isEqualTo(6);
    }

    @Test
    void withNoSocketToSpareACallerIsResetAndIsStillADemand() throws IOException {
        start(Identity.AUTHORITY.pem(), new ConnectionBudget.Limits(0, 1 << 20, 1, SPEAK_MILLIS));

        assertReset(call(""));
        assertThat(awaitDemand().getConnections()).isZero();
    }

    @Test
    void aHeadTooLongToJudgeIsHeldAndDeliveredWhole() throws IOException {
        String request =
                "GET / HTTP/1.1\r\nCookie: " + "x".repeat(RequestHead.MAX_BYTES) + "\r\nAccept: text/html\r\n\r\n";
        call(request);
        awaitDemand();
        wake();

        expect(accept(), request);
    }

    @Test
    void callersHeldOnAPortThatMovesNeverReachTheOtherApplication() throws IOException {
        Socket http = call(POST);
        Socket tls = call(TLS);
        awaitConnections(2);
        WakerPlan.Application.Builder blog = application("blog", port);
        controller.enforce(blog);

        assertThat(rest(http)).startsWith("HTTP/1.1 503 ").contains("the route to shop was taken away");
        assertReset(tls);
        call(GET);
        assertThat(awaitDemand().getDemandsList())
                .extracting(Demand::getApplication)
                .containsExactly("blog");
        blog.setPhase(WakerPlan.Phase.AWAKE).getRoutesBuilder(0).addBackends(at(backend.getLocalPort()));
        controller.enforce(blog);
        expect(accept(), GET);
        assertNothingElseArrived();
    }

    @Test
    void aPortThatIsTakenIsReportedAndTriedAgain() throws IOException {
        int second = freePort();
        ServerSocket squatter = own(new ServerSocket(second, 1, HOST));
        shop.addRoutes(WakerPlan.Route.newBuilder().setPort(second));

        assertThat(enforce().getFailure()).startsWith("can't listen on TCP port " + second + ": ");
        squatter.close();
        controller.await(report -> report.getFailure().isEmpty());
        own(connect(second));
        awaitDemand();
    }

    @Test
    void aWrongPartOfAPlanSpoilsNoOther() throws IOException {
        shop.addMembers("no address").addRoutes(WakerPlan.Route.newBuilder().setPort(70_000));
        route.addIgnored("127.0.0.1/33").addBackends(at(-1)).addBackends(at(backend.getLocalPort()));
        shop.setPhase(WakerPlan.Phase.AWAKE);

        assertThat(enforce().getFailure()).contains("70000", "1 to 65535");
        call(POST);
        expect(accept(), POST);
        assertThat(controller
                        .enforce(application("a", port), application("b", port))
                        .getFailure())
                .contains("twice");
    }

    @Test
    void aDrainLastsUntilThePlanIsEmptyAndTheLastCallerHasGone() throws Exception {
        Future<?> drained = meanwhile(() -> {
            waker.drain(Duration.ofHours(1), Duration.ofHours(1));
            return null;
        });
        Socket client = call(POST);
        awaitDemand();
        wake();
        Socket server = accept();
        controller.enforce();
        expect(server, POST);
        server.close();
        assertThat(rest(client)).isEmpty();
        assertThat(drained).isNotDone();
        client.close();

        drained.get();
    }

    @Test
    void aHeldCallerOutlastsTheGraceOfADrain() throws Exception {
        Socket client = call(POST);
        awaitConnections(1);
        Future<?> drained = drainPastItsGrace();

        wake();
        expect(accept(), POST);
        drained.get();
        client.close();
    }

    @Test
    void whenTheDrainRunsOutWhatIsLeftFailsClearly() throws IOException {
        wake();
        Socket carried = call(POST);
        expect(accept(), POST);
        wake(new int[0]);
        Socket held = call(POST);
        awaitConnections(2);
        waker.drain(Duration.ofHours(1), Duration.ofMillis(50));
        waker.close();

        assertThat(rest(held)).startsWith("HTTP/1.1 503 ").contains("was stopped");
        assertReset(carried);
        controller.awaitEnd();
    }
}
