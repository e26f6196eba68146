package dev.ebb.cli.rehearsal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ebb.wire.TrustAnchors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/**
 * {@code KEYSTORE LAUNCHER}: asks one question through a kubeconfig, of stand-ins for a cluster and its controller, for
 * {@code dist/assemble} to archive the classes that it loads. It writes its files beside the keystore.
 */
final class QuestionRehearsal {
    /** The key's alias and password. */
    private static final String NAME = "rehearsal";

    private QuestionRehearsal() {}

    static void main(String[] arguments) throws IOException, GeneralSecurityException, InterruptedException {
        Path keystore = Path.of(arguments[0]);
        KeyStore keys = KeyStore.getInstance(keystore.toFile(), NAME.toCharArray());
        KeyManagerFactory managers = KeyManagerFactory.getInstance("PKIX");
        managers.init(keys, NAME.toCharArray());
        String authority = pem("CERTIFICATE", keys.getCertificate(NAME).getEncoded());
        SSLContext tls = SSLContext.getInstance("TLSv1.3");
        tls.init(managers.getKeyManagers(), new TrustManager[] {TrustAnchors.in(authority)}, null);

        int status;
        try (StandInController controller = new StandInController(managers.getKeyManagers());
                StandInApiServer api = new StandInApiServer(tls, authority, controller.address())) {
            Files.writeString(keystore.resolveSibling("ca.crt"), authority);
            Files.writeString(
                    keystore.resolveSibling("key"),
                    pem("PRIVATE KEY", keys.getKey(NAME, NAME.toCharArray()).getEncoded()));
            Path kubeconfig = Files.writeString(keystore.resolveSibling("kubeconfig"), """
            apiVersion: v1
            kind: Config
            current-context: rehearsal
            preferences: {}
            contexts:
              - {name: rehearsal, context: {cluster: rehearsal, user: rehearsal}}
            clusters:
              - {name: rehearsal, cluster: {server: "https://127.0.0.1:%d", certificate-authority: ca.crt}}
            users:
              - {name: rehearsal, user: {client-certificate: ca.crt, client-key: key}}
            """.formatted(api.port()));
            ProcessBuilder question = new ProcessBuilder(arguments[1], "apps", "--kubeconfig", kubeconfig.toString());
            question.environment().keySet().removeIf(name -> name.startsWith("EBB_"));
            status = question.inheritIO().start().waitFor();
        }
        System.exit(status);
    }

    private static String pem(String type, byte[] content) {
        return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                .formatted(
                        type, Base64.getMimeEncoder(64, "\n".getBytes(US_ASCII)).encodeToString(content));
    }
}
