package dev.ebb.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import com.google.common.math.Quantiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.zip.GZIPInputStream;

/** One machine's use, from a file in the format of the Grid Workloads Archive's GWA-T-12, a row every 5 minutes. */
record Trace(List<Sample> samples) {
    static final Duration STEP = Duration.ofMinutes(5);

    /** Network traffic above twice its median stands in for use. */
    record Sample(Instant at, double millicores, double mebibytes, boolean inUse) {
        long day() {
            return at.getEpochSecond() / 86_400;
        }
    }

    private record Row(long seconds, double millicores, double mebibytes, double traffic) {
        static Row of(Map<String, Double> fields) {
            ToDoubleFunction<String> field =
                    name -> Objects.requireNonNull(fields.get(name), () -> "it has no column " + name);
            return new Row(
                    // Whatever its heading says, it is in seconds.
                    (long) field.applyAsDouble("Timestamp [ms]"),
                    Math.ceil(field.applyAsDouble("CPU usage [%]") * field.applyAsDouble("CPU cores") * 10),
                    field.applyAsDouble("Memory usage [KB]") / 1024,
                    field.applyAsDouble("Network received throughput [KB/s]")
                            + field.applyAsDouble("Network transmitted throughput [KB/s]"));
        }
    }

    static Trace read(Path file) throws IOException {
        Splitter fields = Splitter.on(';').trimResults();
        Map<Long, Row> rows = new TreeMap<>();
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = (file.toString().endsWith(".gz") ? new GZIPInputStream(in) : in).readAllBytes();
            List<String> lines = new String(bytes, UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank())
                    .toList();
            List<String> names = fields.splitToList(lines.getFirst());
            for (String line : lines.subList(1, lines.size())) {
                Map<String, Double> values = new HashMap<>();
                Streams.forEachPair(
                        names.stream(),
                        fields.splitToStream(line),
                        (name, text) -> values.put(name, Double.valueOf(text)));
                Row row = Row.of(values);
                rows.putIfAbsent(row.seconds, row);
            }
            double usual = Quantiles.median()
                    .compute(rows.values().stream().map(Row::traffic).toList());
            return new Trace(rows.values().stream()
                    .map(row -> new Sample(
                            Instant.ofEpochSecond(row.seconds), row.millicores, row.mebibytes, row.traffic > 2 * usual))
                    .toList());
        } catch (IOException | RuntimeException e) {
            throw new IOException(file + " is no trace: " + e.getMessage(), e);
        }
    }
}
