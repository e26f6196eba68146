package dev.ebb.common;

import java.time.Instant;
import java.time.InstantSource;

/** The wall clock as it stood at the start, advanced by the monotonic one: setting the date moves no timer. */
public final class SteadyClock implements InstantSource {
    private final Instant start = Instant.now();
    private final long startNanos = System.nanoTime();

    @Override
    public Instant instant() {
        return at(System.nanoTime());
    }

    /** The time of a reading of {@code CLOCK_MONOTONIC}, which both the probe and {@link System#nanoTime} use. */
    public Instant at(long monotonicNanos) {
        return start.plusNanos(monotonicNanos - startNanos);
    }
}
