package dev.ebb.controller.totals;

import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.ebb.common.Span;
import dev.ebb.common.Times;
import dev.ebb.controller.totals.TotalsSample.Source;
import dev.ebb.kube.json.KubeJson;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import tools.jackson.core.JacksonException;

/** One UTC day's resource hours. It knows which moments it has counted, so a sample can be added any number of times. */
public final class DailyTotals {
    /** Past this many accounts, the smallest workloads of each namespace are added up. */
    static final int MAX_ROWS = 3_000;

    /** A ConfigMap holds 1 MiB. */
    static final int MAX_BYTES = 900 << 10;

    private static final double HOUR = Duration.ofHours(1).toMillis();

    /** {@code labels} are the latest of the day. */
    public record Row(Account account, Map<String, String> labels, Map<Category, Amounts> hours) {
        public Amounts of(Category category) {
            return hours.getOrDefault(category, Amounts.NONE);
        }

        private Row plus(Row other, Map<String, String> newLabels) {
            Map<Category, Amounts> sum = new EnumMap<>(Category.class);
            sum.putAll(hours);
            other.hours.forEach((category, more) -> sum.merge(category, more, Amounts::plus));
            return new Row(account, newLabels, sum);
        }

        private double weight() {
            return hours.values().stream()
                    .mapToDouble(each -> Math.abs(each.weight()))
                    .sum();
        }
    }

    /** As docs/costs.md describes it. */
    private record Stored(
            String day, Map<Source, List<Span>> counted, Map<String, Integer> neededNodes, List<Row> rows) {}

    private final LocalDate day;
    private final Map<Source, RangeSet<Instant>> counted = new EnumMap<>(Source.class);
    private final Map<String, Integer> neededNodes = new TreeMap<>();
    private final Map<Account, Row> rows = new LinkedHashMap<>();

    DailyTotals(LocalDate day) {
        this.day = day;
    }

    public static LocalDate dayOf(Instant time) {
        return LocalDate.ofInstant(time, ZoneOffset.UTC);
    }

    public static Instant start(LocalDate day) {
        return day.atStartOfDay(ZoneOffset.UTC).toInstant();
    }

    public LocalDate day() {
        return day;
    }

    public Collection<Row> rows() {
        return rows.values();
    }

    /** The most, by pool. */
    public Map<String, Integer> neededNodes() {
        return neededNodes;
    }

    public Duration observed() {
        return counted(Source.PODS).asRanges().stream()
                .map(range -> range.lowerEndpoint().until(range.upperEndpoint()))
                .reduce(Duration.ZERO, Duration::plus);
    }

    private RangeSet<Instant> counted(Source source) {
        return counted.computeIfAbsent(source, _ -> TreeRangeSet.create());
    }

    /** Takes the part of a sample that lies in this day and is not counted yet. Says whether there was any. */
    boolean add(TotalsSample sample) {
        Instant from = Times.later(start(day), sample.span().first());
        Instant to = Times.earlier(start(day.plusDays(1)), sample.span().last());
        if (!from.isBefore(to)) {
            return false;
        }
        List<Range<Instant>> fresh = List.copyOf(counted(sample.source())
                .complement()
                .subRangeSet(Range.closedOpen(from, to))
                .asRanges());
        for (Range<Instant> range : fresh) {
            sample.lines().forEach(line -> add(line, range));
            sample.neededNodes().forEach((pool, nodes) -> neededNodes.merge(pool, nodes, Math::max));
            counted(sample.source()).add(range);
        }
        return !fresh.isEmpty();
    }

    private void add(TotalsSample.Line line, Range<Instant> within) {
        Instant from = Times.later(line.span().first(), within.lowerEndpoint());
        Instant to = Times.earlier(line.span().last(), within.upperEndpoint());
        if (from.isBefore(to)) {
            Amounts hours = line.amounts().times(from.until(to).toNanos() / 1e6 / HOUR);
            rows.merge(
                    line.account(),
                    new Row(line.account(), line.labels(), Map.of(line.category(), hours)),
                    (old, more) -> old.plus(more, more.labels));
        }
    }

    /** No bytes, or those of another day, read as an empty one. */
    static DailyTotals read(LocalDate day, byte[] bytes) throws IOException {
        DailyTotals totals = new DailyTotals(day);
        if (bytes.length == 0) {
            return totals;
        }
        try (InputStream json = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
            Stored stored = KubeJson.mapper().readValue(json, Stored.class);
            if (stored.day.equals(day.toString())) {
                stored.counted.forEach((source, spans) ->
                        spans.forEach(span -> totals.counted(source).add(Range.closedOpen(span.first(), span.last()))));
                totals.neededNodes.putAll(stored.neededNodes);
                stored.rows.forEach(row -> totals.rows.put(row.account, row));
            }
            return totals;
        } catch (IOException | JacksonException | IllegalArgumentException e) {
            throw new IOException("the stored totals of " + day + " are damaged: delete them to start that day afresh");
        }
    }

    /** What is too large loses its smallest workloads' names, and at last its labels, but never an hour. */
    byte[] bytes() throws IOException {
        for (int most = MAX_ROWS; most > 0; most /= 2) {
            byte[] bytes = compress(folded(most, true));
            if (bytes.length <= MAX_BYTES) {
                return bytes;
            }
        }
        return compress(folded(0, false));
    }

    private Collection<Row> folded(int most, boolean labelled) {
        Map<Account, Row> kept = new LinkedHashMap<>();
        List<Row> greatestFirst = rows.values().stream()
                .sorted(Comparator.comparingDouble(Row::weight).reversed())
                .toList();
        for (Row row : greatestFirst) {
            Account account = kept.size() < most || row.account.isPool() ? row.account : row.account.others();
            kept.merge(
                    account,
                    new Row(
                            account,
                            labelled ? row.labels : Map.of(),
                            Maps.transformValues(row.hours, each -> each.map(value -> Math.rint(value * 1e10) / 1e10))),
                    (one, other) -> one.plus(
                            other, Maps.difference(one.labels, other.labels).entriesInCommon()));
        }
        return kept.values();
    }

    private byte[] compress(Collection<Row> kept) throws IOException {
        Map<Source, List<Span>> spans = Maps.transformValues(
                counted,
                set -> set.asRanges().stream()
                        .map(range -> new Span(range.lowerEndpoint(), range.upperEndpoint()))
                        .toList());
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream json = new GZIPOutputStream(bytes)) {
            KubeJson.mapper().writeValue(json, new Stored(day.toString(), spans, neededNodes, List.copyOf(kept)));
        }
        return bytes.toByteArray();
    }
}
