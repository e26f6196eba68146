package dev.ebb.controller.metrics;

import dev.ebb.common.Times;
import dev.ebb.controller.RuleSource;
import dev.ebb.daemon.monitor.Metrics;
import dev.ebb.daemon.monitor.Scrape;
import dev.ebb.v1.AutoStoppingRule;
import dev.ebb.v1.AutoStoppingRule.Condition;
import dev.ebb.v1.AutoStoppingRule.Phase;
import dev.ebb.v1.AutoStoppingRule.Savings;
import dev.ebb.v1.Filter;
import dev.ebb.v1.GetRulesResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where the rules stand, and what they have freed. The totals are in their status, so they outlast any restart. */
public final class RuleMetrics implements Metrics {
    private static final Map<Phase, String> PHASES =
            Map.of(Phase.AWAKE, "Awake", Phase.STOPPING, "Stopping", Phase.ASLEEP, "Asleep", Phase.WAKING, "Waking");
    private static final double GIB = 1L << 30;
    private static final int HOUR = 3600;

    private final RuleSource rules;
    private final int limit;
    private final Counters saved = new Counters("ebb_rule_", "", AutoStoppingRule::getSaved);
    private final Counters wouldHaveSaved =
            new Counters("ebb_rule_dry_run_", ", had it not been in DryRun", AutoStoppingRule::getWouldHaveSaved);

    /** @param limit how many rules get series, in the order of their namespaces and names */
    public RuleMetrics(RuleSource rules, int limit) {
        this.rules = rules;
        this.limit = limit;
    }

    @Override
    public void addTo(Scrape scrape) {
        if (!rules.isReady()) {
            return;
        }
        GetRulesResponse all = rules.get(Filter.getDefaultInstance());
        addUnnamed(scrape, all);
        if (limit == 0 || !scrape.mayName()) {
            return;
        }
        List<AutoStoppingRule> heeded =
                all.getRulesList().stream().filter(AutoStoppingRule::hasSince).toList();
        List<AutoStoppingRule> shown = heeded.subList(0, Math.min(limit, heeded.size()));
        scrape.gauge("ebb_controller_omitted_rules", "Rules with a phase that --metrics-workloads leaves no series.")
                .add(heeded.size() - shown.size());
        addStates(scrape, shown);
        saved.addTo(scrape, shown);
        wouldHaveSaved.addTo(scrape, shown);
    }

    private static void addUnnamed(Scrape scrape, GetRulesResponse all) {
        Scrape.Family count =
                scrape.gauge("ebb_controller_rules", "Rules by phase. None: no controller has acted on it.");
        Scrape.Family longest = scrape.gauge(
                "ebb_controller_longest_phase_seconds", "The longest that any rule now in this phase has been in it.");
        scrape.gauge("ebb_controller_failed_wakes", "Rules with a workload that has not come up since their last wake.")
                .add(all.getRulesList().stream()
                        .filter(rule -> isFalse(rule, "Woken"))
                        .count());
        Map<Phase, List<AutoStoppingRule>> byPhase =
                all.getRulesList().stream().collect(Collectors.groupingBy(AutoStoppingRule::getPhase));
        count.add(byPhase.getOrDefault(Phase.PHASE_UNSPECIFIED, List.of()).size(), "phase", "None");
        PHASES.forEach((phase, label) -> {
            List<AutoStoppingRule> rules = byPhase.getOrDefault(phase, List.of());
            count.add(rules.size(), "phase", label);
            longest.add(
                    rules.stream()
                            .mapToLong(rule ->
                                    all.getAsOf().getSeconds() - rule.getSince().getSeconds())
                            .reduce(0, Math::max),
                    "phase",
                    label);
        });
    }

    private static void addStates(Scrape scrape, List<AutoStoppingRule> rules) {
        Scrape.Family phases =
                scrape.gauge("ebb_rule_phase", "1 for the phase that a rule is in, and 0 for the others.");
        Scrape.Family stoppable =
                scrape.gauge("ebb_rule_stoppable", "0 if a rule is refused, or something prevents a stop.");
        for (AutoStoppingRule rule : rules) {
            PHASES.forEach(
                    (phase, label) -> phases.add(rule.getPhase() == phase ? 1 : 0, labels(rule, "phase", label)));
            stoppable.add(isFalse(rule, "Ready") || isFalse(rule, "Stoppable") ? 0 : 1, labels(rule));
        }
    }

    private static boolean isFalse(AutoStoppingRule rule, String type) {
        return rule.getConditionsList().stream()
                .anyMatch(each -> each.getType().equals(type) && each.getStatus() == Condition.Status.FALSE);
    }

    private static String[] labels(AutoStoppingRule rule, String... more) {
        return Stream.concat(Stream.of("rule", rule.getName(), "rule_namespace", rule.getNamespace()), Stream.of(more))
                .toArray(String[]::new);
    }

    private record Totals(double sleeps, double seconds, double coreSeconds, double byteSeconds) {
        static final Totals ZERO = new Totals(0, 0, 0, 0);

        Totals orMore(Savings savings) {
            return new Totals(
                    Math.max(sleeps, savings.getSleeps()),
                    Math.max(seconds, Scrape.seconds(Times.duration(savings.getAsleep()))),
                    Math.max(coreSeconds, savings.getCpuHours() * HOUR),
                    Math.max(byteSeconds, savings.getMemoryGibHours() * HOUR * GIB));
        }
    }

    /** A sleep ends a little before the watch says so. Prometheus would take the total's fall for a restart from zero. */
    private static final class Counters {
        private final String prefix;
        private final String proviso;
        private final Function<AutoStoppingRule, Savings> savings;
        private Map<String, Totals> byUid = Map.of();

        Counters(String prefix, String proviso, Function<AutoStoppingRule, Savings> savings) {
            this.prefix = prefix;
            this.proviso = proviso;
            this.savings = savings;
        }

        void addTo(Scrape scrape, List<AutoStoppingRule> rules) {
            Scrape.Family sleeps = counter(scrape, "sleeps", "A rule's sleeps");
            Scrape.Family asleep = counter(scrape, "asleep_seconds", "A rule's time asleep");
            Scrape.Family cpu = counter(scrape, "freed_cpu_core_seconds", "CPU requests that a rule freed, by time");
            Scrape.Family memory =
                    counter(scrape, "freed_memory_byte_seconds", "Memory requests that a rule freed, by time");
            Map<String, Totals> next = new HashMap<>();
            for (AutoStoppingRule rule : rules) {
                Totals totals = byUid.getOrDefault(rule.getUid(), Totals.ZERO).orMore(savings.apply(rule));
                next.put(rule.getUid(), totals);
                sleeps.add(totals.sleeps, labels(rule));
                asleep.add(totals.seconds, labels(rule));
                cpu.add(totals.coreSeconds, labels(rule));
                memory.add(totals.byteSeconds, labels(rule));
            }
            byUid = next;
        }

        private Scrape.Family counter(Scrape scrape, String name, String help) {
            return scrape.counter(prefix + name, help + proviso + ".");
        }
    }
}
