package dev.ebb.example;

import com.google.protobuf.util.Durations;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.v1.WatchRequest;
import dev.ebb.v1.WatchResponse;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.StatusRuntimeException;

/** Prints each edge once, and each workload's state whenever it changes. */
public final class Consumer {
    private Consumer() {}

    public static void main(String[] args) {
        if (args.length != 2 || !args[1].matches("[1-9]\\d{0,8}")) {
            System.err.println("usage: java -jar consumer.jar HOST:PORT IDLE_AFTER_SECONDS");
            System.exit(2);
        }
        var channel = Grpc.newChannelBuilder(args[0], InsecureChannelCredentials.create())
                .build();
        var request = WatchRequest.newBuilder()
                .setIdleAfter(Durations.fromSeconds(Long.parseLong(args[1])))
                .build();
        try {
            MapServiceGrpc.newBlockingStub(channel).watch(request).forEachRemaining(Consumer::print);
        } catch (StatusRuntimeException e) {
            // A lasting consumer would call again: each call starts with a snapshot, so nothing is missed.
            System.err.println(args[0] + ": " + e.getMessage());
            System.exit(1);
        }
    }

    private static void print(WatchResponse response) {
        switch (response.getEventCase()) {
            case SNAPSHOT -> {
                response.getSnapshot().getEdgesList().forEach(Consumer::print);
                response.getSnapshot().getWorkloadsList().forEach(Consumer::print);
            }
            case EDGE_NEW -> print(response.getEdgeNew());
            case WORKLOAD_IDLE -> print(response.getWorkloadIdle());
            case WORKLOAD_ACTIVE -> print(response.getWorkloadActive());
            case WORKLOAD_UNKNOWN -> print(response.getWorkloadUnknown());
            default -> {}
        }
    }

    private static void print(Edge edge) {
        System.out.println(
                edge.getClient().getName() + " -> " + edge.getServer().getName() + ":" + edge.getPort());
    }

    private static void print(Idleness workload) {
        System.out.println(workload.getName() + " is " + workload.getState() + ": " + workload.getReason());
    }
}
