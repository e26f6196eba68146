package dev.ebb.operator.policy;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.ebb.api.NamespaceView;
import dev.ebb.api.policy.Policy;
import dev.ebb.api.policy.PolicyStatus;
import dev.ebb.api.rule.Rule;
import dev.ebb.kube.Installation;
import dev.ebb.kube.meta.NamePatterns;
import dev.ebb.kube.meta.Reason;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Which policy each namespace falls to, and why a policy that selects one does not have it. */
final class Fleet {
    private final Map<String, Policy> owners = new TreeMap<>();

    /** By the policy's UID. */
    private final ListMultimap<String, PolicyStatus.Cause> skipped = ArrayListMultimap.create();

    private final ListMultimap<String, Rule> rules;

    Fleet(List<Policy> policies, Collection<NamespaceView> namespaces, List<Rule> all, Installation installation) {
        rules = Multimaps.index(all, Rule::namespace);
        List<Policy> inOrder = policies.stream().sorted(Policy.PRECEDENCE).toList();
        for (NamespaceView namespace : namespaces) {
            for (Policy policy : inOrder) {
                if (!policy.selects(namespace)) {
                    continue;
                }
                if (whyNot(namespace, installation) instanceof Reason why) {
                    skipped.put(policy.uid(), new PolicyStatus.Cause(namespace.name(), why.word(), why.message()));
                } else {
                    owners.put(namespace.name(), policy);
                }
            }
        }
    }

    private @Nullable Reason whyNot(NamespaceView namespace, Installation installation) {
        if (NamePatterns.isSystem(namespace.name(), installation)) {
            return new Reason("SystemNamespace", "it is the cluster's own");
        }
        if (namespace.excluded()) {
            return new Reason("OptedOut", "it is marked with ebb.dev/exclude");
        }
        if (owners.get(namespace.name()) instanceof Policy other) {
            return Reason.of("OtherPolicy", "the policy %s has it", other.name());
        }
        return rules.get(namespace.name()).stream()
                .filter(rule -> rule.policy() == null)
                .map(rule -> Reason.of("OwnRule", "it has the rule %s of its own", rule.name()))
                .findFirst()
                .orElse(null);
    }

    @Nullable
    Policy owner(String namespace) {
        return owners.get(namespace);
    }

    List<String> namespaces(Policy policy) {
        return owners.entrySet().stream()
                .filter(each -> each.getValue().uid().equals(policy.uid()))
                .map(Map.Entry::getKey)
                .toList();
    }

    List<PolicyStatus.Cause> skipped(Policy policy) {
        return skipped.get(policy.uid());
    }

    /** Whoever has made them. */
    List<Rule> rulesIn(String namespace) {
        return rules.get(namespace);
    }

    /** Also those that it is yet to remove. */
    List<Rule> rulesOf(Policy policy) {
        return rules.values().stream()
                .filter(rule -> policy.asOwner().equals(rule.policy()))
                .toList();
    }
}
