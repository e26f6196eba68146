package dev.ebb.controller.usage;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.primitives.Longs;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;

/** The greatest value of each of the last eight days that had any, so that a sleep of any length forgets nothing. */
final class DailyPeaks {
    private static final int DAYS = 8;

    /** The latest first. */
    private final long[] peaks = new long[DAYS];

    private int latestDay;

    void add(long value, Instant time) {
        int day = (int) (time.getEpochSecond() / 86_400);
        if (day > latestDay) {
            System.arraycopy(peaks, 0, peaks, 1, DAYS - 1);
            peaks[0] = 0;
            latestDay = day;
        }
        peaks[0] = Math.max(peaks[0], value);
    }

    void add(DailyPeaks other) {
        Arrays.setAll(peaks, day -> Math.max(peaks[day], other.peaks[day]));
        latestDay = Math.max(latestDay, other.latestDay);
    }

    long max() {
        return Longs.max(peaks);
    }

    void write(ByteArrayDataOutput out) {
        out.writeInt(latestDay);
        Arrays.stream(peaks).forEach(out::writeLong);
    }

    void read(ByteBuffer in) {
        latestDay = in.getInt();
        Arrays.setAll(peaks, _ -> in.getLong());
    }
}
