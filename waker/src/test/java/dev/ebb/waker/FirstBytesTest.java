package dev.ebb.waker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.v1.WakerReport;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.Test;

/** What a caller gets goes by what it says, and not by how soon. */
class FirstBytesTest extends Rig {
    private static final String TLS = "\u0016\u0003\u0001\u0000\u0005hello";

    /** Returns once the waker's own timeout has run out on a caller that came now. */
    private void outwaitTheDefault() throws IOException {
        long until = controller.ask().getActivities(0).getKnownMillis() + SPEAK_MILLIS + 200;
        controller.await(report -> report.getActivities(0).getKnownMillis() > until);
    }

    @Test
    void aHealthCheckThatSpeaksLateWakesNothing() throws IOException {
        route.setTimeoutMillis(60_000);
        enforce();
        Socket check = call("");
        outwaitTheDefault();
        send(check, HEALTH_CHECK);
        assertThat(rest(check)).startsWith("HTTP/1.1 200");
        assertNoDemand();
    }

    @Test
    void aBrowserThatSpeaksLateInAForcedWindowIsToldUntilWhen() throws IOException {
        shop.setDownUntilMillis(Long.MAX_VALUE).setDownUntil("Monday");
        enforce();
        Socket browser = call("");
        outwaitTheDefault();
        send(browser, NAVIGATION);
        assertThat(rest(browser)).contains("503", "is down until Monday");
    }

    @Test
    void aCollectorsScrapeWakesNothingAndItsPushIsDelivered() throws IOException {
        route.addCollectors("127.0.0.1/32");
        enforce();
        assertThat(rest(call(GET))).startsWith("HTTP/1.1 200");
        assertNoDemand();
        call(POST);
        assertThat(awaitDemand().getActivities(0).hasUsedMillisAgo()).isTrue();
        wake();
        expect(accept(), POST);
    }

    @Test
    void aCollectorsTlsIsAScrapeOnlyWhereNothingElseIsKnownOfIt() throws IOException {
        route.addCollectors("127.0.0.1/32").setOnlyScraped(true);
        enforce();
        assertThat(rest(call(TLS))).isEmpty();
        assertNoDemand();
        route.setOnlyScraped(false);
        enforce();
        call(TLS);
        assertThat(awaitDemand().getDemandsCount()).isOne();
    }

    @Test
    void aBackendIsReportedOnceItTakesAConnectionAndIsSentNothing() throws IOException {
        int late = freePort();
        route.setProbe(true);
        wake(late, backend.getLocalPort());
        assertThat(controller.await(report -> report.getAcceptingCount() > 0).getAcceptingList())
                .containsExactly(at(backend.getLocalPort()));
        assertThat(rest(accept())).isEmpty();
        own(new ServerSocket(late, 1, HOST));
        controller.await(report -> report.getAcceptingCount() == 2);
        assertNothingElseArrived();
    }

    @Test
    void aStreamIsStillReportedAfterItsApplicationHasLeftThePlan() throws IOException {
        wake();
        Socket stream = call(POST);
        Socket served = accept();
        expect(served, POST);
        WakerReport.Activity retired = controller.enforce().getActivities(0);
        assertThat(retired.getRetired()).isTrue();
        assertThat(retired.getOpen()).isOne();
        reset(stream);
        assertThat(controller
                        .await(report -> report.getActivities(0).getOpen() == 0)
                        .getActivities(0)
                        .hasUsedMillisAgo())
                .isTrue();
    }
}
