package dev.ebb.waker.tcp;

import java.util.function.IntSupplier;

/** One caller's tries at a route's backends: each in turn, and after a round of failures a pause that grows. */
final class DialAttempts {
    private final IntSupplier turns;
    private int first;
    private int failures;
    private int rounds;
    private long pausedUntil;

    /** {@code turns} says where a round begins, which spreads callers over the backends. */
    DialAttempts(IntSupplier turns) {
        this.turns = turns;
    }

    int next(int backends) {
        if (failures == 0) {
            first = turns.getAsInt();
        }
        return Math.floorMod((long) first + failures, backends);
    }

    int timeoutMillis() {
        return 500 << Math.min(rounds, 2);
    }

    void failed(int backends, long now) {
        if (++failures >= backends) {
            failures = 0;
            pausedUntil = now + Math.min(50L << Math.min(rounds++, 5), 1000);
        }
    }

    long pausedUntil() {
        return pausedUntil;
    }

    void startOver() {
        failures = 0;
        rounds = 0;
        pausedUntil = 0;
    }
}
