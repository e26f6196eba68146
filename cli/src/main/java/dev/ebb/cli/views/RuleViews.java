package dev.ebb.cli.views;

import static dev.ebb.common.Printable.printable;

import com.google.common.base.CaseFormat;
import dev.ebb.common.Durations;
import dev.ebb.common.Times;
import dev.ebb.operator.admin.RuleRequest;
import dev.ebb.v1.AutoStoppingRule;
import dev.ebb.v1.AutoStoppingRule.Condition;
import dev.ebb.v1.AutoStoppingRule.Mode;
import dev.ebb.v1.AutoStoppingRule.Phase;
import dev.ebb.v1.AutoStoppingRule.Savings;
import dev.ebb.v1.GetRulesResponse;
import dev.ebb.v1.Peer;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleFunction;
import java.util.stream.Stream;

/** The controller's answer about rules, for people. */
public final class RuleViews {
    private static final String NONE = "-";

    private RuleViews() {}

    public static void rules(GetRulesResponse answer, boolean wide, PrintWriter out) {
        List<AutoStoppingRule> rules = answer.getRulesList();
        if (rules.isEmpty()) {
            out.println("No rules known. ebb recommend suggests some.");
            return;
        }
        table(answer).narrowed(wide, 1).print(out);
        if (rules.stream().anyMatch(rule -> rule.getMode() == Mode.DRY_RUN)) {
            out.println();
            out.println("Figures in brackets are what a rule in DryRun mode would have freed.");
        }
        if (rules.stream().anyMatch(rule -> rule.getPhase() == Phase.PHASE_UNSPECIFIED)) {
            out.println();
            out.println("A rule with no phase has not been acted on: " + RuleRequest.UNHEEDED + ".");
        }
        List<String> coming = rules.stream().flatMap(RuleViews::coming).toList();
        if (!coming.isEmpty()) {
            out.println();
            coming.forEach(line -> out.println(printable(line)));
        }
        rules.forEach(rule -> leftRunning(rule, out));
        rules.forEach(rule -> troubles(rule, out));
    }

    private static void leftRunning(AutoStoppingRule rule, PrintWriter out) {
        if (rule.getLeftRunningCount() > 0) {
            out.println();
            out.println(printable(name(rule) + " leaves these running, unless its stopAnyway names them:"));
            rule.getLeftRunningList()
                    .forEach(each -> out.println("  "
                            + printable("%s %s (%s): %s"
                                    .formatted(
                                            each.getWorkload().getKind(),
                                            each.getWorkload().getName(),
                                            each.getReason(),
                                            each.getMessage()))));
        }
    }

    private static Stream<String> coming(AutoStoppingRule rule) {
        Stream.Builder<String> lines = Stream.builder();
        if (rule.getSchedule().hasNextChange()) {
            String change = switch (rule.getSchedule().getNextState()) {
                case SLEEPING -> "asleep, unless it is called,";
                case FORCED -> "forced down";
                default -> "awake";
            };
            lines.add("%s is scheduled to be %s from %s."
                    .formatted(
                            name(rule), change, Times.instant(rule.getSchedule().getNextChange())));
        }
        if (rule.hasDeleteAt()) {
            lines.add("%s will have its namespace DELETED, not before %s, unless somebody uses it or runs ebb wake."
                    .formatted(
                            name(rule), Instant.ofEpochSecond(rule.getDeleteAt().getSeconds())));
        }
        return lines.build();
    }

    private static Table table(GetRulesResponse answer) {
        Table table = new Table(
                "RULE",
                "MODE",
                "IDLE AFTER",
                "PHASE",
                "SINCE",
                "HOURS SLEPT",
                "CPU HOURS",
                "GIB HOURS",
                "REASON",
                "WORKLOADS");
        for (AutoStoppingRule rule : answer.getRulesList()) {
            boolean dry = rule.getMode() == Mode.DRY_RUN;
            Savings savings = dry ? rule.getWouldHaveSaved() : rule.getSaved();
            DoubleFunction<String> figure = value -> String.format(Locale.ROOT, dry ? "(%.1f)" : "%.1f", value);
            table.add(
                    name(rule),
                    dry ? "DryRun" : "Enforce",
                    rule.hasIdleAfter() ? Durations.text(Times.duration(rule.getIdleAfter())) : NONE,
                    rule.getPhase() == Phase.PHASE_UNSPECIFIED
                            ? NONE
                            : CaseFormat.UPPER_UNDERSCORE.to(
                                    CaseFormat.UPPER_CAMEL, rule.getPhase().name()),
                    rule.hasSince() ? MapViews.ago(rule.getSince(), answer.getAsOf()) : NONE,
                    figure.apply(savings.getAsleep().getSeconds() / 3600.0),
                    figure.apply(savings.getCpuHours()),
                    figure.apply(savings.getMemoryGibHours()),
                    reason(rule),
                    MapViews.list(rule.getWorkloadsList(), Peer::getName));
        }
        return table;
    }

    private static String reason(AutoStoppingRule rule) {
        String reason = rule.getReason().isEmpty() ? NONE : rule.getReason();
        return rule.getMessage()
                .lines()
                .findFirst()
                .map(line -> reason + ": " + line)
                .orElse(reason);
    }

    /** In full, since a message may hold YAML to apply. */
    private static void troubles(AutoStoppingRule rule, PrintWriter out) {
        for (Condition condition : rule.getConditionsList()) {
            String verdict = switch (condition.getType()) {
                case "Ready" -> "is refused";
                case "Stoppable" -> "can't be stopped";
                case "Woken" -> "has not come up whole";
                case "Pays" -> "costs more asleep than awake";
                case "Proxied" -> "is not in its Ingress's path";
                case "Deletable" -> "won't have its namespace deleted";
                default -> "";
            };
            if (!verdict.isEmpty() && condition.getStatus() == Condition.Status.FALSE) {
                out.println();
                out.println(printable(name(rule) + " " + verdict + " (" + condition.getReason() + "):"));
                condition.getMessage().lines().forEach(line -> out.println("  " + printable(line)));
            }
        }
    }

    private static String name(AutoStoppingRule rule) {
        return rule.getNamespace() + "/" + rule.getName();
    }
}
