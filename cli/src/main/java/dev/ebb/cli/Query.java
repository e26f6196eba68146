package dev.ebb.cli;

import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.v1.MapServiceGrpc.MapServiceBlockingStub;
import io.grpc.ManagedChannel;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that asks a controller. */
abstract class Query implements Runnable {
    static final Duration ANSWER_LIMIT = Duration.ofSeconds(30);
    static final String KUBECONFIG_HELP =
            "Find the controller in this cluster. Default: kubectl's; with none, the one on this machine.";

    @Mixin
    OutputOptions output;

    @Mixin
    private ConnectOptions connect;

    @Option(names = "--kubeconfig", paramLabel = "FILE", description = KUBECONFIG_HELP)
    private @Nullable Path kubeconfig;

    @Override
    public final void run() {
        try (ConnectOptions _ = connect) {
            ManagedChannel channel = connect.channel(kubeconfig, output.filter().getNamespace());
            try {
                ask(MapServiceGrpc.newBlockingStub(channel));
            } finally {
                channel.shutdownNow();
            }
        }
    }

    abstract void ask(MapServiceBlockingStub controller);
}
