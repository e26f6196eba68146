package dev.ebb.controller.grpc;

import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import java.util.function.IntConsumer;

/** Bounds the edges in large maps that are being made or have not been read yet, as each is a copy. */
final class LargeAnswers {
    /** A smaller answer is never refused. */
    private static final int LARGE_EDGES = 10_000;

    private long edges;

    /**
     * Takes an answer's number of edges, and either holds room for them until the call ends, or refuses. One answer
     * alone may have more than {@code maxEdges}.
     */
    IntConsumer admitter(ServerCallStreamObserver<?> call, int maxEdges) {
        return count -> {
            if (count >= LARGE_EDGES) {
                take(count, maxEdges);
                call.setOnCloseHandler(() -> giveBack(count));
                call.setOnCancelHandler(() -> giveBack(count));
            }
        };
    }

    private synchronized void take(int count, int maxEdges) {
        if (edges > 0 && edges + count > maxEdges) {
            throw Status.RESOURCE_EXHAUSTED
                    .withDescription("it is still sending other large maps, and this one has " + count
                            + " edges: try again, or filter by namespace")
                    .asRuntimeException();
        }
        edges += count;
    }

    private synchronized void giveBack(int count) {
        edges -= count;
    }
}
