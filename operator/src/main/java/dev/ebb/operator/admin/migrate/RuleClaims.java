package dev.ebb.operator.admin.migrate;

import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleName;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.LabelSelector;
import dev.ebb.operator.admin.migrate.OldRuleTargets.Workload;
import dev.ebb.v1.Peer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Ebb's rules, those in the cluster and those in the making, and which of them claims a workload. */
final class RuleClaims {
    /** The rules of one namespace. */
    private static final class Claims {
        final Map<String, Rule> existing = new HashMap<>();
        final List<RuleName> all = new ArrayList<>();
        final Map<Peer, RuleName> named = new HashMap<>();
        final Map<RuleName, LabelSelector> selectors = new LinkedHashMap<>();

        @Nullable
        RuleName whole;
    }

    private final ClusterObjects objects;
    private final Map<RuleName, NewRule> made = new LinkedHashMap<>();
    private final Map<String, Claims> byNamespace = new HashMap<>();

    RuleClaims(ClusterObjects objects) {
        this.objects = objects;
    }

    private Claims of(String namespace) {
        return byNamespace.computeIfAbsent(namespace, this::read);
    }

    private Claims read(String namespace) {
        Claims claims = new Claims();
        if (Installation.isNamespace(namespace)) {
            for (Tree object : objects.list(Kind.RULE, namespace)) {
                Rule rule = Rule.read(object);
                RuleName id = new RuleName(namespace, rule.name());
                claims.existing.put(rule.name(), rule);
                claims.all.add(id);
                rule.settings()
                        .workloads()
                        .forEach(each -> claims.named.putIfAbsent(
                                each.toBuilder().setNamespace(namespace).build(), id));
                if (rule.settings().selector() instanceof LabelSelector selector) {
                    claims.selectors.put(id, selector);
                }
            }
        }
        return claims;
    }

    /** Throws a {@link NotConvertible} if its name is taken. */
    NewRule add(NewRule rule) {
        if (made.containsKey(rule.id) || existing(rule.id) != null) {
            throw new NotConvertible("Ebb has a rule " + rule.id + " already, for other workloads");
        }
        made.put(rule.id, rule);
        Claims claims = of(rule.id.namespace());
        claims.all.add(rule.id);
        rule.workloads.forEach(each -> claims.named.putIfAbsent(each, rule.id));
        if (rule.workloads.isEmpty()) {
            claims.whole = rule.id;
        }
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
        return of(id.namespace()).existing.get(id.name());
    }

    List<RuleName> in(String namespace) {
        return List.copyOf(of(namespace).all);
    }

    @Nullable
    RuleName covering(Workload workload) {
        Claims claims = of(workload.namespace());
        RuleName named = claims.named.get(workload.peer());
        if (named != null || !workload.isSelectable()) {
            return named;
        }
        Map<String, String> labels = workload.object().labels("metadata", "labels");
        return claims.selectors.entrySet().stream()
                .filter(each -> each.getValue().matches(labels))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(claims.whole);
    }
}
