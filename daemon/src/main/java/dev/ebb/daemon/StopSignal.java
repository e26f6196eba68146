package dev.ebb.daemon;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Turns SIGINT and SIGTERM into a request to the running command, which then finishes and sets the exit status. */
public final class StopSignal {
    /** More than an agent waits for its last report to be stored, and less than a pod's 30. */
    private static final Duration GRACE = Duration.ofSeconds(27);

    private static final CompletableFuture<Integer> STATUS = new CompletableFuture<>();

    private final CountDownLatch requested = new CountDownLatch(1);

    private StopSignal() {}

    public static StopSignal onSignal() {
        return onSignal(GRACE);
    }

    /** The process ends with 1 if it has not ended by itself within {@code grace}. */
    public static StopSignal onSignal(Duration grace) {
        StopSignal stop = new StopSignal();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (!STATUS.isDone()) {
                stop.requested.countDown();
                Runtime.getRuntime()
                        .halt(STATUS.completeOnTimeout(1, grace.toSeconds(), TimeUnit.SECONDS)
                                .join());
            }
        }));
        return stop;
    }

    public static void exit(int status) {
        STATUS.complete(status);
        System.exit(status);
    }

    /** Waits for at most this long, and says whether to stop. */
    public boolean await(Duration limit) {
        return Uninterruptibles.awaitUninterruptibly(requested, limit);
    }

    /** Waits for a condition that nothing signals, and says whether it came about. */
    public boolean await(BooleanSupplier condition, Duration limit) {
        Duration step = Duration.ofMillis(20);
        for (Duration left = limit; !condition.getAsBoolean(); left = left.minus(step)) {
            if (!left.isPositive() || await(step)) {
                return false;
            }
        }
        return true;
    }

    public void await() {
        Uninterruptibles.awaitUninterruptibly(requested);
    }
}
