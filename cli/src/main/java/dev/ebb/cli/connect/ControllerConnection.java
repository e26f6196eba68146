package dev.ebb.cli.connect;

import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import dev.ebb.daemon.HostAndPorts;
import dev.ebb.kube.ApiEndpoint;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Kubeconfig;
import dev.ebb.kube.TokenFile;
import dev.ebb.kube.installation.ControllerTunnel;
import dev.ebb.kube.installation.PublishedAuthorities;
import dev.ebb.kube.installation.ViewerToken;
import dev.ebb.kube.meta.Namespaces;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.wire.Dialer;
import dev.ebb.wire.Failure;
import dev.ebb.wire.SecureDialer;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The way to one cluster's controller. Only one on loopback, with no token or authority given, is called without TLS. */
public final class ControllerConnection implements AutoCloseable {
    /** The page asks every few seconds, and each new token costs the API server three requests. */
    private static final Duration TOKEN_REUSE = Duration.ofSeconds(20);

    private static final Duration TIMEOUT = Duration.ofSeconds(15);

    private final ConnectOptions options;
    private final Kubeconfig kubeconfig;
    private final List<ManagedChannel> channels = new ArrayList<>();
    private @Nullable ApiEndpoint client;
    private @Nullable ControllerTunnel tunnel;

    ControllerConnection(ConnectOptions options, Kubeconfig kubeconfig) {
        this.options = options;
        this.kubeconfig = kubeconfig;
    }

    /** Empty for the current one. */
    public String context() {
        return Strings.nullToEmpty(kubeconfig.context());
    }

    /** For reporting. The authority is read through {@code cluster}, if there is one. */
    public Dialer dialer(@Nullable ApiEndpoint cluster) {
        if (options.tokenFile instanceof Path token) {
            return secure(() -> cluster == null ? client() : cluster, new TokenFile(token));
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
    public Channel channel(String namespace) {
        InetSocketAddress address = address();
        channels.add(
                tunnel == null && isPlain(address)
                        ? Dialer.PLAINTEXT.dial(address)
                        : secure(this::client, token(namespace)).dial(address));
        return channels.getLast();
    }

    private InetSocketAddress address() {
        List<InetSocketAddress> given = options.controllers();
        if (!given.isEmpty() || !kubeconfig.exists()) {
            return HostAndPorts.resolve(given.isEmpty() ? HostAndPorts.parse("127.0.0.1") : given.getFirst());
        }
        if (tunnel == null) {
            tunnel = ControllerTunnel.open(client(), options.installation());
        }
        return tunnel.address();
    }

    private Supplier<String> token(String namespace) {
        return options.tokenFile instanceof Path file
                ? new TokenFile(file)
                : Suppliers.memoizeWithExpiration(
                        new ViewerToken(client(), options.installation(), namespace)::get, TOKEN_REUSE);
    }

    /**
     * The cluster that {@link #channel} shows, with the user's own credentials. Null if there is none, and for a given
     * controller unless the kubeconfig is given too: kubectl's might be that of another cluster.
     */
    public @Nullable ApiEndpoint cluster() {
        return !kubeconfig.equals(Kubeconfig.DEFAULT) || (options.controllers().isEmpty() && kubeconfig.exists())
                ? client()
                : null;
    }

    /** Where kubectl would look. */
    public String contextNamespace() {
        return Optional.ofNullable(cluster()).map(ApiEndpoint::namespace).orElse("default");
    }

    /** The namespace of the kubeconfig's context, if it names one and its user may not view all. */
    public Optional<String> confinement() {
        return Optional.ofNullable(
                        options.tokenFile == null && options.controllers().isEmpty() ? cluster() : null)
                .filter(each -> each.namespace() != null
                        && new ViewerToken(each, options.installation(), "").ofAllNamespaces() == null)
                .map(ApiEndpoint::namespace);
    }

    /** By the cluster or, with none, by the workloads that the controller knows. Empty where that can't be told. */
    public Optional<Boolean> hasNamespace(String name) {
        if (cluster() instanceof ApiEndpoint cluster) {
            return Namespaces.exists(new ApiTransport(cluster, TIMEOUT), name);
        }
        try {
            List<Idleness> known = MapServiceGrpc.newBlockingStub(channel(""))
                    .withDeadlineAfter(TIMEOUT)
                    .getIdleness(GetIdlenessRequest.getDefaultInstance())
                    .getWorkloadsList();
            return known.isEmpty()
                    ? Optional.empty()
                    : Optional.of(
                            known.stream().anyMatch(each -> each.getNamespace().equals(name)));
        } catch (StatusRuntimeException | Failure _) {
            return Optional.empty();
        }
    }

    private boolean isPlain(InetSocketAddress address) {
        return options.tokenFile == null
                && options.authorityFile == null
                && address.getAddress().isLoopbackAddress();
    }

    private Dialer secure(Supplier<ApiEndpoint> cluster, Supplier<String> token) {
        return new SecureDialer(
                options.installation().serverName(),
                options.authorityFile instanceof Path file
                        ? SecureDialer.authoritiesIn(file)
                        : new PublishedAuthorities(cluster.get(), options.installation()),
                token);
    }

    private ApiEndpoint client() {
        if (client == null) {
            if (!kubeconfig.exists()) {
                throw new Failure("a controller with TLS needs a kubeconfig, or both --token-file and --ca-file");
            }
            client = ApiEndpoint.retrying(kubeconfig);
        }
        return client;
    }

    @Override
    public void close() {
        channels.forEach(ManagedChannel::shutdownNow);
        if (tunnel != null) {
            tunnel.close();
        }
        if (client != null) {
            client.close();
        }
    }
}
