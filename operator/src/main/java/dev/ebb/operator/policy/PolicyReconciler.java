package dev.ebb.operator.policy;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Maps;
import com.google.common.collect.Table;
import dev.ebb.api.NamespaceView;
import dev.ebb.api.policy.Policy;
import dev.ebb.api.policy.PolicyStatus;
import dev.ebb.api.rule.Rule;
import dev.ebb.common.Times;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.json.KubeJson;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/** Brings the cluster's rules in line with its policies, and each policy's status with its rules. For one thread. */
final class PolicyReconciler {
    private static final Duration RETRY_REFUSED = Duration.ofMinutes(1);

    private interface Write {
        void run() throws IOException;
    }

    private record Refusal(String cause, long generation, Instant until) {}

    private final ApiClient api;
    private final Installation installation;
    private final BooleanSupplier leading;
    private final RuleProvisioner provisioner;

    /** By the policy's UID and the namespace. */
    private final Table<String, String, Refusal> refusals = HashBasedTable.create();

    /** By the policy's UID. The whole sum is kept, so that writing it twice counts nothing twice. */
    private final Map<String, PolicyStatus.Totals> removed = new HashMap<>();

    PolicyReconciler(ApiClient api, Installation installation, BooleanSupplier leading) {
        this.api = api;
        this.installation = installation;
        this.leading = leading;
        provisioner = new RuleProvisioner(api);
    }

    /** Keeps what a rule has saved. */
    void ruleRemoved(Rule rule, List<Policy> policies, Instant now) {
        policies.stream()
                .filter(policy -> policy.asOwner().equals(rule.policy()))
                .forEach(policy ->
                        removed.put(policy.uid(), removed(policy).plus(rule.status(), each -> each.end(now))));
    }

    private PolicyStatus.Totals removed(Policy policy) {
        return removed.getOrDefault(policy.uid(), policy.status().ofRemovedRules());
    }

    /** Returns when to do so again, if nothing changes. */
    Instant reconcile(List<Policy> all, Map<String, NamespaceView> namespaces, List<Rule> rules, Instant now)
            throws IOException {
        List<Policy> policies =
                all.stream().filter(policy -> !policy.deleting()).toList();
        Set<String> uids = policies.stream().map(Policy::uid).collect(Collectors.toSet());
        removed.keySet().retainAll(uids);
        refusals.rowKeySet().retainAll(uids);
        Fleet fleet = new Fleet(policies, namespaces.values(), rules, installation);
        for (Policy policy : policies) {
            Set<String> concerned = new HashSet<>();
            for (Rule rule : fleet.rulesOf(policy)) {
                // A namespace that the watch has not told of, or that is being deleted, is left alone.
                if (rule.deleting() || !namespaces.containsKey(rule.namespace())) {
                    continue;
                }
                concerned.add(rule.namespace());
                if (!(fleet.owner(rule.namespace()) instanceof Policy owner
                        && owner.uid().equals(policy.uid()))) {
                    attempt(policy, rule.namespace(), now, () -> provisioner.remove(rule));
                } else if (policy.malformed().isEmpty()) {
                    attempt(policy, rule.namespace(), now, () -> provisioner.follow(policy, rule));
                }
            }
            for (String namespace : fleet.namespaces(policy)) {
                if (policy.malformed().isEmpty() && fleet.rulesIn(namespace).isEmpty()) {
                    concerned.add(namespace);
                    attempt(policy, namespace, now, () -> provisioner.create(policy, namespace));
                }
            }
            refusals.row(policy.uid()).keySet().retainAll(concerned);
            report(policy, fleet, now);
        }
        return refusals.values().stream().map(Refusal::until).reduce(Instant.MAX, Times::earlier);
    }

    /** One namespace's refusal holds up no other. What loses a race is tried again when the watch tells of the winner. */
    private void attempt(Policy policy, String namespace, Instant now, Write write) throws IOException {
        if (!leading.getAsBoolean()
                || (refusals.get(policy.uid(), namespace) instanceof Refusal last
                        && last.generation == policy.generation()
                        && last.until.isAfter(now))) {
            return;
        }
        refusals.remove(policy.uid(), namespace);
        try {
            write.run();
        } catch (ApiException e) {
            if (e.isPassing()) {
                throw e;
            }
            if (!e.isConflict()) {
                refusals.put(
                        policy.uid(),
                        namespace,
                        new Refusal(KubeClients.cause(e), policy.generation(), now.plus(RETRY_REFUSED)));
            }
        }
    }

    private void report(Policy policy, Fleet fleet, Instant now) throws IOException {
        PolicySummary summary = new PolicySummary(
                policy, fleet, Maps.transformValues(refusals.row(policy.uid()), Refusal::cause), removed(policy));
        // The passing of time alone is no change.
        if (!leading.getAsBoolean()
                || (policy.status().asOf() instanceof Instant last
                        && summary.at(last).equals(policy.status()))) {
            return;
        }
        try {
            api.put(
                    Kind.POLICY.path("", policy.name()) + "/status" + ApiPaths.AS_EBB,
                    Map.of(
                            "apiVersion",
                            ApiPaths.API_VERSION,
                            "kind",
                            Kind.POLICY.title,
                            "metadata",
                            Map.of("name", policy.name(), "resourceVersion", policy.version()),
                            "status",
                            KubeJson.plain(summary.at(now))));
        } catch (ApiException e) {
            if (!e.isConflict() && !e.isNotFound()) {
                throw e;
            }
        }
    }
}
