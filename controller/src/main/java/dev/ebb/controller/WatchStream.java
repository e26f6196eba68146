package dev.ebb.controller;

import dev.ebb.controller.map.EdgeFilter;
import dev.ebb.controller.watch.Subscription;
import dev.ebb.controller.watch.Subscriptions;
import dev.ebb.v1.WatchResponse;
import java.time.InstantSource;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One consumer's stream of a {@link Controller}'s changes. */
public final class WatchStream implements AutoCloseable {
    private final Object lock;
    private final InstantSource clock;
    private final Subscriptions subscriptions;
    private final Subscription subscription;
    private final Function<EdgeFilter, Subscription.Snapshot> snapshots;

    /** {@code snapshots} is called under the controller's lock. */
    WatchStream(
            Object lock,
            InstantSource clock,
            Subscriptions subscriptions,
            Subscription subscription,
            Function<EdgeFilter, Subscription.Snapshot> snapshots) {
        this.lock = lock;
        this.clock = clock;
        this.subscriptions = subscriptions;
        this.subscription = subscription;
        this.snapshots = snapshots;
    }

    /** The next message, or null if there is none yet. For one thread at a time. */
    public @Nullable WatchResponse poll() {
        Subscription.Snapshot snapshot;
        synchronized (lock) {
            if (!subscription.needsSnapshot()) {
                return subscription.poll(clock.instant());
            }
            snapshot = snapshots.apply(subscription.selection);
            subscription.begin(snapshot);
        }
        snapshot.sort();
        return poll();
    }

    @Override
    public void close() {
        synchronized (lock) {
            subscriptions.remove(subscription);
        }
    }
}
