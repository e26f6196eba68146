package dev.ebb.waker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.v1.WakerReport;
import java.io.IOException;
import java.net.Socket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ActivityTest extends Rig {
    private static final String ANSWER = "HTTP/1.1 204 No Content\r\n\r\n";

    private WakerReport.Activity activity() throws IOException {
        return controller.ask().getActivities(0);
    }

    @Test
    void inThePathAHealthCheckIsNoUseButWhatFollowsItOnTheSameConnectionIs() throws IOException {
        shop.setInPath(true);
        wake();
        Socket caller = call(HEALTH_CHECK);
        Socket server = accept();
        expect(server, HEALTH_CHECK);
        send(server, ANSWER);
        expect(caller, ANSWER);
        assertThat(activity()).matches(each -> !each.hasUsedMillisAgo() && each.getOpen() == 0);

        send(caller, GET);
        expect(server, GET);
        assertThat(activity()).matches(each -> each.hasUsedMillisAgo() && each.getOpen() == 1);
        assertThat(activity().getClient()).isEqualTo("127.0.0.1");
        assertThat(activity().getServicesList()).containsExactly("web");
        reset(caller);
        long ago = controller
                .await(report -> report.getActivities(0).getOpen() == 0)
                .getActivities(0)
                .getUsedMillisAgo();
        controller.await(report -> report.getActivities(0).getUsedMillisAgo() > ago + 500);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aConnectionStopsCountingOnceAPlanNamesItsCaller(boolean asMember) throws IOException {
        wake();
        Socket caller = call(POST);
        Socket server = accept();
        expect(server, POST);
        enforce();
        assertThat(activity().getOpen()).isOne();

        if (asMember) {
            shop.addMembers("127.0.0.1");
        } else {
            route.addIgnored("127.0.0.1/32");
        }
        enforce();
        WakerReport.Activity named = activity();
        assertThat(named.getOpen()).isZero();

        controller.await(report -> report.getActivities(0).getKnownMillis() > named.getKnownMillis());
        send(caller, POST);
        expect(server, POST);
        assertThat(activity()).matches(each -> usedAt(each) == usedAt(named) && each.getOpen() == 0);
    }

    private static long usedAt(WakerReport.Activity activity) {
        return activity.getKnownMillis() - activity.getUsedMillisAgo();
    }

    @Test
    void anIgnoredCallersTrafficIsNoUse() throws IOException {
        route.addIgnored("127.0.0.0/8");
        wake();
        call(POST);
        expect(accept(), POST);
        assertThat(activity().hasUsedMillisAgo()).isFalse();
    }

    @Test
    void whileItIsForcedDownCallersAreToldUntilWhenAndWakeNothingThoughTheyAreUse() throws IOException {
        shop.setDownUntilMillis(System.currentTimeMillis() + 3_600_000).setDownUntil("<b>Monday</b>");
        enforce();
        assertThat(rest(call(HEALTH_CHECK))).startsWith("HTTP/1.1 200");
        assertThat(activity().hasUsedMillisAgo()).isFalse();

        assertThat(rest(call(NAVIGATION))).startsWith("HTTP/1.1 503").contains("shop is down until &lt;b&gt;Monday");
        assertThat(rest(call(POST)))
                .containsPattern("Retry-After: 3\\d{3}\r")
                .contains("text/plain", "until <b>Monday</b>");
        assertReset(call("\0binary"));
        assertNoDemand();
        assertThat(activity().hasUsedMillisAgo()).isTrue();
    }

    @Test
    void pastThatTimeItHoldsCallersAgainWithNoNewPlan() throws IOException {
        shop.setDownUntilMillis(System.currentTimeMillis() - 1);
        enforce();
        call(POST);
        assertThat(awaitDemand().getDemands(0).getApplication()).isEqualTo("shop");
    }
}
