package dev.ebb.controller.migrate;

import dev.ebb.controller.kube.Selector;
import dev.ebb.controller.migrate.Targets.Workload;
import dev.ebb.controller.rules.Rule;
import dev.ebb.inventory.kube.Installation;
import dev.ebb.v1.Peer;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Ebb's rules, those in the cluster and those in the making, and which of them claims a workload. */
final class Claims {
    private final Census census;
    private final Map<Rule.Name, NewRule> made = new LinkedHashMap<>();

    Claims(Census census) {
        this.census = census;
    }

    /** Throws a {@link Skipped} if its name is taken. */
    NewRule add(NewRule rule) {
        if (made.containsKey(rule.id) || existing(rule.id) != null) {
            throw new Skipped("Ebb has a rule " + rule.id + " already, for other workloads");
        }
        made.put(rule.id, rule);
        return rule;
    }

    Collection<NewRule> made() {
        return made.values();
    }

    @Nullable
    NewRule made(Rule.Name id) {
        return made.get(id);
    }

    @Nullable
    Rule existing(Rule.Name id) {
        return existing(id.namespace())
                .filter(rule -> rule.name().equals(id.name()))
                .findFirst()
                .orElse(null);
    }

    private Stream<Rule> existing(String namespace) {
        return Installation.isNamespace(namespace)
                ? census.list(Rule.API_VERSION, Rule.KIND, namespace).stream().map(Rule::read)
                : Stream.empty();
    }

    private Stream<NewRule> madeIn(String namespace) {
        return made.values().stream().filter(rule -> rule.id.namespace().equals(namespace));
    }

    List<Rule.Name> in(String namespace) {
        return Stream.concat(
                        existing(namespace).map(rule -> new Rule.Name(namespace, rule.name())),
                        madeIn(namespace).map(rule -> rule.id))
                .toList();
    }

    Rule.@Nullable Name covering(Workload workload) {
        Peer bare = workload.peer().toBuilder().clearNamespace().build();
        Stream<Rule.Name> old = existing(workload.namespace())
                .filter(rule -> rule.spec().workloads().contains(bare)
                        || (rule.spec().selector() instanceof Selector selector
                                && workload.isSelectable()
                                && selector.matches(workload.object().labels("metadata", "labels"))))
                .map(rule -> new Rule.Name(workload.namespace(), rule.name()));
        Stream<Rule.Name> fresh = madeIn(workload.namespace())
                .filter(rule ->
                        rule.workloads.isEmpty() ? workload.isSelectable() : rule.workloads.contains(workload.peer()))
                .map(rule -> rule.id);
        return Stream.concat(old, fresh).findFirst().orElse(null);
    }
}
