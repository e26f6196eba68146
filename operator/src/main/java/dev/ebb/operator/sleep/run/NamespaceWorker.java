package dev.ebb.operator.sleep.run;

import dev.ebb.common.Times;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.Outage;
import dev.ebb.operator.sleep.SleepEnvironment;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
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

    /** So that no fault can make it flood the API server. */
    private static final Duration BETWEEN_PASSES = Duration.ofMillis(5);

    private final SleepEnvironment environment;
    private final RuleReconciler reconciler;
    private final Semaphore turns;
    private final Outage outage;
    private final Semaphore news = new Semaphore(0);
    private final Thread thread;
    private volatile boolean urgent;
    private volatile boolean finished;

    /** {@code turns} bounds how many namespaces that are at rest are read at once. */
    NamespaceWorker(SleepEnvironment environment, String namespace, Semaphore turns) {
        this.environment = environment;
        this.turns = turns;
        reconciler = new RuleReconciler(environment, namespace, this::hurry);
        outage = new Outage(LOG, "act on the rules of " + namespace, Duration.ofSeconds(5));
        thread = Thread.ofVirtual().name("rules-" + namespace).start(this::run);
    }

    void changed(String resource) {
        reconciler.reader.changed(resource);
        news.release();
    }

    void hurry() {
        urgent = true;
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
        boolean queued = !urgent && !reconciler.isBusy();
        urgent = false;
        if (queued) {
            turns.acquire();
        }
        try {
            Instant due = reconciler.pass();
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
            if (queued) {
                turns.release();
            }
        }
    }

    private void await(Instant due) throws InterruptedException {
        Instant rested = environment.clock().instant().plus(AT_REST);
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
