package dev.ebb.controller.grpc;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.Uninterruptibles;
import io.grpc.Context;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Takes agents' reports in the order of their arrival, two at a time, so that they wait as bytes. With a thread each, all agents that
 * reconnect at once would have their whole state parsed at once.
 */
final class IngestExecutor implements AutoCloseable {
    private static final Duration BETWEEN_NEW_STREAMS = Duration.ofMillis(40);

    /** While reports wait longer than this, no stream begins. */
    private static final Duration SHORT_WAIT = Duration.ofMillis(250);

    private final ExecutorService threads = Executors.newFixedThreadPool(
            2, Thread.ofPlatform().daemon().name("ebb-ingest-", 1).factory());
    private final Deque<CountDownLatch> newStreams = new ConcurrentLinkedDeque<>();
    private final Semaphore arrivals = new Semaphore(0);
    private final Thread admitting =
            Thread.ofPlatform().daemon().name("ebb-admit").start(this::admit);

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
     * Holds a new stream until reports hardly wait, or its agent gives up. An agent sends its whole state once it is answered, so this
     * lets a crowd in only as fast as that is taken, and those that are in stay current.
     */
    void awaitRoom() {
        CountDownLatch turn = new CountDownLatch(1);
        newStreams.addLast(turn);
        arrivals.release();
        Context.current().addListener(_ -> turn.countDown(), MoreExecutors.directExecutor());
        Uninterruptibles.awaitUninterruptibly(turn);
        newStreams.remove(turn);
    }

    /** The newest goes first, since the one that has waited longest is about to give up. */
    private void admit() {
        try {
            while (true) {
                arrivals.acquire();
                awaitShortQueue();
                if (newStreams.pollLast() instanceof CountDownLatch turn) {
                    turn.countDown();
                    Thread.sleep(BETWEEN_NEW_STREAMS);
                }
            }
        } catch (InterruptedException | RejectedExecutionException _) {
            // It is closed, and so are the calls.
        }
    }

    private void awaitShortQueue() throws InterruptedException {
        Stopwatch waited;
        do {
            waited = Stopwatch.createStarted();
            CountDownLatch reached = new CountDownLatch(1);
            threads.execute(reached::countDown);
            reached.await();
        } while (waited.elapsed().compareTo(SHORT_WAIT) > 0);
    }

    @Override
    public void close() {
        admitting.interrupt();
        threads.shutdown();
    }
}
