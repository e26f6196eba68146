package dev.ebb.controller.migrate;

import dev.ebb.controller.kube.Fields;
import dev.ebb.controller.rules.Rule;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Durations;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** One of Ebb's rules in the making. */
final class NewRule {
    final Rule.Name id;

    /** Empty for the whole namespace. */
    final List<Peer> workloads;

    final Duration idleAfter;
    final Set<NewRule> needs = new LinkedHashSet<>();
    final Set<Rule.Name> dependsOn = new LinkedHashSet<>();
    final Set<String> allowDependants = new TreeSet<>();
    private final boolean hidePage;

    /** If not, it is in DryRun whatever mode is asked for. */
    boolean enabled;

    NewRule(Rule.Name id, List<Peer> workloads, Duration idleAfter, boolean hidePage) {
        this.id = id;
        this.workloads = workloads;
        this.idleAfter = idleAfter;
        this.hidePage = hidePage;
    }

    boolean leadsTo(NewRule other) {
        Set<NewRule> seen = new LinkedHashSet<>();
        addWithNeeds(seen);
        return seen.contains(other);
    }

    /** What it depends on goes first. */
    void addWithNeeds(Set<NewRule> order) {
        if (!order.contains(this)) {
            needs.forEach(each -> each.addWithNeeds(order));
            order.add(this);
        }
    }

    Map<String, Object> manifest(boolean enforce) {
        Map<String, Object> spec = Fields.of(
                "workloads",
                        workloads.stream()
                                .map(each -> Fields.of("kind", each.getKind(), "name", each.getName()))
                                .toList(),
                "selector", workloads.isEmpty() ? Map.of() : null,
                "idleAfter", Durations.text(idleAfter),
                "mode", enforce && enabled ? "Enforce" : "DryRun",
                "dependsOn",
                        dependsOn.stream()
                                .map(each -> Fields.of(
                                        "namespace",
                                        each.namespace().equals(id.namespace()) ? "" : each.namespace(),
                                        "name",
                                        each.name()))
                                .toList(),
                "allowDependants", List.copyOf(allowDependants),
                "waker", hidePage ? Map.of("hidePage", true) : null);
        return Fields.of(
                "apiVersion",
                Rule.API_VERSION,
                "kind",
                Rule.KIND,
                "metadata",
                Fields.of("name", id.name(), "namespace", id.namespace()),
                "spec",
                spec);
    }
}
