package dev.ebb.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.wire.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApiEndpointTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({
        "KUBERNETES_SERVICE_PORT_HTTPS, true",
        "KUBERNETES_PORT_443_TCP, true",
        "EBB_NODE, true",
        "KUBECONFIG, false",
        "https_proxy, false",
        "NO_PROXY, false",
        "KUBERNETES_MASTER, false",
        "KUBERNETES_TRUST_CERTIFICATES, false"
    })
    void aPodWithAnySettingOfItsOwnGetsTheWholeClient(String variable, boolean plain) {
        assertThat(ApiEndpoint.isPlain(Map.of("HOME", directory.toString(), variable, "x")))
                .isEqualTo(plain);
    }

    @Test
    void aServiceAccountWithNoAuthorityIsRefusedByName() throws IOException {
        Files.writeString(directory.resolve("token"), "token");
        assertThatThrownBy(() -> ApiEndpoint.inPod(Map.of("KUBERNETES_SERVICE_HOST", "::1"), directory))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("ca.crt: no such file");
    }
}
