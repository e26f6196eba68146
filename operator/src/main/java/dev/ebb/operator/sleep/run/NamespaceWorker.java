package dev.ebb.operator.sleep.run;

import dev.ebb.common.Times;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.Outage;
import dev.ebb.operator.sleep.SleepEnvironment;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one namespace's {@link RuleReconciler} on a thread of its own, whenever there is news or a step is due. */
final class NamespaceWorker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(NamespaceWorker.class);

    /** While no rule is stopping or waking, changes to workloads and pods are taken together. */
    private static final Duration AT_REST = Duration.ofSeconds(1);

    private static final Duration KEEPS_PODS_FOR = Duration.ofSeconds(30);

    /** So that no fault can make it flood the API server. */
    private static final Duration BETWEEN_PASSES = Duration.ofMillis(5);

    private final SleepEnvironment environment;
    private final RuleReconciler reconciler;
    private final PassQueue queue;
    private final Outage outage;
    private final Semaphore news = new Semaphore(0);
    private final Thread thread;
    private volatile CompletableFuture<Boolean> place = new CompletableFuture<>();
    private volatile boolean urgent;
    private volatile boolean awaited;
    private volatile boolean finished;
    private Instant refreshAt = Instant.MIN;

    NamespaceWorker(SleepEnvironment environment, String namespace, PassQueue queue) {
        this.environment = environment;
        this.queue = queue;
        reconciler = new RuleReconciler(environment, namespace, this::heardFromWaker);
        outage = new Outage(LOG, "act on the rules of " + namespace, Duration.ofSeconds(5));
        thread = Thread.ofVirtual().name("rules-" + namespace).start(this::run);
    }

    void changed(String resource) {
        reconciler.reader.changed(resource);
        news.release();
    }

    /** Those of another namespace, which matter if it has a caller. */
    void policiesChanged(String where) {
        if (reconciler.reader.policiesChanged(where)) {
            news.release();
        }
    }

    private void heardFromWaker() {
        hurry(reconciler.isCalled());
    }

    /** With {@code forSomebody}, the next pass waits for no other namespace's. */
    void hurry(boolean forSomebody) {
        urgent = true;
        if (forSomebody) {
            awaited = true;
            place.complete(false);
        }
        news.release();
    }

    /** Whether its namespace had no rule and no waker when it last looked, and nothing has happened since. */
    boolean isFinished() {
        return finished && !urgent && news.availablePermits() == 0;
    }

    private void run() {
        try (reconciler) {
            while (true) {
                finished = false;
                news.drainPermits();
                Instant due = pass();
                finished = due == null;
                Thread.sleep(BETWEEN_PASSES);
                await(due == null ? environment.clock().instant().plus(Duration.ofDays(1)) : due);
            }
        } catch (InterruptedException _) {
            // This replica no longer acts on the namespace.
        }
    }

    private @Nullable Instant pass() throws InterruptedException {
        boolean queued = awaitTurn();
        urgent = false;
        awaited = false;
        try {
            Instant due = reconciler.pass();
            // A wake takes one pass to record, and the next to begin.
            if (!queued && due != null && !due.isAfter(environment.clock().instant())) {
                due = reconciler.pass();
            }
            outage.over();
            return due;
        } catch (IOException | RuntimeException e) {
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedException();
            }

            if (e instanceof RuntimeException) {
                LOG.error("a pass failed", e);
            }
            boolean raced = e instanceof ApiException refusal && refusal.isConflict();
            return environment.clock().instant().plus(raced ? BETWEEN_PASSES : outage.failed(KubeClients.cause(e)));
        } finally {
            queue.release(queued);
        }
    }

    /** Says whether it has taken one. */
    private boolean awaitTurn() throws InterruptedException {
        CompletableFuture<Boolean> own = queue.join();
        place = own;
        if (awaited || reconciler.isAwaited()) {
            own.complete(false);
        }
        boolean queued = own.join();
        if (!queued) {
            queue.goAhead();
        }
        if (Thread.interrupted()) {
            queue.release(queued);
            throw new InterruptedException();
        }
        return queued;
    }

    private void await(Instant asked) throws InterruptedException {
        Instant now = environment.clock().instant();
        Instant rested = now.plus(AT_REST);
        Instant due = asked;
        if (reconciler.quietUntil() instanceof Instant deadline && deadline.isAfter(rested)) {
            if (!refreshAt.isAfter(now)) {
                refreshAt = queue.bookRefresh(reconciler.reader.podCount(), now);
            }
            rested = Times.later(rested, refreshAt);
            due = Times.earlier(deadline, Times.later(asked, refreshAt));
            if (due.isAfter(now.plus(KEEPS_PODS_FOR))) {
                reconciler.reader.releasePods();
            }
        }
        Instant until = due;
        while (!urgent
                && news.tryAcquire(environment.clock().instant().until(until).toNanos(), TimeUnit.NANOSECONDS)
                && !reconciler.isBusy()) {
            until = Times.earlier(due, rested);
            if (!until.isAfter(environment.clock().instant())) {
                return;
            }
        }
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
