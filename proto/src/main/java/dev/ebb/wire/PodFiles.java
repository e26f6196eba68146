package dev.ebb.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import com.google.protobuf.util.JsonFormat;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** What a consumer learns from the files that Kubernetes gives its pod. Faults are {@link Failure}s. */
final class PodFiles {
    private static final Path ACCOUNT = Path.of("/var/run/secrets/kubernetes.io/serviceaccount");
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final String CURE = "mount Ebb's ca.crt in " + SecureDialer.POD_FILES;

    private PodFiles() {}

    static String read(Path file, String cure) {
        try {
            return Files.readString(file).strip();
        } catch (IOException e) {
            throw new Failure("can't read " + file + ": " + cure, e);
        }
    }

    /** From the ConfigMap that the chart lets every account read. */
    static String publishedAuthorities(String namespace) {
        try {
            SSLContext tls = SSLContext.getInstance("TLS");
            tls.init(null, new TrustManager[] {TrustAnchors.in(read(ACCOUNT.resolve("ca.crt"), CURE))}, null);
            URI address = new URI(
                    "https",
                    null,
                    System.getenv("KUBERNETES_SERVICE_HOST"),
                    Integer.parseInt(System.getenv().getOrDefault("KUBERNETES_SERVICE_PORT", "443")),
                    "/api/v1/namespaces/" + namespace + "/configmaps/ebb-ca",
                    null,
                    null);
            HttpsURLConnection call = (HttpsURLConnection) address.toURL().openConnection(Proxy.NO_PROXY);
            call.setSSLSocketFactory(tls.getSocketFactory());
            call.setConnectTimeout((int) TIMEOUT.toMillis());
            call.setReadTimeout((int) TIMEOUT.toMillis());
            call.setRequestProperty("Authorization", "Bearer " + read(ACCOUNT.resolve("token"), CURE));
            Struct.Builder object = Struct.newBuilder();
            try (Reader json = new InputStreamReader(call.getInputStream(), UTF_8)) {
                JsonFormat.parser().merge(json, object);
            }
            Value none = Value.getDefaultInstance();
            return object.getFieldsOrDefault("data", none)
                    .getStructValue()
                    .getFieldsOrDefault("ca.crt", none)
                    .getStringValue();
        } catch (IOException | GeneralSecurityException | URISyntaxException e) {
            throw new Failure("can't get the ConfigMap " + namespace + "/ebb-ca (" + e + "): " + CURE, e);
        }
    }
}
