package dev.ebb.cli.connect;

import com.google.common.base.Throwables;
import dev.ebb.daemon.HostAndPorts;
import dev.ebb.kube.Installation;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.Kubeconfig;
import dev.ebb.wire.Failure;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.ssl.NotSslRecordException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** How to reach a controller. */
public final class ConnectOptions {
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
    @Nullable
    Path tokenFile;

    @Option(
            names = "--ca-file",
            paramLabel = "FILE",
            description = "The authority of the controller's certificate. Default: the one published in the cluster.")
    @Nullable
    Path authorityFile;

    @Mixin
    private InstallationOption system;

    public Installation installation() {
        return system.installation();
    }

    public List<InetSocketAddress> controllers() {
        return controllers;
    }

    /** It has called nobody yet. */
    public ControllerConnection to(Kubeconfig kubeconfig) {
        return new ControllerConnection(this, kubeconfig);
    }

    public static String explain(StatusRuntimeException e) {
        Status status = e.getStatus();
        if (status.getCause() instanceof Failure failure) {
            return String.valueOf(failure.getMessage());
        }
        String reason = status.getCause() != null ? KubeClients.cause(status.getCause()) : status.getDescription();
        if (Throwables.getCausalChain(e).stream().anyMatch(ConnectOptions::isOtherProtocol)) {
            return "what answers at that address is not the controller's gRPC port, which is usually "
                    + HostAndPorts.DEFAULT_PORT + ": check --controller, and whether it serves TLS";
        }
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

    private static boolean isOtherProtocol(Throwable cause) {
        return cause instanceof NotSslRecordException || cause instanceof Http2Exception;
    }
}
