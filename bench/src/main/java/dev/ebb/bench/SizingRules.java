package dev.ebb.bench;

import com.google.common.base.CaseFormat;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import com.google.common.math.Quantiles;
import com.google.common.math.StatsAccumulator;
import dev.ebb.bench.Trace.Sample;
import dev.ebb.controller.usage.UsageProfile;
import dev.ebb.kube.resources.Resource;
import dev.ebb.operator.sizing.decide.Goal;
import dev.ebb.v1.ContainerSample;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * {@code FOLDER}: sizes each {@link Trace} in it by Ebb's goals and by two published rules. After the first 8 days,
 * each sets its requests at midnight, and is scored on the day that follows.
 */
final class SizingRules {
    private static final int DAYS = 8;
    private static final double MARGIN = 1.15;
    private static final double MEBIBYTE = 1 << 20;

    private record Requests(double millicores, double mebibytes) {}

    private record Weighted(double value, double weight) {}

    /** What is known at midnight. */
    private record Past(List<Sample> samples, long today, UsageProfile profile) {
        List<Sample> last(int days) {
            return samples.stream().filter(each -> each.day() >= today - days).toList();
        }
    }

    /** Of one rule, for one resource of one trace. */
    private static final class Score {
        final StatsAccumulator requested = new StatsAccumulator();
        final StatsAccumulator isShort = new StatsAccumulator();
        final StatsAccumulator isShortInUse = new StatsAccumulator();

        void add(double used, double request, boolean inUse) {
            requested.add(request);
            isShort.add(used > request ? 100 : 0);
            if (inUse) {
                isShortInUse.add(used > request ? 100 : 0);
            }
        }
    }

    private SizingRules() {}

    static void main(String[] arguments) {
        Map<String, Function<Past, Requests>> rules = new LinkedHashMap<>();
        for (Goal goal : Goal.values()) {
            rules.put(
                    CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, goal.name()),
                    past -> ebb(goal, past.profile));
        }
        rules.put("VPA", past -> vpa(past.last(DAYS)));
        rules.put("KRR", past -> krr(past.last(DAYS)));
        rules.put("KRR, 14 days", past -> krr(past.last(14)));
        Table<String, Path, Score> cpu = HashBasedTable.create();
        Table<String, Path, Score> memory = HashBasedTable.create();
        try (Stream<Path> files = Files.list(Path.of(arguments[0]))) {
            for (Path file : files.filter(each -> each.toString().matches(".*\\.csv(\\.gz)?"))
                    .toList()) {
                score(Trace.read(file), rules, cpu.column(file), memory.column(file));
            }
            if (cpu.isEmpty()) {
                throw new IOException("no .csv or .csv.gz file in " + arguments[0] + " has over " + DAYS + " days");
            }
        } catch (IOException e) {
            System.err.println("bench/sizing: " + e.getMessage());
            System.exit(1);
        }
        System.out.println(cpu.columnKeySet().size() + " traces\n");
        System.out.println(
                "| Rule | CPU, beside VPA's | Short | Short in use | Memory, beside KRR's | Short | Short in use |");
        System.out.println("|---|---|---|---|---|---|---|");
        rules.keySet()
                .forEach(rule -> System.out.printf(
                        "| %s | %s | %s |%n",
                        rule, text(cpu.row(rule), cpu.row("VPA")), text(memory.row(rule), memory.row("KRR"))));
    }

    private static void score(
            Trace trace,
            Map<String, Function<Past, Requests>> rules,
            Map<String, Score> cpu,
            Map<String, Score> memory) {
        UsageProfile profile = new UsageProfile();
        List<Sample> seen = new ArrayList<>();
        trace.samples().stream()
                .collect(Collectors.groupingBy(Sample::day, TreeMap::new, Collectors.toList()))
                .forEach((day, samples) -> {
                    Past past = new Past(seen, day, profile);
                    if (day >= trace.samples().getFirst().day() + DAYS
                            && !past.last(DAYS).isEmpty()) {
                        rules.forEach((name, rule) -> {
                            Requests requests = rule.apply(past);
                            for (Sample each : samples) {
                                cpu.computeIfAbsent(name, _ -> new Score())
                                        .add(each.millicores(), requests.millicores, each.inUse());
                                memory.computeIfAbsent(name, _ -> new Score())
                                        .add(each.mebibytes(), requests.mebibytes, each.inUse());
                            }
                        });
                    }
                    seen.addAll(samples);
                    samples.forEach(each -> profile.add(
                            ContainerSample.newBuilder()
                                    .setSpanMillis((int) Trace.STEP.toMillis())
                                    .setCpuMillicores((int) each.millicores())
                                    .setMemoryBytes((long) (each.mebibytes() * MEBIBYTE))
                                    .build(),
                            each.inUse(),
                            each.at()));
                });
    }

    /** The request is the median over the traces, and the rest are means. */
    private static String text(Map<Path, Score> scores, Map<Path, Score> peer) {
        List<Double> ratios = scores.entrySet().stream()
                .map(each -> each.getValue().requested.mean()
                        / Objects.requireNonNull(peer.get(each.getKey()))
                                .requested
                                .mean())
                .toList();
        ToDoubleFunction<Function<Score, StatsAccumulator>> mean = part -> scores.values().stream()
                .map(part)
                .filter(each -> each.count() > 0)
                .mapToDouble(StatsAccumulator::mean)
                .average()
                .orElse(Double.NaN);
        return String.format(
                Locale.ROOT,
                "%.3f | %.3f%% | %.2f%%",
                Quantiles.median().compute(ratios),
                mean.applyAsDouble(each -> each.isShort),
                mean.applyAsDouble(each -> each.isShortInUse));
    }

    private static Requests ebb(Goal goal, UsageProfile profile) {
        return new Requests(
                (double) goal.need(Resource.CPU, profile).size().request(),
                goal.need(Resource.MEMORY, profile).size().request() / MEBIBYTE);
    }

    /** The 90th percentile plus 15%, with a half-life of a day: of CPU, and of each day's peak of memory. */
    private static Requests vpa(List<Sample> past) {
        Sample first = past.getFirst();
        Stream<Weighted> cpu = past.stream()
                .map(each -> new Weighted(
                        each.millicores(),
                        Math.pow(2, first.at().until(each.at()).toSeconds() / 86_400.0)));
        Stream<Weighted> memory =
                past.stream().collect(Collectors.toMap(Sample::day, Sample::mebibytes, Math::max)).entrySet().stream()
                        .map(each ->
                                new Weighted(each.getValue(), Math.pow(2, (double) (each.getKey() - first.day()))));
        return new Requests(
                Math.max(25, percentile(cpu, 0.9) * MARGIN), Math.max(250, percentile(memory, 0.9) * MARGIN));
    }

    /** The 95th percentile of CPU, and the peak of memory plus 15%. */
    private static Requests krr(List<Sample> past) {
        return new Requests(
                Math.max(10, percentile(past.stream().map(each -> new Weighted(each.millicores(), 1)), 0.95)),
                Math.max(100, past.stream().mapToDouble(Sample::mebibytes).max().orElseThrow() * MARGIN));
    }

    private static double percentile(Stream<Weighted> values, double share) {
        List<Weighted> sorted =
                values.sorted(Comparator.comparingDouble(Weighted::value)).toList();
        double left = share * sorted.stream().mapToDouble(Weighted::weight).sum();
        for (Weighted each : sorted) {
            left -= each.weight;
            if (left <= 0) {
                return each.value;
            }
        }
        return sorted.getLast().value;
    }
}
