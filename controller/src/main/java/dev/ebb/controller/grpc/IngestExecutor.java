package dev.ebb.controller.grpc;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;

/**
 * Takes agents' reports in the order of their arrival, two at a time, so that they wait as bytes. With a thread each, all agents that
 * reconnect at once would have their whole state parsed at once.
 */
final class IngestExecutor implements Executor, AutoCloseable {
    /** It adds a thread for one that waits for the API server's word on a token, but a busy one leaves some of its queues waiting. */
    private final ForkJoinPool pool = new ForkJoinPool(2);

    private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();

    @Override
    public void execute(Runnable task) {
        waiting.add(task);
        pool.execute(() -> waiting.remove().run());
    }

    @Override
    public void close() {
        pool.shutdown();
    }
}
