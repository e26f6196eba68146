package dev.ebb.cli.daemons;

import dev.ebb.cli.connect.InstallationOption;
import dev.ebb.controller.auth.AccessPolicy;
import dev.ebb.controller.auth.Authenticator;
import dev.ebb.daemon.HostAndPorts;
import dev.ebb.wire.Failure;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where the controller listens, and whom it lets in. */
final class ListenOptions implements AutoCloseable {
    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            description = "Default: 127.0.0.1:" + HostAndPorts.DEFAULT_PORT
                    + ". Beyond loopback it serves TLS, and checks callers with Kubernetes.")
    private InetSocketAddress address = InetSocketAddress.createUnresolved("127.0.0.1", HostAndPorts.DEFAULT_PORT);

    @Option(
            names = "--tls-dir",
            paramLabel = "DIR",
            description = "Serve the tls.crt, tls.key and ca.crt in here. Default: Ebb makes its own.")
    private @Nullable Path certificates;

    @Mixin
    private InstallationOption system;

    private @Nullable Authenticator authenticator;

    InetSocketAddress address() {
        return HostAndPorts.resolve(address);
    }

    /** With TLS, it waits until a certificate is in hand. */
    AccessPolicy access(@Nullable KubernetesClient cluster) {
        if (certificates == null && address().getAddress().isLoopbackAddress()) {
            return AccessPolicy.LOOPBACK;
        }
        if (cluster == null) {
            throw new Failure("without Kubernetes to check its callers, the controller listens on loopback only and"
                    + " without TLS: pass --kubeconfig, or drop " + (certificates == null ? "--listen" : "--tls-dir"));
        }
        authenticator = Authenticator.open(cluster, system.installation(), certificates);
        return authenticator;
    }

    @Override
    public void close() {
        if (authenticator != null) {
            authenticator.close();
        }
    }
}
