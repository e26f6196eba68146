package dev.ebb.cli.connect;

import com.google.common.base.Suppliers;
import dev.ebb.daemon.HostAndPorts;
import dev.ebb.kube.ApiEndpoint;
import dev.ebb.kube.Installation;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.TokenFile;
import dev.ebb.kube.installation.ControllerTunnel;
import dev.ebb.kube.installation.PublishedAuthorities;
import dev.ebb.kube.installation.ViewerToken;
import dev.ebb.wire.Dialer;
import dev.ebb.wire.Failure;
import dev.ebb.wire.SecureDialer;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** How to reach a controller. Only one on loopback, with no token or authority given, is called without TLS. */
public final class ConnectOptions implements AutoCloseable {
    /** The page asks every few seconds, and each new token costs the API server three requests. */
    private static final Duration TOKEN_REUSE = Duration.ofSeconds(20);

    @Option(
            names = "--controller",
            split = ",",
            paramLabel = "HOST:PORT",
            description = "The controller. An agent reports to every address of each one given.")
    private List<InetSocketAddress> controllers = new ArrayList<>();

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "A service account's token with the audience 'ebb'.")
    private @Nullable Path tokenFile;

    @Option(
            names = "--ca-file",
            paramLabel = "FILE",
            description = "The authority of the controller's certificate. Default: the one published in the cluster.")
    private @Nullable Path authorityFile;

    @Mixin
    private InstallationOption system;

    private @Nullable KubernetesClient ownClient;
    private @Nullable ControllerTunnel tunnel;

    public Installation installation() {
        return system.installation();
    }

    public List<InetSocketAddress> controllers() {
        return controllers;
    }

    /** For reporting, where names don't come from Kubernetes. */
    public Dialer dialer() {
        return dialer(null);
    }

    /** For reporting. The authority is read through {@code cluster}, if there is one. */
    public Dialer dialer(@Nullable ApiEndpoint cluster) {
        if (tokenFile != null) {
            return secure(() -> cluster == null ? ApiEndpoint.of(client(null)) : cluster, new TokenFile(tokenFile));
        }
        return address -> {
            if (!isPlain(address)) {
                throw new Failure("a controller with TLS takes reports only with --token-file");
            }
            return Dialer.PLAINTEXT.dial(address);
        };
    }

    /**
     * A channel for reading a namespace, or all if it is empty: to the first controller given, or else to the
     * cluster's, or with no cluster to the one on this machine.
     */
    public ManagedChannel channel(@Nullable Path kubeconfig, String namespace) {
        InetSocketAddress address;
        if (controllers.isEmpty() && (kubeconfig != null || KubeClients.isConfigured())) {
            tunnel = ControllerTunnel.open(client(kubeconfig), system.installation());
            address = tunnel.address();
        } else {
            address = HostAndPorts.resolve(
                    controllers.isEmpty() ? HostAndPorts.parse("127.0.0.1") : controllers.getFirst());
            if (isPlain(address)) {
                return Dialer.PLAINTEXT.dial(address);
            }
        }
        Supplier<String> token = tokenFile == null
                ? Suppliers.memoizeWithExpiration(
                        new ViewerToken(client(kubeconfig), system.installation(), namespace)::get, TOKEN_REUSE)
                : new TokenFile(tokenFile);
        return secure(() -> ApiEndpoint.of(client(kubeconfig)), token).dial(address);
    }

    /**
     * The cluster that {@link #channel} shows, with the user's own credentials. Null if there is none, and for a given
     * controller unless the kubeconfig is given too: kubectl's might be that of another cluster.
     */
    public @Nullable KubernetesClient cluster(@Nullable Path kubeconfig) {
        return kubeconfig != null || (controllers.isEmpty() && KubeClients.isConfigured()) ? client(kubeconfig) : null;
    }

    /** The namespace of the kubeconfig's context, if it names one and its user may not view all. */
    public Optional<String> confinement(@Nullable Path kubeconfig) {
        return Optional.ofNullable(tokenFile == null && controllers.isEmpty() ? cluster(kubeconfig) : null)
                .filter(client -> client.getNamespace() != null
                        && new ViewerToken(client, installation(), "").ofAllNamespaces() == null)
                .map(KubernetesClient::getNamespace);
    }

    private boolean isPlain(InetSocketAddress address) {
        return tokenFile == null
                && authorityFile == null
                && address.getAddress().isLoopbackAddress();
    }

    private Dialer secure(Supplier<ApiEndpoint> cluster, Supplier<String> token) {
        return new SecureDialer(
                system.installation().serverName(),
                authorityFile == null
                        ? new PublishedAuthorities(cluster.get(), system.installation())
                        : SecureDialer.authoritiesIn(authorityFile),
                token);
    }

    private KubernetesClient client(@Nullable Path kubeconfig) {
        if (ownClient == null) {
            if (kubeconfig == null && !KubeClients.isConfigured()) {
                throw new Failure("a controller with TLS needs a kubeconfig, or both --token-file and --ca-file");
            }
            ownClient = KubeClients.client(kubeconfig);
        }
        return ownClient;
    }

    @Override
    public void close() {
        if (tunnel != null) {
            tunnel.close();
        }
        if (ownClient != null) {
            ownClient.close();
        }
    }

    public static String explain(StatusRuntimeException e) {
        Status status = e.getStatus();
        if (status.getCause() instanceof Failure failure) {
            return String.valueOf(failure.getMessage());
        }
        String reason = status.getCause() != null ? KubeClients.cause(status.getCause()) : status.getDescription();
        if (status.getCause() instanceof SSLException) {
            return "can't set up TLS with the controller: " + reason;
        }
        if ("Network closed for unknown reason".equals(reason)) {
            return "the controller closed the connection; if it serves TLS, drop --controller or pass --ca-file";
        }
        return switch (status.getCode()) {
            case UNAVAILABLE, DEADLINE_EXCEEDED, CANCELLED ->
                "can't reach the controller (" + reason + "): start one with ebb controller, or pass --controller";
            case NOT_FOUND -> String.valueOf(reason);
            case UNIMPLEMENTED -> "the controller is older than this command (" + reason + "): upgrade it";
            default -> "the controller refused: " + reason;
        };
    }
}
