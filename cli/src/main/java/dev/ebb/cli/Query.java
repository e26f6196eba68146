package dev.ebb.cli;

import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.v1.MapServiceGrpc.MapServiceBlockingStub;
import io.grpc.ManagedChannel;
import java.time.Duration;
import picocli.CommandLine.Mixin;

/** A command that asks a controller. */
abstract class Query implements Runnable {
    static final Duration ANSWER_LIMIT = Duration.ofSeconds(30);

    @Mixin
    OutputOptions output;

    @Mixin
    private ConnectOptions connect;

    @Override
    public final void run() {
        ManagedChannel channel = connect.channel();
        try {
            ask(MapServiceGrpc.newBlockingStub(channel));
        } finally {
            channel.shutdownNow();
        }
    }

    abstract void ask(MapServiceBlockingStub controller);
}
