package dev.ebb.example;

import com.google.protobuf.util.Durations;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.WatchRequest;
import dev.ebb.wire.LiveMap;
import dev.ebb.wire.SecureDialer;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Prints each edge once, and each workload's state whenever it changes. */
public final class Consumer implements LiveMap.Listener {
    private Consumer() {}

    public static void main(String[] args) throws InterruptedException {
        if (args.length != 2 || !args[1].matches("[1-9]\\d{0,8}")) {
            System.err.println("usage: java -jar consumer.jar cluster|HOST:PORT IDLE_AFTER_SECONDS");
            System.exit(2);
        }
        // A controller on this machine has no TLS, and asks for no token.
        ManagedChannel channel = args[0].equals("cluster")
                ? SecureDialer.inPod()
                : Grpc.newChannelBuilder(args[0], InsecureChannelCredentials.create())
                        .build();
        var request = WatchRequest.newBuilder()
                .setIdleAfter(Durations.fromSeconds(Long.parseLong(args[1])))
                .build();
        try (LiveMap map = LiveMap.follow(channel, request, new Consumer())) {
            if (!map.awaitSnapshot(Duration.ofSeconds(30))) {
                System.exit(1);
            }
            Thread.currentThread().join();
        }
    }

    @Override
    public void edgeChanged(@Nullable Edge before, @Nullable Edge after) {
        if (before == null && after != null) {
            System.out.println(
                    after.getClient().getName() + " -> " + after.getServer().getName() + ":" + after.getPort());
        }
    }

    @Override
    public void workloadChanged(@Nullable Idleness before, @Nullable Idleness after) {
        if (after != null) {
            System.out.println(after.getName() + " is " + after.getState() + ": " + after.getReason());
        }
    }

    @Override
    public void disconnected(Status why) {
        System.err.println("disconnected: " + why);
    }
}
