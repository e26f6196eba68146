package dev.ebb.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.harness.Lab;
import dev.ebb.harness.Run;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

@Tag("cluster")
class KubeClientsIT {
    @RegisterExtension
    static final Lab lab = Lab.controlPlane();

    @TempDir
    Path directory;

    private String whoIs(String user) throws IOException {
        return whoUses(Files.readString(lab.kubeconfig()).replaceFirst("\\{client-certificate.*", user));
    }

    /** The lab's admin, with these fields in place of the server's address. */
    private String reaching(String fields) throws IOException {
        return whoUses(Files.readString(lab.kubeconfig()).replaceFirst("server: [^,}]*", fields));
    }

    private String whoUses(String kubeconfig) throws IOException {
        Path file = Files.writeString(directory.resolve("config"), kubeconfig);
        try (KubernetesClient client = KubeClients.client(file)) {
            return new ApiTransport(client, Duration.ofSeconds(30))
                    .post("/apis/authentication.k8s.io/v1/selfsubjectreviews", Map.of())
                    .text("status", "userInfo", "username");
        }
    }

    private String plugin(Map<String, String> status) throws IOException {
        String version = "client.authentication.k8s.io/v1";
        String answer = JsonMapper.shared()
                .writeValueAsString(Map.of("apiVersion", version, "kind", "ExecCredential", "status", status));
        Path plugin = Files.writeString(directory.resolve("plugin"), "#!/bin/sh\ncat <<'END'\n" + answer + "\nEND\n");
        Files.setPosixFilePermissions(plugin, PosixFilePermissions.fromString("rwx------"));
        return "{exec: {apiVersion: " + version + ", command: " + plugin + "}}";
    }

    private String encoded(String file) throws IOException {
        return Base64.getEncoder().encodeToString(Files.readAllBytes(directory.resolve(file)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "genrsa 2048",
                "genrsa -traditional 2048",
                "ecparam -genkey -name prime256v1",
                "ecparam -genkey -name secp384r1 -noout",
                "genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256"
            })
    void aClientKeyWorksInEachFormFromAFileInlineOrFromAPlugin(String generate) throws IOException {
        String script =
                "openssl %s >key && openssl req -x509 -key key -subj /CN=ada -CA %2$s/ca.crt -CAkey %2$s/ca.key >crt"
                        .formatted(generate, lab.pki());
        Run.of(new ProcessBuilder("sh", "-c", script).directory(directory.toFile()), "")
                .output();
        String plugin = plugin(Map.of(
                "clientCertificateData", Files.readString(directory.resolve("crt")),
                "clientKeyData", Files.readString(directory.resolve("key"))));

        for (String user : List.of(
                "{client-certificate: crt, client-key: key}",
                "{client-certificate-data: %s, client-key-data: %s}".formatted(encoded("crt"), encoded("key")),
                plugin)) {
            assertThat(whoIs(user)).isEqualTo("ada");
        }
    }

    @Test
    void aProxyWithAPasswordLeadsToAServerThatHasAnotherName() throws IOException {
        URI server = URI.create(lab.server());
        try (Tunnel proxy = new Tunnel(new InetSocketAddress(server.getHost(), server.getPort()))) {
            String fields =
                    "server: 'https://api.test:6443', proxy-url: 'http://ada:p%%40ss@127.0.0.1:%d', tls-server-name: "
                            .formatted(proxy.port());

            assertThat(reaching(fields + "kubernetes.default.svc")).isEqualTo(reaching("server: '" + server + "'"));
            assertThat(proxy.requests()).first().asString().contains("CONNECT api.test:6443 ", "Basic YWRhOnBAc3M=");
            assertThatThrownBy(() -> reaching(fields + "other"))
                    .hasStackTraceContaining("No subject alternative DNS name matching other");
        }
    }

    @Test
    void aTokenWorksInlineFromAFileOrFromAPlugin() throws IOException {
        String token = lab.kubectl("create", "token", "default").strip();
        Files.writeString(directory.resolve("token"), token + "\n");
        for (String user : List.of("{token: " + token + "}", "{tokenFile: token}", plugin(Map.of("token", token)))) {
            assertThat(whoIs(user)).as(user).isEqualTo("system:serviceaccount:default:default");
        }
    }
}
