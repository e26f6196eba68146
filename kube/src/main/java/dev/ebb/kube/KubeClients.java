package dev.ebb.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import dev.ebb.wire.Failure;
import io.fabric8.kubernetes.api.model.AuthInfo;
import io.fabric8.kubernetes.api.model.NamedAuthInfo;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.internal.CertUtils;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.io.File;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Makes clients of the Kubernetes API. */
public final class KubeClients {
    private KubeClients() {}

    /** Whether this process runs in a pod that has a service account's token. */
    public static boolean inPod() {
        return System.getenv("KUBERNETES_SERVICE_HOST") != null
                && Files.exists(Path.of(Config.KUBERNETES_SERVICE_ACCOUNT_TOKEN_PATH));
    }

    /** Whether kubectl would find a cluster here. */
    public static boolean isConfigured() {
        return inPod()
                || !System.getenv().getOrDefault("KUBECONFIG", "").isEmpty()
                || Config.getKubeconfigFilenames().stream().map(Path::of).anyMatch(Files::isRegularFile);
    }

    /**
     * A client that has not called the server yet. With no file it looks where kubectl does: {@code $KUBECONFIG},
     * {@code ~/.kube/config}, the pod's service account. Throws a {@link Failure} if it finds nothing usable.
     */
    public static KubernetesClient client(@Nullable Path kubeconfig) {
        String source = kubeconfig == null ? "the kubeconfig" : "the kubeconfig " + kubeconfig;
        if (kubeconfig != null && !Files.isRegularFile(kubeconfig)) {
            throw new Failure(source + " is not a file");
        }
        try {
            Config config =
                    kubeconfig == null ? Config.autoConfigure(null) : Config.fromKubeconfig(kubeconfig.toFile());
            if (config.getCurrentContext() == null && (kubeconfig != null || !inPod())) {
                throw new Failure(
                        kubeconfig == null
                                ? "found no Kubernetes cluster; check KUBECONFIG and its current context, or pass --kubeconfig"
                                : source + " has no current context; choose one with: kubectl config use-context");
            }
            describeKey(config);
            completeUser(config);
            // With HTTP/2 all requests share one connection, and a new watch would be sent down the one that died.
            config.setHttp2Disable(true);
            // Callers retry, and say so.
            config.setRequestRetryBackoffLimit(0);
            return new KubernetesClientBuilder()
                    .withConfig(config)
                    .withHttpClientFactory(new JdkHttpClientFactory())
                    .build();
        } catch (Failure e) {
            throw e;
        } catch (IOException | CertificateException | RuntimeException e) {
            throw new Failure(source + " can't be used: " + cause(e), e);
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

    // fabric8 ignores a token file, and carries on as nobody when a plugin fails.
    private static void completeUser(Config config) throws IOException {
        File file = config.getCurrentContext() == null ? null : config.getFileWithAuthInfo();
        if (file == null || hasKey(config) || config.getAutoOAuthToken() != null) {
            return;
        }
        for (NamedAuthInfo named : KubeConfigUtils.parseConfig(file).getUsers()) {
            AuthInfo user = named.getUser();
            if (user == null
                    || !named.getName()
                            .equals(config.getCurrentContext().getContext().getUser())) {
                continue;
            }
            if (user.getExec() != null) {
                throw new IOException(
                        "its plugin " + user.getExec().getCommand() + " gave no credentials; does kubectl work?");
            }
            if (user.getTokenFile() != null) {
                TokenFile token = new TokenFile(file.toPath().resolveSibling(user.getTokenFile()));
                config.setOauthTokenProvider(token::get);
            }
        }
    }
}
