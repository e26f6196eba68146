package dev.ebb.cli.query;

import dev.ebb.cli.connect.ConnectOptions;
import dev.ebb.v1.ApplicationServiceGrpc;
import dev.ebb.v1.ApplicationServiceGrpc.ApplicationServiceBlockingStub;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that asks a controller. */
public abstract class QueryCommand implements Runnable {
    public static final Duration ANSWER_LIMIT = Duration.ofSeconds(30);
    public static final String KUBECONFIG_HELP =
            "Find the controller in this cluster. Default: kubectl's; with none, the one on this machine.";

    @Mixin
    private ConnectOptions connect;

    @Option(names = "--kubeconfig", paramLabel = "FILE", description = KUBECONFIG_HELP)
    private @Nullable Path kubeconfig;

    @Override
    public final void run() {
        try (ConnectOptions _ = connect) {
            if (namespace().isEmpty()) {
                connect.confinement(kubeconfig).ifPresent(this::confine);
            }
            ManagedChannel channel = connect.channel(kubeconfig, namespace());
            try {
                askOver(channel);
            } finally {
                channel.shutdownNow();
            }
        }
    }

    /** The one that it reads, or empty for all. */
    abstract String namespace();

    /** Has it read this namespace and not all, which its user may not. */
    void confine(String namespace) {}

    abstract void askOver(Channel channel);

    static ApplicationServiceBlockingStub applications(Channel channel) {
        return ApplicationServiceGrpc.newBlockingStub(channel).withDeadlineAfter(ANSWER_LIMIT);
    }
}
