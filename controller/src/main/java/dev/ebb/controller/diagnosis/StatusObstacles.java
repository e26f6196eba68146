package dev.ebb.controller.diagnosis;

import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.api.rule.SpecChange;
import dev.ebb.api.rule.Wake;
import dev.ebb.common.Durations;
import dev.ebb.common.Times;
import dev.ebb.controller.use.Use;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds in a rule's status what keeps it awake or wakes it, other than the use that the map shows. */
record StatusObstacles(Rule rule, Instant now) {
    /** The same cause of this many of the last wakes is likely no person. */
    private static final int RECURRING = 3;

    /** The reasons of the condition Idle that only the operator knows of. */
    private static final Set<String> NOT_ON_THE_MAP =
            Set.of("Restarted", "NotCovered", Use.Kind.JOB.reason(), Use.Kind.TRIGGER.reason());

    /** If the map has shown no use, whatever keeps the rule from being idle is among them. */
    Stream<Obstacle> all(boolean mapShowsUse) {
        RuleStatus status = rule.status();
        Stream.Builder<Obstacle> all = Stream.builder();
        if (status.since() == null) {
            all.add(Obstacle.of(
                    "NotActedOn", "no controller has acted on the rule: that takes the chart's rbac.actOnWorkloads"));
        }
        if (!rule.settings().enforce()) {
            all.add(new Obstacle(
                    "DryRun",
                    "the mode is DryRun",
                    Optional.of(new SpecChange("mode", "Enforce")),
                    "It is then stopped for real.",
                    false));
        }
        if (rule.isKeptAwake(now)) {
            all.add(Obstacle.of(
                    "KeptAwake", "kept awake until " + rule.keepAwakeUntil() + ": ebb keep-awake --cancel ends that"));
        }
        if (rule.pauseAt(now) instanceof RuleStatus.Pause pause) {
            all.add(Obstacle.of(pause.reason(), pause.message()));
        }
        status.blockers().forEach(each -> all.add(Obstacle.of(each.reason(), each.message())));
        if (status.phase() == Phase.AWAKE) {
            status.conditions().stream()
                    .filter(each -> !each.status().equals("True")
                            && (each.type().equals("Ready")
                                    || (each.type().equals("Idle")
                                            && (!mapShowsUse || NOT_ON_THE_MAP.contains(each.reason())))))
                    .forEach(each -> all.add(Obstacle.of(each.reason(), each.message())));
            if (Set.of("Dependant", "Scheduled").contains(status.reason())) {
                all.add(Obstacle.of(status.reason(), status.message()));
            }
        }
        return Stream.concat(all.build(), wakes());
    }

    /** Each cause of its last wakes that the spec has not cured since. */
    private Stream<Obstacle> wakes() {
        Map<String, List<Wake>> byCure = rule.status().wakes().stream()
                .filter(each -> each.call() != null)
                .collect(Collectors.groupingBy(Wake::cure, LinkedHashMap::new, Collectors.toList()));
        return byCure.values().stream()
                .map(this::wake)
                .filter(each -> each.cure()
                        .filter(cure -> cure.isIn(rule.settings().written()))
                        .isEmpty());
    }

    private Obstacle wake(List<Wake> alike) {
        Wake last = alike.getFirst();
        Wake.Call call = Objects.requireNonNull(last.call());
        String evidence = "it was woken %s ago, when %s%s"
                .formatted(
                        Durations.rough(Times.earlier(last.at(), now).until(now)),
                        call.method().isEmpty() ? call.caller() + " connected" : call.text(),
                        alike.size() > 1 && !last.cure().isEmpty()
                                ? "; " + alike.size() + " of its last wakes were like it"
                                : "");
        String risk = last.cure().isEmpty()
                ? "Nothing tells that call from a person's."
                : call.webSocket()
                        ? UseObstacles.WEB_SOCKETS_RISK
                        : "During sleep such a call gets an empty answer or none, whoever makes it.";
        return new Obstacle(
                "Woken", evidence, SpecChange.parse(last.cure()), risk, call.webSocket() || alike.size() >= RECURRING);
    }
}
