package dev.ebb.cli;

import dev.ebb.wire.Dialer;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** How to reach a controller. */
final class ConnectOptions {
    @Option(
            names = "--controller",
            split = ",",
            paramLabel = "HOST:PORT",
            description = "The controller. An agent reports to every address of each one given.")
    private List<InetSocketAddress> controllers = new ArrayList<>();

    List<InetSocketAddress> controllers() {
        return controllers;
    }

    Dialer dialer() {
        return Dialer.PLAINTEXT;
    }

    /** A channel for a consumer: to the first controller given, or else to the one on this machine. */
    ManagedChannel channel() {
        return dialer().dial(HostAndPorts.resolve(
                controllers.isEmpty() ? HostAndPorts.parse("127.0.0.1") : controllers.getFirst()));
    }

    static String explain(StatusRuntimeException e) {
        Status status = e.getStatus();
        String reason = status.getCause() != null ? status.getCause().getMessage() : status.getDescription();
        return switch (status.getCode()) {
            case UNAVAILABLE, DEADLINE_EXCEEDED, CANCELLED ->
                "can't reach the controller (" + reason + "): start one with ebb controller, or pass --controller";
            default -> "the controller refused: " + reason;
        };
    }
}
