package dev.ebb.controller.tls;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CertificateIssuerTest {
    private static final String NAME = "ebb-controller." + "n".repeat(63) + ".svc";
    private static final Instant START = Instant.parse("2027-01-01T00:00:00Z");

    @Test
    void whatIsCurrentIsLeftAsItIs() throws IOException {
        Map<String, String> files = CertificateIssuer.renew(Map.of("other", "kept"), NAME, START);
        assertThat(CertificateIssuer.renew(files, NAME, START.plus(Duration.ofDays(59))))
                .isEqualTo(files)
                .containsEntry("other", "kept");
    }

    @Test
    void overTwelveYearsAClientWithAHalfYearOldCopyOfTheAuthoritiesNeverFails() throws IOException {
        List<String> published = new ArrayList<>();
        Map<String, String> files = Map.of();
        for (int fortnight = 0; fortnight < 12 * 26; fortnight++) {
            Instant now = START.plus(Duration.ofDays(14L * fortnight));
            files = CertificateIssuer.renew(files, NAME, now);
            published.add(files.get("ca.crt"));
            Map<String, String> asSeen = new HashMap<>(files);
            asSeen.put("ca.crt", published.get(Math.max(0, fortnight - 13)));

            assertThat(ServerCredential.of(asSeen, NAME, now).expiry()).isAfterOrEqualTo(now.plus(Duration.ofDays(30)));
        }
        assertThat(published.stream().distinct())
                .as("the first, both, the second")
                .hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ca.crt", "ca.key", "tls.crt", "tls.key"})
    void aDamagedFileIsReplaced(String name) throws IOException {
        Map<String, String> good = CertificateIssuer.renew(Map.of(), NAME, START);
        for (String damage : List.of("", "rubbish", good.get(name).replaceFirst("\n.{9}", "\n"))) {
            Map<String, String> files = new HashMap<>(good);
            files.put(name, damage);
            Map<String, String> mended = CertificateIssuer.renew(files, NAME, START);

            assertThat(ServerCredential.of(mended, NAME, START).expiry()).isAfter(START);
            assertThat(mended.get("ca.crt").equals(good.get("ca.crt"))).isEqualTo(name.startsWith("tls"));
        }
    }

    @Test
    void aSecretFromAnotherNamespaceOrTimeIsRenewed() throws IOException {
        Map<String, String> moved = CertificateIssuer.renew(Map.of(), "ebb-controller.elsewhere.svc", START);
        Map<String, String> future = CertificateIssuer.renew(Map.of(), NAME, START.plus(Duration.ofDays(400)));
        for (Map<String, String> files : List.of(moved, future)) {
            assertThat(ServerCredential.of(CertificateIssuer.renew(files, NAME, START), NAME, START)
                            .expiry())
                    .isEqualTo(START.plus(Duration.ofDays(90)));
        }
    }
}
