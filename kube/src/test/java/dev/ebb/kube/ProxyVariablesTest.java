package dev.ebb.kube;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProxyVariablesTest {
    private static final String PROXY = "http://proxy.test:3128";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            api.corp.test:6443  | ''                          | true
            localhost:6443      | ''                          | false
            127.0.0.2:6443      | ''                          | false
            [::1]:6443          | ''                          | false
            api.corp.test:6443  | *                           | false
            API.corp.test:6443  | other.test , Api.Corp.test, | false
            api.corp.test:6443  | corp.test                   | false
            api.corp.test:6443  | .corp.test                  | false
            api.corp.test:6443  | *.corp.test                 | false
            corp.test:6443      | .corp.test                  | true
            api.mycorp.test     | corp.test                   | true
            api.corp.test:6443  | api.corp.test:6443          | false
            api.corp.test:6443  | api.corp.test:443           | true
            api.corp.test:443   | api.corp.test:443           | false
            10.96.0.1           | 10.96.0.0/12                | false
            10.96.0.1           | 10.0.0.0/16,10.96.0.10      | true
            api.corp.test       | 10.96.0.0/12                | true
            [fd00::1]:6443      | fd00::/8                    | false
            [fd00::1]:6443      | fd00::1                     | false
            [fd00::1]:6443      | fd00:0:0::1                 | false
            [fd00::1]:6443      | [fd00::1]:6443              | false
            [fd00::1]:6443      | [fd00::1]:443               | true
            """)
    void noProxyExemptsWhatItDoesForKubectl(String server, String noProxy, boolean proxied) {
        URI address = URI.create("https://" + server);

        assertThat(ProxyVariables.proxyFor(
                        address.getHost(), address.getPort(), Map.of("HTTPS_PROXY", PROXY, "NO_PROXY", noProxy)))
                .isEqualTo(proxied ? PROXY : "");
    }

    @Test
    void theLowerCaseVariablesCountWhereTheOthersAreUnsetOrEmpty() {
        String host = "api.corp.test";

        assertThat(ProxyVariables.proxyFor(host, 443, Map.of("https_proxy", PROXY)))
                .isEqualTo(PROXY);
        assertThat(ProxyVariables.proxyFor(host, 443, Map.of("HTTPS_PROXY", "", "https_proxy", PROXY)))
                .isEqualTo(PROXY);
        assertThat(ProxyVariables.proxyFor(host, 443, Map.of("HTTPS_PROXY", PROXY, "https_proxy", "other")))
                .isEqualTo(PROXY);
        assertThat(ProxyVariables.proxyFor(host, 443, Map.of("HTTPS_PROXY", PROXY, "no_proxy", "corp.test")))
                .isEmpty();
        assertThat(ProxyVariables.proxyFor(host, 443, Map.of("HTTP_PROXY", PROXY)))
                .isEmpty();
    }
}
