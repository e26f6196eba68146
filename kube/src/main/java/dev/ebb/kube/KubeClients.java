package dev.ebb.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import dev.ebb.wire.Failure;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.internal.CertUtils;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes clients of the Kubernetes API. */
public final class KubeClients {
    private static final int FIRST_RETRY_MILLIS = 200;

    private KubeClients() {}

    /** Whether this process runs in a pod that has a service account's token. */
    public static boolean inPod() {
        return System.getenv("KUBERNETES_SERVICE_HOST") != null
                && Files.exists(Path.of(Config.KUBERNETES_SERVICE_ACCOUNT_TOKEN_PATH));
    }

    /** A client for a daemon, which retries by itself and says so. Throws a {@link Failure} if there is nothing usable. */
    public static KubernetesClient client(@Nullable Path kubeconfig) {
        return client(Kubeconfig.in(kubeconfig), 0);
    }

    public static KubernetesClient client(Kubeconfig kubeconfig, int retries) {
        return make(
                kubeconfig,
                retries,
                config -> new KubernetesClientBuilder()
                        .withConfig(config)
                        .withHttpClientFactory(new JdkHttpClientFactory())
                        .build());
    }

    static <T> T make(Kubeconfig kubeconfig, int retries, Function<Config, T> maker) {
        try {
            Config config = kubeconfig.load();
            describeKey(config);
            // With HTTP/2 all requests share one connection, and a new watch would be sent down the one that died.
            config.setHttp2Disable(true);
            config.setRequestRetryBackoffLimit(retries);
            config.setRequestRetryBackoffInterval(FIRST_RETRY_MILLIS);
            return maker.apply(config);
        } catch (Failure e) {
            throw e;
        } catch (IOException | CertificateException | RuntimeException e) {
            throw new Failure(kubeconfig.title() + " can't be used: " + cause(e), e);
        }
    }

    /** What lies at the bottom of a failed call, in one line. */
    public static String cause(Throwable failure) {
        Throwable root = Throwables.getCausalChain(failure).reversed().stream()
                .filter(each -> each.getMessage() != null && !each.getMessage().isBlank())
                .findFirst()
                .orElse(null);
        String text = switch (root) {
            case null -> failure.toString();
            case NoSuchFileException e -> e.getFile() + ": no such file";
            case AccessDeniedException e -> e.getFile() + ": permission denied";
            default -> String.valueOf(root.getMessage());
        };
        return text.lines().findFirst().orElse("").replaceAll("\\p{Cntrl}", " ");
    }

    // fabric8 takes most keys for RSA, and the first PEM block for the key. The certificate knows the algorithm.
    private static void describeKey(Config config) throws IOException, CertificateException {
        if (!hasKey(config) || (config.getClientCertData() == null && config.getClientCertFile() == null)) {
            return;
        }
        config.setClientKeyAlgo(CertificateFactory.getInstance("X.509")
                .generateCertificate(
                        CertUtils.getInputStreamFromDataOrFile(config.getClientCertData(), config.getClientCertFile()))
                .getPublicKey()
                .getAlgorithm());
        byte[] key = CertUtils.getInputStreamFromDataOrFile(config.getClientKeyData(), config.getClientKeyFile())
                .readAllBytes();
        String pem = new String(key, UTF_8).replaceFirst("(?s)^.*(?=-----BEGIN [A-Z ]*PRIVATE KEY)", "");
        config.setClientKeyData(Base64.getEncoder().encodeToString(pem.getBytes(UTF_8)));
    }

    private static boolean hasKey(Config config) {
        return config.getClientKeyData() != null || config.getClientKeyFile() != null;
    }
}
