package dev.ebb.controller.usage;

import com.google.common.io.ByteArrayDataOutput;
import java.nio.ByteBuffer;

/** How many seconds were spent at each value, in buckets 5% wide. It holds only those from the least to the greatest. */
final class Histogram {
    private static final double GROWTH = 1.05;
    private static final double LOG_GROWTH = Math.log(GROWTH);

    /** Enough for any long. */
    private static final int BUCKETS = 900;

    private static final float NEGLIGIBLE_SECONDS = 0.01f;

    private int first;
    private float[] seconds = {};

    void add(long value, double weight) {
        add((int) Math.ceil(Math.log((double) Math.max(1, value)) / LOG_GROWTH), (float) weight);
    }

    private void add(int bucket, float weight) {
        if (seconds.length == 0) {
            first = bucket;
        }
        keep(Math.min(first, bucket), Math.max(first + seconds.length, bucket + 1));
        seconds[bucket - first] += weight;
    }

    void add(Histogram other) {
        for (int i = 0; i < other.seconds.length; i++) {
            add(other.first + i, other.seconds[i]);
        }
    }

    void decay(double halfLives) {
        float factor = (float) Math.pow(0.5, halfLives);
        int from = seconds.length;
        int to = 0;
        for (int i = 0; i < seconds.length; i++) {
            seconds[i] *= factor;
            if (seconds[i] >= NEGLIGIBLE_SECONDS) {
                from = Math.min(from, i);
                to = i + 1;
            }
        }
        keep(first + Math.min(from, to), first + to);
    }

    private void keep(int from, int to) {
        if (from != first || to != first + seconds.length) {
            float[] kept = new float[to - from];
            for (int bucket = Math.max(from, first); bucket < Math.min(to, first + seconds.length); bucket++) {
                kept[bucket - from] = seconds[bucket - first];
            }
            first = from;
            seconds = kept;
        }
    }

    /** The top of the bucket that holds it; 0 if there is nothing. */
    long percentile(double percent) {
        double total = 0;
        for (float each : seconds) {
            total += each;
        }
        double sum = 0;
        for (int i = 0; i < seconds.length; i++) {
            sum += seconds[i];
            if (sum >= total * percent / 100 || i == seconds.length - 1) {
                return (long) Math.pow(GROWTH, first + i);
            }
        }
        return 0;
    }

    void write(ByteArrayDataOutput out) {
        out.writeShort(first);
        out.writeShort(seconds.length);
        for (float each : seconds) {
            out.writeFloat(each);
        }
    }

    void read(ByteBuffer in) {
        first = in.getShort();
        int count = in.getShort();
        if (first < 0 || count < 0 || first + count > BUCKETS) {
            throw new IllegalArgumentException("a histogram has buckets that can't exist");
        }
        seconds = new float[count];
        for (int i = 0; i < count; i++) {
            seconds[i] = in.getFloat();
        }
    }
}
