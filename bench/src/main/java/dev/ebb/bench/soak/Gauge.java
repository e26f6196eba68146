package dev.ebb.bench.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * A figure that has to level off: its median over the run's last quarter is at most 3% above that over the third
 * quarter, plus some slack. What grows steadily from nothing is 40% above.
 */
final class Gauge {
    final String name;

    private final long slack;
    private final LongSupplier source;
    private final List<Long> samples = new ArrayList<>();

    Gauge(String name, long slack, LongSupplier source) {
        this.name = name;
        this.slack = slack;
        this.source = source;
    }

    long sample() {
        samples.add(source.getAsLong());
        return samples.getLast();
    }

    private long median(int quarter) {
        List<Long> sorted = samples.subList(samples.size() * (quarter - 1) / 4, samples.size() * quarter / 4).stream()
                .sorted()
                .toList();
        return sorted.get(sorted.size() / 2);
    }

    private long limit() {
        return median(3) + median(3) * 3 / 100 + slack;
    }

    boolean isLevel() {
        return median(4) <= limit();
    }

    String summary() {
        return "%-24s %9d %9d %9d %9d %9d  %s"
                .formatted(name, median(1), median(2), median(3), median(4), limit(), isLevel() ? "level" : "GROWS");
    }
}
