package dev.ebb.controller.diagnosis;

import com.google.common.collect.Streams;
import dev.ebb.api.rule.LeftRunning;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleName;
import dev.ebb.api.rule.RuleSettings;
import dev.ebb.api.rule.RuleSpec;
import dev.ebb.api.rule.SpecChange;
import dev.ebb.common.Durations;
import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.controller.use.Coverage;
import dev.ebb.controller.use.LastUses;
import dev.ebb.controller.use.ObservedUse;
import dev.ebb.controller.use.UnsafeStops;
import dev.ebb.controller.use.UseDefinition;
import dev.ebb.inventory.Inventory;
import dev.ebb.kube.Kind;
import dev.ebb.v1.Application;
import dev.ebb.v1.Diagnosis;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says why a rule's workloads, or an application's, are awake. */
public record Diagnoser(Inventory inventory, Function<Set<Peer>, ObservedUse> usage, Instant now) {
    public Diagnosis of(Rule rule) {
        Set<Peer> all = Set.copyOf(rule.workloads());
        UseDefinition use = definition(rule.settings(), all);
        // With no status, nobody has worked out what it would leave running.
        List<LeftRunning> left = rule.status().since() == null
                ? UnsafeStops.among(all, use, rule.settings().idleAfter(), now)
                : rule.status().leftRunning();
        Diagnosis.Builder diagnosis = diagnose(
                rule.id(),
                rule.settings(),
                all,
                left,
                use,
                (_, uses) -> new StatusObstacles(rule, now).all(!uses.isEmpty()));
        return (rule.status().phase() == Phase.ASLEEP ? diagnosis.setState(Application.State.ASLEEP) : diagnosis)
                .setHasRule(true)
                .build();
    }

    /** As under a rule with the default settings for the {@code members}. */
    public Diagnosis of(Application application, Set<Peer> members, Duration idleAfter) {
        RuleSettings settings = RuleSettings.of(
                RuleSpec.dryRun(members.stream().sorted(Peers.ORDER).toList(), idleAfter, false));
        UseDefinition use = definition(settings, members);
        return diagnose(
                        new RuleName(application.getNamespace(), application.getName()),
                        settings,
                        members,
                        UnsafeStops.among(members, use, idleAfter, now),
                        use,
                        (coverage, _) -> coverage.isInDoubt()
                                ? Stream.of(Obstacle.of("NotCovered", coverage.doubt()))
                                : coverage.from().plus(idleAfter).isAfter(now)
                                        ? Stream.of(Obstacle.of(
                                                "NotCovered",
                                                "it has not been watched for a whole " + Durations.text(idleAfter)))
                                        : Stream.empty())
                .build();
    }

    private UseDefinition definition(RuleSettings settings, Set<Peer> members) {
        return new UseDefinition(
                settings.keepAwake(), usage.apply(members).ignoring(settings.ignored(), members, inventory), inventory);
    }

    private Diagnosis.Builder diagnose(
            RuleName name,
            RuleSettings settings,
            Set<Peer> all,
            List<LeftRunning> left,
            UseDefinition use,
            BiFunction<Coverage, List<Obstacle>, Stream<Obstacle>> others) {
        Set<Peer> members = new HashSet<>(all);
        left.forEach(each -> members.remove(each.peer(name.namespace())));
        Coverage coverage = use.usage()
                .coverage(members.stream()
                        .filter(each -> !Kind.CRON_JOB.isKindOf(each))
                        .collect(Collectors.toSet()));
        List<Obstacle> uses =
                new UseObstacles(use, settings, members, all, now).all().toList();
        List<Obstacle> obstacles = Streams.concat(
                        uses.stream(),
                        others.apply(coverage, uses),
                        left.stream().map(Diagnoser::leftRunning))
                .toList();
        Diagnosis.Builder diagnosis = Diagnosis.newBuilder()
                .setNamespace(name.namespace())
                .setName(name.name())
                .addAllWorkloads(all.stream().sorted(Peers.ORDER).toList())
                .setIdleAfter(Times.proto(settings.idleAfter()))
                .setState(LastUses.of(use, members, all, coverage, now).state(settings.idleAfter(), now))
                .addAllObstacles(obstacles.stream().map(Obstacle::proto).toList());
        List<SpecChange> cures = obstacles.stream()
                .filter(Obstacle::inPatch)
                .flatMap(each -> each.cure().stream())
                .toList();
        if (!cures.isEmpty()) {
            // A quote can stand only within a JSON string, where its escape means the same.
            String patch = SpecChange.patch(cures, settings.written()).replace("'", "\\u0027");
            diagnosis
                    .setPatch(patch)
                    .setPatchCommand("kubectl -n %s patch autostoppingrules.ebb.dev %s --type merge -p '%s'"
                            .formatted(name.namespace(), name.name(), patch));
        }
        return diagnosis;
    }

    private static Obstacle leftRunning(LeftRunning member) {
        String risk = switch (member.reason()) {
            case LeftRunning.DATA -> "Its data is lost at each stop.";
            case LeftRunning.CALLED -> "That caller's calls fail, or wake the application.";
            default -> "Its work waits until something wakes it. See wakeEvery.";
        };
        return new Obstacle(
                "LeftRunning",
                "%s runs on while the rest sleeps, as %s".formatted(member.name(), member.message()),
                Optional.of(new SpecChange("stopAnyway", List.of(member.name()))),
                risk,
                false);
    }
}
