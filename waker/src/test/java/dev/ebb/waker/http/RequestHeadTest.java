package dev.ebb.waker.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.waker.Rig;
import dev.ebb.waker.plan.PlannedApplication;
import dev.ebb.waker.plan.RequestKind;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RequestHeadTest {
    private static final PlannedApplication SHOP =
            new PlannedApplication(Rig.application("shop", 1).build(), Set.of());

    private static RequestHead of(String text) {
        RequestHead head = new RequestHead();
        head.add(ByteBuffer.wrap(text.getBytes(ISO_8859_1)));
        return head;
    }

    /** A tilde ends a line. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NAVIGATION   | GET / HTTP/1.1~Sec-Fetch-Mode: navigate~Accept: */*~~
            NAVIGATION   | GET /a?b HTTP/1.1~accept:text/html,application/xml;q=0.9,*/*;q=0.8~~
            NAVIGATION   | GET / HTTP/1.0~Accept: */*;q=0.1, TEXT/HTML; q=0.5~Content-Length: 0~~
            NAVIGATION   | GET / HTTP/1.1~Accept: text/html~Upgrade-Insecure-Requests: 1~~
            READ         | GET / HTTP/1.1~Sec-Fetch-Mode: cors~Accept: text/html~~
            READ         | GET / HTTP/1.1~Accept: application/json, text/html~~
            READ         | GET / HTTP/1.1~Accept: text/html;q=0~~
            READ         | GET / HTTP/1.1~Accept: text/html;q=x~~
            READ         | GET / HTTP/1.1~Accept: text/html~X-Requested-With: XMLHttpRequest~~
            READ         | GET / HTTP/1.1~User-Agent: Java/1.8.0~Accept: text/html, image/gif, *; q=.2~~
            READ         | GET / HTTP/1.1~Sec-Fetch-Mode: navigate~Upgrade: websocket~~
            READ         | GET / HTTP/1.1~Sec-Fetch-Mode: navigate~Content-Length: 1~~x
            READ         | GET / HTTP/1.1~Sec-Fetch-Mode: navigate~Transfer-Encoding: chunked~~0~~
            READ         | HEAD / HTTP/1.1~Sec-Fetch-Mode: navigate~~
            READ         | GET / HTTP/1.1~~Sec-Fetch-Mode: navigate~~
            READ         | GET /healthz/x HTTP/1.1~User-Agent: ELB-Health/2~~
            HEALTH_CHECK | GET / HTTP/1.1~User-Agent: Mozilla/5.0 (compatible; elb-healthchecker/2)~~
            HEALTH_CHECK | GET /healthz?a=/b HTTP/1.1~Sec-Fetch-Mode: navigate~~
            HEALTH_CHECK | HEAD http://shop/healthz HTTP/1.1~~
            HEALTH_CHECK | GET / HTTP/1.1~USER-AGENT: elb-HEALTHchecker/2.0~~
            OTHER        | POST / HTTP/1.1~Sec-Fetch-Mode: navigate~Accept: text/html~~
            OTHER        | POST /healthz HTTP/1.1~User-Agent: ELB-HealthChecker/2.0~~
            OTHER        | GET /healthz~
            OTHER        | GET /healthz HTTP/2.0~~
            OTHER        | GETS /healthz HTTP/1.1~~
            OTHER        | PRI * HTTP/2.0~~SM~~
            """)
    void howTheBytesAreCutChangesNothing(RequestKind intent, String lines) {
        byte[] bytes = lines.replace("~", "\r\n").getBytes(ISO_8859_1);
        for (int seed = 0; seed < 50; seed++) {
            Random random = new Random(seed);
            RequestHead head = new RequestHead();
            while (head.length() < bytes.length) {
                assertThat(head.intent(SHOP, false)).as("seed %d", seed).isIn(RequestKind.UNKNOWN, intent);
                int count = Math.min(1 + random.nextInt(1 + seed), bytes.length - head.length());
                head.add(ByteBuffer.wrap(bytes, head.length(), count));
            }
            assertThat(head.intent(SHOP, false)).as("seed %d", seed).isEqualTo(intent);
            assertThat(head.bytes()).isEqualTo(ByteBuffer.wrap(bytes));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"\u0016", "P", "HEL", "*", "\r", "GET \u0000"})
    void whatCanBeNoReadIsKnownAtOnce(String start) {
        assertThat(of(start).intent(SHOP, false)).isEqualTo(RequestKind.OTHER);
    }

    @Test
    void anUnfinishedHeadIsNeverANavigation() {
        RequestHead head = of("GET / HTTP/1.1\r\nSec-Fetch-Mode: navigate\r\n");

        assertThat(head.intent(SHOP, false)).isEqualTo(RequestKind.UNKNOWN);
        assertThat(head.intent(SHOP, true)).isEqualTo(RequestKind.READ);
    }

    @Test
    void damagedHeadsAreJudgedAndKeptAsTheyCame() {
        String request = "GET http://a/b?c HTTP/1.1\r\nAccept: text/html;q=0.5,*/*\r\nUser-Agent: d\r\n\r\n";
        String damage = " \r\n:;,=/?\u0000\u00ffq";
        Random random = new Random(7);
        for (int round = 0; round < 20_000; round++) {
            StringBuilder text = new StringBuilder(request);
            for (int i = random.nextInt(6); i >= 0; i--) {
                int at = random.nextInt(text.length());
                text.replace(
                        at, at + random.nextInt(4), String.valueOf(damage.charAt(random.nextInt(damage.length()))));
            }
            RequestHead head = of(text.toString());

            assertThat(head.intent(SHOP, true)).isNotEqualTo(RequestKind.UNKNOWN);
            assertThat(ISO_8859_1.decode(head.bytes()).toString()).isEqualTo(text.toString());
        }
    }
}
