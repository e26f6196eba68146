package dev.ebb.operator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.rule.Rule;
import dev.ebb.controller.metrics.RuleMetrics;
import dev.ebb.daemon.monitor.Metrics;
import dev.ebb.daemon.monitor.Scrape;
import dev.ebb.kube.json.Tree;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RuleMetricsTest {
    private static final Instant START = Instant.parse("2026-01-05T10:00:00Z");
    private static final String WEB = "{rule=\"web\",rule_namespace=\"shop\"} ";

    private Instant now = START;
    private List<Rule> rules = List.of();
    private final RuleSummaries standings = new RuleSummaries(() -> rules, () -> true, () -> now);
    private final RuleMetrics metrics = new RuleMetrics(standings, 1);

    private static Rule rule(String name, String uid, String phase, String field, Object value) {
        return Rule.read(new Tree(Map.of(
                "metadata",
                Map.of("namespace", "shop", "name", name, "uid", uid),
                "status",
                phase.isEmpty() ? Map.of() : Map.of("phase", phase, "since", START.toString(), field, value))));
    }

    private static Map<String, String> sleeping() {
        return Map.of(
                "sleeps",
                "2",
                "hours",
                "1",
                "cpuHours",
                "1",
                "asOf",
                START.toString(),
                "cpus",
                "0.5",
                "memoryGiB",
                "2");
    }

    private static List<String> series(Metrics metrics) {
        Scrape scrape = new Scrape(true);
        metrics.addTo(scrape);
        return new String(scrape.text(), UTF_8)
                .lines()
                .filter(line -> !line.startsWith("#"))
                .toList();
    }

    @Test
    void theSleepUnderWayCountsAndDryRunIsApart() {
        rules = List.of(rule("web", "1", "Asleep", "saved", sleeping()));
        now = START.plusSeconds(1800);
        assertThat(series(metrics))
                .contains(
                        "ebb_rule_phase{phase=\"Asleep\"," + WEB.substring(1) + "1.0",
                        "ebb_rule_phase{phase=\"Awake\"," + WEB.substring(1) + "0.0",
                        "ebb_rule_sleeps_total" + WEB + "2.0",
                        "ebb_rule_asleep_seconds_total" + WEB + "5400.0",
                        "ebb_rule_freed_cpu_core_seconds_total" + WEB + "4500.0",
                        "ebb_rule_freed_memory_byte_seconds_total" + WEB + 3600.0 * (1 << 30),
                        "ebb_rule_dry_run_asleep_seconds_total" + WEB + "0.0",
                        "ebb_rule_stoppable" + WEB + "1.0");

        rules = List.of(rule("web", "2", "Awake", "wouldHaveSaved", sleeping()));
        assertThat(series(metrics))
                .contains(
                        "ebb_rule_dry_run_asleep_seconds_total" + WEB + "5400.0",
                        "ebb_rule_asleep_seconds_total" + WEB + "0.0");
    }

    @Test
    void aCounterDoesNotFallWhenASleepProvesToHaveEndedEarlier() {
        rules = List.of(rule("web", "1", "Asleep", "saved", sleeping()));
        now = START.plusSeconds(36);
        assertThat(series(metrics)).contains("ebb_rule_asleep_seconds_total" + WEB + "3636.0");

        rules = List.of(rule("web", "1", "Waking", "saved", Map.of("sleeps", "2", "hours", "1.009")));
        assertThat(series(metrics)).contains("ebb_rule_asleep_seconds_total" + WEB + "3636.0");
    }

    @Test
    void rulesPastTheLimitAreCountedAndALimitOfZeroNamesNoneButShowsAStuckWake() {
        var blocked = List.of(Map.of("type", "Stoppable", "status", "False"));
        rules = List.of(
                rule("new", "1", "", "", ""),
                rule("web", "2", "Awake", "conditions", blocked),
                rule("wiki", "3", "Waking", "reason", "Call"));
        now = START.plusSeconds(700);

        assertThat(series(metrics))
                .contains("ebb_controller_omitted_rules 1.0", "ebb_rule_stoppable" + WEB + "0.0")
                .noneMatch(line -> line.contains("wiki") || line.contains("\"new\""));
        assertThat(series(new RuleMetrics(standings, 0)))
                .contains(
                        "ebb_controller_rules{phase=\"None\"} 1.0",
                        "ebb_controller_longest_phase_seconds{phase=\"Waking\"} 700.0")
                .noneMatch(line -> line.contains("shop"));
    }

    @Test
    void aWakeThatEndedWithoutAWorkloadIsCounted() {
        rules = List.of(
                rule("web", "1", "Awake", "conditions", List.of(Map.of("type", "Woken", "status", "False"))),
                rule("api", "2", "Awake", "saved", sleeping()));
        assertThat(series(metrics)).contains("ebb_controller_failed_wakes 1.0");
    }
}
