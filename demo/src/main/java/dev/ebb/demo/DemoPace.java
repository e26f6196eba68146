package dev.ebb.demo;

import java.time.Duration;
import java.util.function.Consumer;

/** The demo's pace. */
final class DemoPace {
    static final Duration BEAT = Duration.ofMillis(500);

    private static final long BEAT_NANOS = BEAT.toNanos();

    private DemoPace() {}

    /** Tells the time since the start at once and then twice a second. A beat that is missed is left out. */
    static void play(Duration length, Pause pause, Consumer<Duration> beat) {
        long start = System.nanoTime();
        Duration elapsed = Duration.ZERO;
        while (elapsed.compareTo(length) < 0) {
            beat.accept(elapsed);
            if (pause.await(Duration.ofNanos(BEAT_NANOS - (System.nanoTime() - start) % BEAT_NANOS))) {
                return;
            }
            elapsed = Duration.ofNanos(System.nanoTime() - start);
        }
    }
}
