package dev.ebb.controller.grpc;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Takes agents' reports in the order of their arrival, two at a time, so that they wait as bytes. A new stream begins only when no
 * report waits. An agent sends its whole state once it is answered, so agents that all connect at once are let in as fast as that
 * can be taken, and those that are in already stay current.
 */
final class IngestExecutor implements AutoCloseable {
    /** It adds a thread for one that waits for the API server's word on a token, but a busy one leaves some of its queues waiting. */
    private final ForkJoinPool pool = new ForkJoinPool(2);

    private final Queue<Runnable> ofOpenStreams = new ConcurrentLinkedQueue<>();
    private final Queue<Runnable> ofNewStreams = new ConcurrentLinkedQueue<>();

    /** For one call, whose first task is the one that begins it. */
    Executor forStream() {
        AtomicBoolean begun = new AtomicBoolean();
        return task -> {
            (begun.getAndSet(true) ? ofOpenStreams : ofNewStreams).add(task);
            pool.execute(() -> next().run());
        };
    }

    /** There is a task for each call of this. */
    private synchronized Runnable next() {
        return (ofOpenStreams.isEmpty() ? ofNewStreams : ofOpenStreams).remove();
    }

    @Override
    public void close() {
        pool.shutdown();
    }
}
