package dev.ebb.operator.admin.migrate;

import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleName;
import dev.ebb.kube.Installation;
import dev.ebb.kube.meta.LabelSelector;
import dev.ebb.operator.admin.migrate.OldRuleTargets.Workload;
import dev.ebb.v1.Peer;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Ebb's rules, those in the cluster and those in the making, and which of them claims a workload. */
final class RuleClaims {
    private final ClusterObjects objects;
    private final Map<RuleName, NewRule> made = new LinkedHashMap<>();

    RuleClaims(ClusterObjects objects) {
        this.objects = objects;
    }

    /** Throws a {@link NotConvertible} if its name is taken. */
    NewRule add(NewRule rule) {
        if (made.containsKey(rule.id) || existing(rule.id) != null) {
            throw new NotConvertible("Ebb has a rule " + rule.id + " already, for other workloads");
        }
        made.put(rule.id, rule);
        return rule;
    }

    Collection<NewRule> made() {
        return made.values();
    }

    @Nullable
    NewRule made(RuleName id) {
        return made.get(id);
    }

    @Nullable
    Rule existing(RuleName id) {
        return existing(id.namespace())
                .filter(rule -> rule.name().equals(id.name()))
                .findFirst()
                .orElse(null);
    }

    private Stream<Rule> existing(String namespace) {
        return Installation.isNamespace(namespace)
                ? objects.list(Rule.API_VERSION, Rule.KIND, namespace).stream().map(Rule::read)
                : Stream.empty();
    }

    private Stream<NewRule> madeIn(String namespace) {
        return made.values().stream().filter(rule -> rule.id.namespace().equals(namespace));
    }

    List<RuleName> in(String namespace) {
        return Stream.concat(
                        existing(namespace).map(rule -> new RuleName(namespace, rule.name())),
                        madeIn(namespace).map(rule -> rule.id))
                .toList();
    }

    @Nullable
    RuleName covering(Workload workload) {
        Peer bare = workload.peer().toBuilder().clearNamespace().build();
        Stream<RuleName> old = existing(workload.namespace())
                .filter(rule -> rule.settings().workloads().contains(bare)
                        || (rule.settings().selector() instanceof LabelSelector selector
                                && workload.isSelectable()
                                && selector.matches(workload.object().labels("metadata", "labels"))))
                .map(rule -> new RuleName(workload.namespace(), rule.name()));
        Stream<RuleName> fresh = madeIn(workload.namespace())
                .filter(rule ->
                        rule.workloads.isEmpty() ? workload.isSelectable() : rule.workloads.contains(workload.peer()))
                .map(rule -> rule.id);
        return Stream.concat(old, fresh).findFirst().orElse(null);
    }
}
