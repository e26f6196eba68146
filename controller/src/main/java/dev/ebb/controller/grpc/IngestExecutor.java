package dev.ebb.controller.grpc;

import com.google.common.util.concurrent.RateLimiter;
import com.google.common.util.concurrent.Uninterruptibles;
import io.grpc.Context;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Takes agents' reports in the order of their arrival, two at a time, so that they wait as bytes. With a thread each, all agents that
 * reconnect at once would have their whole state parsed at once.
 */
final class IngestExecutor implements AutoCloseable {
    private static final int NEW_STREAMS_PER_SECOND = 25;
    private static final int MAX_PAUSE_MILLIS = 1_000;

    private final BlockingQueue<Runnable> waiting = new LinkedBlockingQueue<>();
    private final ExecutorService threads = new ThreadPoolExecutor(
            2,
            2,
            0,
            TimeUnit.SECONDS,
            waiting,
            Thread.ofPlatform().daemon().name("ebb-ingest-", 1).factory());
    private final RateLimiter newStreams = RateLimiter.create(NEW_STREAMS_PER_SECOND);

    /** For one call. The task that begins it has a thread of its own, as it waits for the API server and for {@link #awaitRoom}. */
    Executor forStream() {
        AtomicBoolean begun = new AtomicBoolean();
        return task -> {
            if (begun.getAndSet(true)) {
                threads.execute(task);
            } else {
                Thread.startVirtualThread(task);
            }
        };
    }

    /**
     * Holds a new stream until no report waits, or its agent gives up. An agent sends its whole state once it is answered, so this
     * lets a crowd in only as fast as that is taken, and those that are in stay current. The order is random, since the one that has
     * waited longest is about to give up.
     */
    void awaitRoom() {
        while (!Context.current().isCancelled() && !(waiting.isEmpty() && newStreams.tryAcquire())) {
            Uninterruptibles.sleepUninterruptibly(
                    Duration.ofMillis(ThreadLocalRandom.current().nextLong(1, MAX_PAUSE_MILLIS)));
        }
    }

    @Override
    public void close() {
        threads.shutdown();
    }
}
