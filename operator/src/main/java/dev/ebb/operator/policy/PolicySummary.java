package dev.ebb.operator.policy;

import com.google.common.base.Ascii;
import dev.ebb.api.policy.Policy;
import dev.ebb.api.policy.PolicyStatus;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.kube.meta.Conditions;
import dev.ebb.kube.meta.Reason;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A policy's status, from its rules'.
 *
 * @param refused by namespace, why the API server would not take its rule
 */
record PolicySummary(Policy policy, Fleet fleet, Map<String, String> refused, PolicyStatus.Totals removed) {
    private static final int MAX_MESSAGE = 300;

    PolicyStatus at(Instant time) {
        List<Rule> rules = fleet.rulesOf(policy);
        Map<String, Rule> byNamespace =
                rules.stream().collect(Collectors.toMap(Rule::namespace, rule -> rule, (one, _) -> one));
        List<String> asleep = new ArrayList<>();
        List<String> awake = new ArrayList<>();
        List<String> wouldBeAsleep = new ArrayList<>();
        List<PolicyStatus.Cause> blocked = new ArrayList<>();
        for (String namespace : fleet.namespaces(policy)) {
            Rule rule = byNamespace.get(namespace);
            if (rule != null && rule.status().phase() == Phase.ASLEEP) {
                asleep.add(namespace);
            } else if (blocker(namespace, rule) instanceof Reason why) {
                String line = why.message().lines().findFirst().orElse("");
                blocked.add(new PolicyStatus.Cause(namespace, why.word(), Ascii.truncate(line, MAX_MESSAGE, "...")));
            } else {
                awake.add(namespace);
                if (rule != null && rule.status().wouldHaveSaved().asOf() != null) {
                    wouldBeAsleep.add(namespace);
                }
            }
        }
        PolicyStatus.Totals totals = removed;
        for (Rule rule : rules) {
            totals = totals.plus(rule.status(), each -> each.at(time));
        }
        Conditions conditions = new Conditions(policy.status().conditions(), time.truncatedTo(ChronoUnit.SECONDS));
        conditions.check("Ready", fault());
        return new PolicyStatus(
                PolicyStatus.Environments.of(asleep),
                PolicyStatus.Environments.of(awake),
                named(blocked),
                PolicyStatus.Environments.of(wouldBeAsleep),
                named(fleet.skipped(policy)),
                Stream.concat(blocked.stream(), fleet.skipped(policy).stream())
                        .limit(PolicyStatus.MAX_CAUSES)
                        .toList(),
                time,
                totals.saved(),
                totals.wouldHaveSaved(),
                removed,
                policy.generation(),
                conditions.all());
    }

    private static PolicyStatus.Environments named(List<PolicyStatus.Cause> causes) {
        return PolicyStatus.Environments.of(
                causes.stream().map(PolicyStatus.Cause::namespace).toList());
    }

    private @Nullable Reason fault() {
        if (!policy.malformed().isEmpty()) {
            return new Reason("Malformed", policy.malformed());
        }
        return new TreeMap<>(refused)
                .entrySet().stream()
                        .map(first -> Reason.of(
                                "Refused",
                                "the API server refuses %d of its rules, such as that of %s: %s",
                                refused.size(),
                                first.getKey(),
                                first.getValue()))
                        .findFirst()
                        .orElse(null);
    }

    private @Nullable Reason blocker(String namespace, @Nullable Rule rule) {
        if (refused.get(namespace) instanceof String cause) {
            return new Reason("Refused", cause);
        }
        if (rule == null) {
            return policy.malformed().isEmpty() ? null : fault();
        }
        RuleStatus status = rule.status();
        return status.conditions().stream()
                .filter(each -> Set.of("Ready", "Stoppable").contains(each.type())
                        && each.status().equals("False"))
                .map(each -> new Reason(each.reason(), each.message()))
                .findFirst()
                .orElse(status.reason().equals("LeftRunning") ? new Reason(status.reason(), status.message()) : null);
    }
}
