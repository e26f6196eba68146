package dev.ebb.controller.sizing;

import dev.ebb.controller.kube.Condition;
import dev.ebb.controller.kube.Conditions;
import dev.ebb.controller.kube.Paths;
import dev.ebb.inventory.kube.Api;
import dev.ebb.inventory.kube.Installation;
import dev.ebb.inventory.kube.Refusal;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Peers;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Makes and removes the scalers that WorkloadScalerRules call for. It leaves alone a workload that has one of its own. */
final class Enrolment {
    private static final Duration AGAIN_AFTER = Duration.ofMinutes(10);

    /** So that a namespace whose workloads keep changing is not read all the time. */
    private static final Duration REST = Duration.ofSeconds(5);

    private static final int MAX_NAME = 253;

    private record Wanted(ScalerRule rule, BuiltIn kind) {}

    private record Visit(Instant at, List<ScalerRule> rules, int scalers) {}

    private final Api api;
    private final Installation installation;
    private final Set<String> changed = ConcurrentHashMap.newKeySet();
    private final Map<String, Visit> visits = new HashMap<>();
    private final Map<ScalerRule, Long> reported = new HashMap<>();

    Enrolment(Api api, Installation installation) {
        this.api = api;
        this.installation = installation;
    }

    /** Any thread may call it. */
    void changed(String resource, String namespace) {
        if (ScalerRule.KINDS.stream().anyMatch(kind -> kind.resource().equals(resource))) {
            changed.add(namespace);
        }
    }

    /** Forgets all other namespaces. */
    void retain(Set<String> namespaces) {
        visits.keySet().retainAll(namespaces);
        changed.retainAll(namespaces);
    }

    void visit(String namespace, List<ScalerRule> all, List<Scaler> scalers, Instant now) throws IOException {
        List<ScalerRule> rules = all.stream()
                .filter(rule -> rule.reaches(namespace, installation))
                .toList();
        if (visits.get(namespace) instanceof Visit last
                && (last.at.plus(REST).isAfter(now)
                        || (last.rules.equals(rules)
                                && last.scalers == scalers.size()
                                && !changed.contains(namespace)
                                && last.at.plus(AGAIN_AFTER).isAfter(now)))) {
            return;
        }
        changed.remove(namespace);
        // Should this fail, the count brings it back after a rest.
        visits.put(namespace, new Visit(now, rules, -1));
        Map<Peer, Wanted> wanted = wanted(namespace, rules);
        scalers.stream().filter(each -> !each.isManaged()).forEach(each -> wanted.remove(each.target()));
        for (Scaler scaler : scalers.stream().filter(Scaler::isManaged).toList()) {
            if (wanted.remove(scaler.target()) instanceof Wanted it
                    && it.rule.name().equals(scaler.rule())) {
                follow(scaler, it.rule);
            } else {
                api.delete(scaler.path());
            }
        }
        for (var each : wanted.entrySet()) {
            create(each.getKey(), each.getValue());
        }
        visits.put(namespace, new Visit(now, rules, scalers.size()));
    }

    private Map<Peer, Wanted> wanted(String namespace, List<ScalerRule> rules) throws IOException {
        Map<Peer, Wanted> wanted = new HashMap<>();
        for (BuiltIn kind : ScalerRule.KINDS) {
            if (rules.stream().anyMatch(rule -> rule.takes(kind.name()))) {
                for (Tree object : api.listMetadata(Paths.of(kind.apiVersion, namespace, kind.resource(), ""))) {
                    Tree metadata = object.at("metadata");
                    Peer peer = Peers.of(Scaler.group(kind.apiVersion), kind.name(), namespace, metadata.text("name"));
                    if (!peer.getName().equals(Installation.WAKER)
                            && !metadata.at("deletionTimestamp").exists()
                            && new Target(peer, "", object, "").owner().isEmpty()
                            && ScalerRule.first(rules, peer, metadata, installation) instanceof ScalerRule rule) {
                        wanted.put(peer, new Wanted(rule, kind));
                    }
                }
            }
        }
        return wanted;
    }

    /** A mode that someone has chosen for this scaler stays. */
    private void follow(Scaler scaler, ScalerRule rule) throws IOException {
        if (scaler.mode().equals(scaler.givenMode()) && !scaler.mode().equals(rule.mode())) {
            api.patch(
                    scaler.path() + Paths.AS_EBB,
                    Map.of(
                            "metadata", Map.of("annotations", Map.of(Scaler.GIVEN_MODE, rule.mode())),
                            "spec", Map.of("resources", resources(rule))));
        }
    }

    private static Map<String, Object> resources(ScalerRule rule) {
        return Map.of("updatePolicy", Map.of("updateMode", rule.mode()));
    }

    private void create(Peer workload, Wanted wanted) throws IOException {
        ScalerRule rule = wanted.rule;
        String name = wanted.kind.name().toLowerCase(Locale.ROOT) + "-" + workload.getName();
        Map<String, String> owner = Map.of(
                "apiVersion", Paths.API_VERSION, "kind", ScalerRule.KIND, "name", rule.name(), "uid", rule.uid());
        Map<String, Object> metadata = Map.of(
                "name", name.length() > MAX_NAME ? workload.getName() : name,
                "annotations", Map.of(Scaler.GIVEN_MODE, rule.mode()),
                "ownerReferences", List.of(owner));
        Map<String, Object> spec = Map.of(
                "targetRef",
                Map.of("apiVersion", wanted.kind.apiVersion, "kind", workload.getKind(), "name", workload.getName()),
                "resources",
                resources(rule));
        try {
            api.post(
                    Scaler.path(workload.getNamespace(), "") + Paths.AS_EBB,
                    Map.of("apiVersion", Paths.API_VERSION, "kind", Scaler.KIND, "metadata", metadata, "spec", spec));
        } catch (Refusal e) {
            // The watch has not told of it yet.
            if (!e.isConflict()) {
                throw e;
            }
        }
    }

    /** Writes each rule's status, if that has changed. */
    void report(List<ScalerRule> rules, Collection<List<Scaler>> scalers, Instant now) throws IOException {
        reported.keySet().retainAll(rules);
        for (ScalerRule rule : rules) {
            Long count = scalers.stream()
                    .flatMap(List::stream)
                    .filter(each -> each.isManaged() && each.rule().equals(rule.name()))
                    .count();
            if (!count.equals(reported.get(rule))) {
                Conditions conditions =
                        new Conditions(Condition.readAll(api.get(rule.path()).at("status")), now);
                conditions.check("Ready", rule.refusal());
                Map<String, Object> status = Map.of(
                        "scalers", count,
                        "observedGeneration", rule.generation(),
                        "conditions",
                                conditions.all().stream().map(Condition::json).toList());
                api.patch(rule.path() + "/status" + Paths.AS_EBB, Map.of("status", status));
                reported.put(rule, count);
            }
        }
    }
}
