package dev.ebb.cli;

import static dev.ebb.cli.Run.until;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.NavigableSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** Repeats something ten times a second, for at most three minutes. */
final class Traffic {
    /** When each round ended. */
    final NavigableSet<Instant> rounds = new ConcurrentSkipListSet<>();

    private final AtomicBoolean stop = new AtomicBoolean();
    private final CompletableFuture<Void> done;

    Traffic(Runnable round) {
        done = CompletableFuture.runAsync(
                () -> {
                    while (!stop.get() && rounds.size() < 1800) {
                        round.run();
                        rounds.add(Instant.now());
                        LockSupport.parkNanos(100_000_000);
                    }
                },
                Thread::startVirtualThread);
    }

    void awaitMore(int more) {
        int goal = rounds.size() + more;
        until(() -> assertThat(rounds.size() >= goal || done.isDone()).isTrue());
    }

    /** Returns the number of rounds, or throws what one threw. */
    long stop() {
        stop.set(true);
        done.join();
        return rounds.size();
    }
}
