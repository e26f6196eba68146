package dev.ebb.operator.admin.migrate;

import dev.ebb.api.rule.RuleName;
import dev.ebb.api.rule.RuleSpec;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** One of Ebb's rules in the making. */
final class NewRule {
    final RuleName id;

    /** Empty for the whole namespace. */
    final List<Peer> workloads;

    final Duration idleAfter;
    final Set<NewRule> needs = new LinkedHashSet<>();
    final Set<NewRule> neededBy = new LinkedHashSet<>();
    final Set<RuleName> dependsOn = new LinkedHashSet<>();
    final Set<String> allowDependants = new TreeSet<>();
    private final boolean hidePage;

    /** If not, it is in DryRun whatever mode is asked for. */
    boolean enabled;

    NewRule(RuleName id, List<Peer> workloads, Duration idleAfter, boolean hidePage) {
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
        return RuleSpec.of(
                        workloads,
                        idleAfter,
                        enforce && enabled ? RuleSpec.Mode.Enforce : RuleSpec.Mode.DryRun,
                        null,
                        dependsOn.stream()
                                .map(each ->
                                        each.namespace().equals(id.namespace()) ? new RuleName("", each.name()) : each)
                                .toList(),
                        List.copyOf(allowDependants),
                        hidePage ? RuleSpec.WakerSpec.of(true) : null)
                .manifest(id);
    }
}
