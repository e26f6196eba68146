package dev.ebb.operator.sleep.decide;

import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleName;
import dev.ebb.kube.meta.Reason;
import dev.ebb.v1.Peer;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a rule stands with those that it depends on, and those that depend on it.
 *
 * @param awaited a dependency that is not awake yet
 * @param awakeDependant one that needs this rule's workloads now
 * @param foreignDependant one in another namespace
 * @param dependantWorkloads those of all its dependants, which run only while it is awake
 */
public record Dependencies(
        @Nullable Reason refusal,
        @Nullable RuleName awaited,
        @Nullable RuleName awakeDependant,
        @Nullable RuleName foreignDependant,
        boolean hasDependants,
        Set<Peer> dependantWorkloads) {

    public static Dependencies of(Rule rule, Map<RuleName, Rule> all) {
        List<Rule> dependants = all.values().stream()
                .filter(other -> targets(other).contains(rule.id()) && admits(rule, other))
                .sorted(Comparator.comparing(other -> other.id().toString()))
                .toList();
        return new Dependencies(
                refusal(rule, all),
                admitted(rule, all).stream()
                        .filter(other -> other.status().phase() != Phase.AWAKE && !reaches(other, rule, all))
                        .map(Rule::id)
                        .findFirst()
                        .orElse(null),
                dependants.stream()
                        .filter(other -> other.status().phase() != Phase.ASLEEP)
                        .map(Rule::id)
                        .findFirst()
                        .orElse(null),
                dependants.stream()
                        .filter(other -> !other.namespace().equals(rule.namespace()))
                        .map(Rule::id)
                        .findFirst()
                        .orElse(null),
                !dependants.isEmpty(),
                dependants.stream()
                        .flatMap(other ->
                                other.status().workloads().stream().map(member -> member.peer(other.namespace())))
                        .collect(Collectors.toSet()));
    }

    public static List<RuleName> targets(Rule rule) {
        return rule.settings().dependsOn().stream()
                .map(name -> name.namespace().isEmpty() ? new RuleName(rule.namespace(), name.name()) : name)
                .toList();
    }

    private static boolean admits(Rule dependency, Rule dependant) {
        return dependency.namespace().equals(dependant.namespace())
                || dependency.settings().allows(dependant.namespace());
    }

    private static List<Rule> admitted(Rule rule, Map<RuleName, Rule> all) {
        return targets(rule).stream()
                .flatMap(name -> Stream.ofNullable(all.get(name)))
                .filter(other -> admits(other, rule))
                .toList();
    }

    private static @Nullable Reason refusal(Rule rule, Map<RuleName, Rule> all) {
        for (RuleName name : targets(rule)) {
            // One message for both, so that a rule can't be used to learn what another namespace has.
            if (!(all.get(name) instanceof Rule other && admits(other, rule))) {
                return name.namespace().equals(rule.namespace())
                        ? Reason.of("DependencyRefused", "there is no rule %s", name)
                        : Reason.of(
                                "DependencyRefused",
                                "there is no rule %s with %s in its allowDependants",
                                name,
                                rule.namespace());
            }
            if (reaches(other, rule, all)) {
                return Reason.of("DependencyCycle", "its dependency %s leads back to it: make them one rule", name);
            }
        }
        return null;
    }

    private static boolean reaches(Rule from, Rule to, Map<RuleName, Rule> all) {
        Set<RuleName> seen = new HashSet<>(Set.of(from.id()));
        Queue<Rule> left = new ArrayDeque<>(List.of(from));
        while (left.poll() instanceof Rule next) {
            admitted(next, all).stream().filter(each -> seen.add(each.id())).forEach(left::add);
        }
        return seen.contains(to.id());
    }
}
