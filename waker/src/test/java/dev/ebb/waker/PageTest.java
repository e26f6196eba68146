package dev.ebb.waker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.v1.WakerPlan.Workload;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

class PageTest extends Rig {
    private static Workload.Builder workload(String name, boolean started, int ready, int wanted) {
        return Workload.newBuilder()
                .setName(name)
                .setStarted(started)
                .setReady(ready)
                .setWanted(wanted);
    }

    private static String between(String text, String start, String end) {
        return text.substring(text.indexOf(start) + start.length(), text.indexOf(end));
    }

    @Test
    void itShowsEachWorkloadComingUpAndThenGivesWay() throws IOException {
        shop.addWorkloads(workload("db", true, 1, 1))
                .addWorkloads(workload("api", true, 1, 3))
                .addWorkloads(workload("web", false, 0, 2));
        enforce();

        String[] response = rest(call(NAVIGATION)).split("\r\n\r\n", 2);
        assertThat(response[0])
                .startsWith("HTTP/1.1 503 ")
                .contains("Cache-Control: no-store", "Retry-After: 1", "Connection: close")
                .contains("Content-Length: " + response[1].getBytes(UTF_8).length + "\r\n");
        assertThat(response[1])
                .containsSubsequence(">db<", "Ready", ">api<", "Starting, 1 of 3 ready", ">web<", "Waiting")
                .contains("<meta http-equiv=\"refresh\" content=\"1\">");
        assertThat(awaitDemand().getConnections()).isZero();
        wake();
        call(NAVIGATION);
        expect(accept(), NAVIGATION);
        assertNothingElseArrived();
    }

    @Test
    void troubleIsToldAndAllTextStaysText() throws IOException {
        String hostile = "<img src=x onerror='a(\"&\")'>\r\n\r\n";
        shop.setName(hostile).addWorkloads(workload(hostile, true, 0, 1).setTrouble(hostile + "é".repeat(5000)));
        enforce();

        String response = rest(call(NAVIGATION));
        assertThat(response)
                .contains(
                        "trouble starting",
                        "Can’t start: &lt;img src=x onerror=&#39;a(&quot;&amp;&quot;)&#39;&gt;",
                        "é…")
                .doesNotContain("<img")
                .containsOnlyOnce("\r\n\r\n");
    }

    @Test
    void thePolicyAllowsItsOwnStyleAndScriptAlone() throws Exception {
        String response = rest(call(NAVIGATION));

        assertThat(response)
                .contains("Content-Security-Policy: default-src 'none';")
                .doesNotContain("unsafe-");
        for (String tag : List.of("style", "script")) {
            byte[] source = between(response, "<" + tag + ">", "</" + tag + ">").getBytes(UTF_8);
            String hash = Base64.getEncoder()
                    .encodeToString(MessageDigest.getInstance("SHA-256").digest(source));
            assertThat(response).contains(tag + "-src 'sha256-" + hash + "';");
        }
    }

    @Test
    void aVeryLargeApplicationsPageArrivesWhole() throws IOException {
        for (int i = 0; i < 250; i++) {
            shop.addWorkloads(workload("w".repeat(250), true, 0, 1).setTrouble("<".repeat(300)));
        }
        enforce();

        assertThat(rest(call(NAVIGATION))).contains("and 50 more").endsWith("</html>\n");
    }

    @Test
    void whenItIsHiddenABrowserIsHeld() throws IOException {
        shop.setHidePage(true);
        enforce();
        call(NAVIGATION);
        assertThat(awaitConnections(1).getDemandsCount()).isOne();
        wake();

        expect(accept(), NAVIGATION);
    }
}
