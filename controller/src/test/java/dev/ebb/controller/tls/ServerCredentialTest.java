package dev.ebb.controller.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ServerCredentialTest {
    private static final String NAME = "ebb-controller.ebb-system.svc";
    private static final Instant NOW = Instant.parse("2027-01-01T00:00:00Z");

    private static Map<String, String> files() throws IOException {
        return CertificateIssuer.renew(Map.of(), NAME, NOW);
    }

    private static void assertRefused(String file, String text, String cause) throws IOException {
        Map<String, String> files = new HashMap<>(files());
        files.put(file, text);
        assertThatThrownBy(() -> ServerCredential.of(files, NAME, NOW)).hasMessageContaining(cause);
    }

    @Test
    void withNoAuthorityTheEndOfTheChainIsTrusted() throws IOException {
        Map<String, String> files = new HashMap<>(files());
        String authority = files.remove("ca.crt");
        assertThat(Pem.text(ServerCredential.of(files, NAME, NOW).authorities()))
                .isEqualTo(files.get("tls.crt"));
        files.merge("tls.crt", authority, String::concat);
        assertThat(Pem.text(ServerCredential.of(files, NAME, NOW).authorities()))
                .isEqualTo(authority);
    }

    @Test
    void whatNoClientWouldTrustIsRefusedWithTheCause() throws Exception {
        assertRefused("tls.crt", "", "tls.crt holds no PEM certificate");
        assertRefused("tls.crt", files().get("tls.crt").substring(0, 100), "tls.crt is damaged");
        assertRefused("tls.key", "", "tls.key holds no unencrypted PEM key");
        assertRefused("tls.key", files().get("tls.key"), "tls.key is not the RSA or EC key");
        assertRefused(
                "tls.key",
                Pem.text(List.of(
                        KeyPairGenerator.getInstance("RSA").generateKeyPair().getPrivate())),
                "tls.key is not the RSA or EC key");
        assertRefused("ca.crt", files().get("ca.crt"), "does not lead to an authority");
        assertThatThrownBy(() -> ServerCredential.of(files(), "ebb-controller.other.svc", NOW))
                .hasMessageContaining("lacks the DNS name ebb-controller.other.svc");
        assertThatThrownBy(() -> ServerCredential.of(files(), NAME, NOW.plus(Duration.ofDays(91))))
                .hasMessageContaining("to 2027-04-01");
    }
}
