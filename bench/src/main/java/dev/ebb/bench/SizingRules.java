package dev.ebb.bench;

import com.google.common.base.CaseFormat;
import dev.ebb.bench.Trace.Sample;
import dev.ebb.controller.resources.Resource;
import dev.ebb.controller.sizing.Goal;
import dev.ebb.controller.usage.Profile;
import dev.ebb.v1.ContainerSample;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * {@code SEEDS}: sizes each {@link Trace} by Ebb's goals and by two published rules. Each sets its requests at midnight
 * from all the days before, and is scored on the day that follows.
 */
final class SizingRules {
    private static final double MARGIN = 1.15;
    private static final Instant MONDAY = Instant.parse("2026-01-05T00:00:00Z");

    private record Requests(double millicores, double mebibytes) {}

    private record Weighted(double value, double weight) {}

    /** Of one resource, summed over samples. */
    private static final class Score {
        double samples;
        double inUse;
        double unused;
        double under;

        void add(double used, double requested, boolean isInUse) {
            samples++;
            unused += Math.max(0, requested - used);
            inUse += isInUse ? 1 : 0;
            under += isInUse && used > requested ? 1 : 0;
        }

        String text(String unit) {
            return String.format(Locale.ROOT, "%.0f%s | %.1f%%", unused / samples, unit, 100 * under / inUse);
        }
    }

    private SizingRules() {}

    static void main(String[] arguments) {
        Map<String, Function<List<Sample>, Requests>> rules = new LinkedHashMap<>();
        for (Goal goal : Goal.values()) {
            rules.put(CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, goal.name()), past -> ebb(goal, past));
        }
        rules.put("VPA", SizingRules::vpa);
        rules.put("KRR", SizingRules::krr);
        System.out.println(
                "| Trace | Rule | CPU unused | Short of CPU | Memory unused | Short of memory |\n|---|---|---|---|---|---|");
        for (Trace trace : Trace.values()) {
            List<List<Sample>> weeks = IntStream.range(0, Integer.parseInt(arguments[0]))
                    .mapToObj(trace::week)
                    .toList();
            rules.forEach((name, rule) -> {
                Score cpu = new Score();
                Score memory = new Score();
                weeks.forEach(week -> score(week, rule, cpu, memory));
                String title = trace.name().toLowerCase(Locale.ROOT).replace('_', ' ');
                System.out.printf("| %s | %s | %s | %s |%n", title, name, cpu.text("m"), memory.text(" MiB"));
            });
        }
    }

    private static void score(List<Sample> week, Function<List<Sample>, Requests> rule, Score cpu, Score memory) {
        for (int day = 1; day < 7; day++) {
            int from = day * Trace.PER_DAY;
            Requests requests =
                    rule.apply(week.stream().filter(each -> each.index() < from).toList());
            for (Sample sample : week) {
                if (sample.index() / Trace.PER_DAY == day) {
                    cpu.add(sample.millicores(), requests.millicores, sample.inUse());
                    memory.add(sample.mebibytes(), requests.mebibytes, sample.inUse());
                }
            }
        }
    }

    private static Requests ebb(Goal goal, List<Sample> past) {
        Profile profile = new Profile();
        for (Sample each : past) {
            ContainerSample sample = ContainerSample.newBuilder()
                    .setSpanMillis(15_000)
                    .setCpuMillicores((int) Math.ceil(each.millicores()))
                    .setMemoryBytes((long) (each.mebibytes() * (1 << 20)))
                    .setStarting(each.starting())
                    .build();
            profile.add(sample, each.inUse(), MONDAY.plusSeconds(15L * each.index()));
        }
        return new Requests(
                (double) goal.need(Resource.CPU, profile).size().request(),
                (double) goal.need(Resource.MEMORY, profile).size().request() / (1 << 20));
    }

    /** The 90th percentile plus 15%, with a half-life of a day: of CPU by the minute, and of each day's peak of memory. */
    private static Requests vpa(List<Sample> past) {
        ToDoubleFunction<Integer> weight = index -> Math.pow(2, (double) index / Trace.PER_DAY);
        Stream<Weighted> cpu = minutes(past).entrySet().stream()
                .map(each -> new Weighted(each.getValue(), weight.applyAsDouble(4 * each.getKey())));
        Stream<Weighted> memory = past.stream()
                .collect(Collectors.toMap(each -> each.index() / Trace.PER_DAY, Sample::mebibytes, Math::max))
                .entrySet()
                .stream()
                .map(each -> new Weighted(each.getValue(), weight.applyAsDouble(each.getKey() * Trace.PER_DAY)));
        return new Requests(percentile(cpu, 0.9) * MARGIN, percentile(memory, 0.9) * MARGIN);
    }

    /** The 95th percentile of CPU by the minute, and the peak of memory plus 15%. */
    private static Requests krr(List<Sample> past) {
        return new Requests(
                percentile(minutes(past).values().stream().map(each -> new Weighted(each, 1)), 0.95),
                past.stream().mapToDouble(Sample::mebibytes).max().orElseThrow() * MARGIN);
    }

    private static Map<Integer, Double> minutes(List<Sample> past) {
        return past.stream()
                .collect(Collectors.groupingBy(
                        each -> each.index() / 4, Collectors.averagingDouble(Sample::millicores)));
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
