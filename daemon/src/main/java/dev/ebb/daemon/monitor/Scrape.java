package dev.ebb.daemon.monitor;

import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjDoubleConsumer;

/** The metrics of one scrape. No class of the Prometheus client is loaded before the first. */
public final class Scrape {
    /** The series of one metric. */
    public static final class Family {
        private final ObjDoubleConsumer<Labels> series;

        private Family(ObjDoubleConsumer<Labels> series) {
            this.series = series;
        }

        /** {@code labels} are names and values in turn. */
        public Family add(Number value, String... labels) {
            series.accept(Labels.of(labels), value.doubleValue());
            return this;
        }
    }

    private final List<MetricSnapshot.Builder<?>> families = new ArrayList<>();
    private final boolean mayName;

    public Scrape(boolean mayName) {
        this.mayName = mayName;
    }

    /** Whether its {@link ScrapeAuthorizer} may learn of a workload, a rule, a namespace or an edge. If not, add only totals. */
    public boolean mayName() {
        return mayName;
    }

    public static double seconds(Duration time) {
        return time.toNanos() / 1e9;
    }

    public Family gauge(String name, String help) {
        GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name(name).help(help);
        families.add(gauge);
        return new Family((labels, value) -> gauge.dataPoint(new GaugeDataPointSnapshot(value, labels, null)));
    }

    /** The client adds {@code _total} to the name. */
    public Family counter(String name, String help) {
        CounterSnapshot.Builder counter = CounterSnapshot.builder().name(name).help(help);
        families.add(counter);
        return new Family((labels, value) -> counter.dataPoint(new CounterDataPointSnapshot(value, labels, null, 0)));
    }

    /** The counts are each bucket's own, not running ones. */
    public void histogram(String name, String help, List<Double> bounds, List<Long> counts, double sum) {
        families.add(HistogramSnapshot.builder()
                .name(name)
                .help(help)
                .dataPoint(HistogramDataPointSnapshot.builder()
                        .classicHistogramBuckets(ClassicHistogramBuckets.of(bounds, counts))
                        .sum(sum)
                        .build()));
    }

    /** A table of either daemon. */
    public record Table(String name, long entries, long capacity) {}

    public void tables(Table... tables) {
        Family entries = gauge("ebb_table_entries", "Entries in a table of edges.");
        Family capacity = gauge("ebb_table_capacity_entries", "Entries that a table holds before it folds or drops.");
        for (Table table : tables) {
            entries.add(table.entries, "table", table.name);
            capacity.add(table.capacity, "table", table.name);
        }
    }

    public byte[] text() {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        List<MetricSnapshot> built = new ArrayList<>();
        families.forEach(family -> built.add(family.build()));
        try {
            PrometheusTextFormatWriter.create().write(text, new MetricSnapshots(built));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toByteArray();
    }
}
