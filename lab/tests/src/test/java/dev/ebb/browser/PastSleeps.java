package dev.ebb.browser;

import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.Savings;
import dev.ebb.common.ResourceRequests;
import dev.ebb.controller.cost.ClusterFacts;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** The sleeps of a {@link Town}'s past, as its rules would have recorded them. Its pods are left as they are. */
final class PastSleeps implements ClusterFacts {
    private static final ResourceRequests SHOP = new ResourceRequests(1.25, 2.5 * (1 << 30));

    private record Habit(String field, Predicate<Instant> asleep) {}

    private final Map<String, Habit> habits = new TreeMap<>();
    private final Map<String, Savings> saved = new HashMap<>();
    private BiConsumer<Rule, Rule> listener = (_, _) -> {};

    void add(String namespace, boolean dryRun, Predicate<Instant> asleep) {
        habits.put(namespace, new Habit(dryRun ? "wouldHaveSaved" : "saved", asleep));
    }

    void step(Instant now) {
        habits.forEach((namespace, habit) -> {
            Savings before = saved.getOrDefault(namespace, Savings.NOTHING);
            if (habit.asleep.test(now) != (before.asOf() != null)) {
                Savings after = before.asOf() == null ? before.freeing(SHOP).begin(now) : before.end(now);
                saved.put(namespace, after);
                listener.accept(rule(namespace, habit, before), rule(namespace, habit, after));
            }
        });
    }

    private static Rule rule(String namespace, Habit habit, Savings savings) {
        return Rule.read(Tree.parse(KubeJson.canonical(Map.of(
                "metadata",
                Map.of("namespace", namespace, "name", "shop", "uid", namespace),
                "status",
                Map.of(habit.field, savings)))));
    }

    @Override
    public void followRules(BiConsumer<Rule, Rule> follower) {
        listener = follower;
    }
}
