package dev.ebb.kube;

import dev.ebb.wire.Failure;
import dev.ebb.wire.TrustAnchors;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.PortForward;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.dsl.internal.PortForwarderWebsocket;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** An API server, and a way to call it as someone. */
public final class ApiEndpoint implements AutoCloseable {
    private static final Path ACCOUNT = Path.of("/var/run/secrets/kubernetes.io/serviceaccount");

    /** Of the variables that fabric8 reads, these are the ones that Kubernetes itself sets. */
    private static final String PLAIN_VARIABLE = "KUBERNETES_(SERVICE_|PORT).*";

    /** Each wait is twice the last, or as long as the server asks. */
    private static final int RETRIES = 4;

    private static final int TIMEOUT_MILLIS = 10_000;

    private final HttpClient http;
    private final String server;
    private final @Nullable String namespace;
    private final @Nullable TokenFile token;
    private final Runnable closer;

    private ApiEndpoint(
            HttpClient http, String server, @Nullable String namespace, @Nullable TokenFile token, Runnable closer) {
        this.http = http;
        this.server = server.replaceFirst("/$", "");
        this.namespace = namespace;
        this.token = token;
        this.closer = closer;
    }

    /** Closing it closes the client. */
    public static ApiEndpoint of(KubernetesClient client) {
        return new ApiEndpoint(
                client.getHttpClient(), client.getMasterUrl().toString(), client.getNamespace(), null, client::close);
    }

    /** One for a command, which gets over a passing failure of the API server. It has not called the server yet. */
    public static ApiEndpoint retrying(Kubeconfig kubeconfig) {
        return open(kubeconfig, RETRIES);
    }

    // A whole client would load hundreds of classes for typed calls, which Ebb never makes.
    private static ApiEndpoint open(Kubeconfig kubeconfig, int retries) {
        return KubeClients.make(kubeconfig, retries, config -> {
            HttpClient http = new JdkHttpClientFactory().newBuilder(config).build();
            return new ApiEndpoint(http, config.getMasterUrl(), config.getNamespace(), null, http::close);
        });
    }

    /**
     * Like {@link KubeClients#client}, for a process that must stay small. In a pod with nothing else configured, it does
     * without fabric8's configuration, models and security providers, which are a fifth of an agent's classes.
     */
    public static ApiEndpoint lean(Kubeconfig kubeconfig) {
        Map<String, String> environment = System.getenv();
        return kubeconfig.equals(Kubeconfig.DEFAULT) && KubeClients.inPod() && isPlain(environment)
                ? inPod(environment, ACCOUNT)
                : open(kubeconfig, 0);
    }

    static boolean isPlain(Map<String, String> environment) {
        return !Files.exists(Path.of(environment.getOrDefault("HOME", "/"), ".kube", "config"))
                && environment.keySet().stream()
                        .noneMatch(name ->
                                name.matches("(?i)KUBECONFIG|.*_PROXY|KUBERNETES_.*") && !name.matches(PLAIN_VARIABLE));
    }

    /** As the service account whose files are in a folder. */
    public static ApiEndpoint inPod(Map<String, String> environment, Path account) {
        String host = environment.getOrDefault("KUBERNETES_SERVICE_HOST", "");
        String server = "https://" + (host.contains(":") ? "[" + host + "]" : host) + ":"
                + environment.getOrDefault("KUBERNETES_SERVICE_PORT", "443");
        TokenFile token = new TokenFile(account.resolve("token"));
        try {
            HttpClient.Factory factory = new JdkHttpClientFactory();
            HttpClient http = factory.newBuilder()
                    .sslContext(null, new TrustManager[] {TrustAnchors.in(Files.readString(account.resolve("ca.crt")))})
                    .connectTimeout(TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)
                    .preferHttp11() // for the reasons in Kube
                    .tag(new RequestConfigBuilder()
                            .withRequestRetryBackoffLimit(0)
                            .build())
                    .build();
            return new ApiEndpoint(http, server, null, token, http::close);
        } catch (IOException | CertificateException e) {
            throw new Failure("the pod's service account can't be used: " + KubeClients.cause(e), e);
        }
    }

    /** That of the kubeconfig's context, if it names one. */
    public @Nullable String namespace() {
        return namespace;
    }

    /** Joins a socket to a port of the pod at this path. */
    public PortForward forward(String pod, int port, SocketChannel socket) throws IOException {
        return new PortForwarderWebsocket(http, Forwarding.THREADS, TIMEOUT_MILLIS)
                .forward(URI.create(server + pod).toURL(), port, socket, socket);
    }

    String server() {
        return server;
    }

    HttpClient http() {
        return http;
    }

    /** Throws an {@link IOException} while the token can't be read, so that callers try again. */
    HttpRequest.Builder request(String path) throws IOException {
        HttpRequest.Builder request = http.newHttpRequestBuilder().uri(server + path);
        try {
            return token == null ? request : request.header("Authorization", "Bearer " + token.get());
        } catch (Failure e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private static final class Forwarding {
        static final Executor THREADS = Executors.newCachedThreadPool(
                Thread.ofPlatform().daemon().name("port-forward").factory());
    }

    @Override
    public void close() {
        closer.run();
    }
}
