package dev.ebb.common;

import java.time.Instant;

/** Times as nanoseconds since 1970. The least and the greatest number stand for before and after all times. */
public final class Nanos {
    private static final long MAX_SECONDS = Long.MAX_VALUE / 1_000_000_000 - 1;

    private Nanos() {}

    public static long of(Instant time) {
        long seconds = time.getEpochSecond();
        return seconds > MAX_SECONDS
                ? Long.MAX_VALUE
                : seconds < -MAX_SECONDS ? Long.MIN_VALUE : seconds * 1_000_000_000 + time.getNano();
    }

    public static Instant time(long nanos) {
        return nanos == Long.MAX_VALUE
                ? Instant.MAX
                : nanos == Long.MIN_VALUE ? Instant.MIN : Instant.ofEpochSecond(0, nanos);
    }
}
