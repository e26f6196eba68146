package dev.ebb.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.wire.Failure;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KubeClientsTest {
    @TempDir
    Path directory;

    @Test
    void aMissingKubeconfigIsNamed() {
        assertThatThrownBy(() -> KubeClients.client(directory.resolve("absent")))
                .isInstanceOf(Failure.class)
                .hasMessageEndingWith("absent is not a file");
    }

    @Test
    void aKubeconfigGivesItsFieldsWithPathsFromItsOwnFolder() throws IOException {
        Path file = Files.writeString(directory.resolve("config"), """
                current-context: "1.10"
                contexts: [{name: 1.10, context: {cluster: c, user: u, namespace: shop}}]
                clusters:
                  - {name: other, cluster: &shared {server: "https://127.0.0.1:1", insecure-skip-tls-verify: true}}
                  - {name: c, cluster: {<<: *shared, certificate-authority: ca.crt}}
                users: [{name: u, user: {username: ada, password: 007, auth-provider: {name: oidc, config: {id-token: t}}}}]
                """);
        Config config = Kubeconfig.in(file).load();

        assertThat(config.getMasterUrl()).startsWith("https://127.0.0.1:1");
        assertThat(config.isTrustCerts()).isTrue();
        assertThat(config.getCaCertFile()).isEqualTo(directory.resolve("ca.crt").toString());
        assertThat(config.getFileWithAuthInfo()).isEqualTo(file.toFile());
        assertThat(List.of(
                        config.getNamespace(), config.getUsername(), config.getPassword(), config.getAutoOAuthToken()))
                .containsExactly("shop", "ada", "007", "t");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            none | {}                                                 | has no current context
            c    | {client-certificate: lost.crt, client-key: a.key}  | lost.crt: no such file
            c    | {{{                                                | can't be used
            c    | {exec: {apiVersion: v1, command: /bin/false}}      | /bin/false
            """)
    void aBadKubeconfigGetsOneLineWithTheCause(String context, String user, String cause) throws IOException {
        Path file = Files.writeString(directory.resolve("config"), """
                current-context: %s
                contexts: [{name: c, context: {cluster: c, user: u}}]
                clusters: [{name: c, cluster: {server: "https://127.0.0.1:1"}}]
                users: [{name: u, user: %s}]
                """.formatted(context, user));
        assertThatThrownBy(() -> KubeClients.client(file))
                .isInstanceOf(Failure.class)
                .hasMessageContainingAll(file.toString(), cause)
                .hasMessageNotContaining("\n");
    }
}
