package dev.ebb.operator.sizing.run;

import dev.ebb.api.ObjectNames;
import dev.ebb.api.scaler.Scaler;
import dev.ebb.api.scaler.ScalerRule;
import dev.ebb.api.scaler.ScalerRuleSpec;
import dev.ebb.api.scaler.ScalerRuleStatus;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.Conditions;
import dev.ebb.operator.sizing.decide.ScalerPolicy;
import dev.ebb.v1.Peer;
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
import java.util.stream.Stream;

/** Makes and removes the scalers that WorkloadScalerRules call for. It leaves alone a workload that has one of its own. */
final class ScalerProvisioner {
    private static final Duration AGAIN_AFTER = Duration.ofMinutes(10);

    /** So that a namespace whose workloads keep changing is not read all the time. */
    private static final Duration REST = Duration.ofSeconds(5);

    private static final List<Kind> KINDS = Stream.of(ScalerRuleSpec.SizedKind.values())
            .map(ScalerRuleSpec.SizedKind::kind)
            .toList();

    private record Wanted(ScalerRule rule, Kind kind) {}

    private record Pass(Instant at, List<ScalerRule> rules, int scalers) {}

    private final ApiClient api;

    private final Set<String> changed = ConcurrentHashMap.newKeySet();
    private final Map<String, Pass> passes = new HashMap<>();
    private final Map<ScalerRule, Long> reported = new HashMap<>();

    ScalerProvisioner(ApiClient api) {
        this.api = api;
    }

    /** Any thread may call it. */
    void changed(String resource, String namespace) {
        if (KINDS.stream().anyMatch(kind -> kind.plural.equals(resource))) {
            changed.add(namespace);
        }
    }

    /** Forgets all other namespaces. */
    void retain(Set<String> namespaces) {
        passes.keySet().retainAll(namespaces);
        changed.retainAll(namespaces);
    }

    /** {@code rules} are those that reach the namespace. */
    void provision(String namespace, List<ScalerRule> rules, List<Scaler> scalers, Instant now) throws IOException {
        if (passes.get(namespace) instanceof Pass last
                && (last.at.plus(REST).isAfter(now)
                        || (last.rules.equals(rules)
                                && last.scalers == scalers.size()
                                && !changed.contains(namespace)
                                && last.at.plus(AGAIN_AFTER).isAfter(now)))) {
            return;
        }
        changed.remove(namespace);
        // Should this fail, the count brings it back after a rest.
        passes.put(namespace, new Pass(now, rules, -1));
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
        passes.put(namespace, new Pass(now, rules, scalers.size()));
    }

    private Map<Peer, Wanted> wanted(String namespace, List<ScalerRule> rules) throws IOException {
        Map<Peer, Wanted> wanted = new HashMap<>();
        for (Kind kind : KINDS) {
            if (rules.stream().anyMatch(rule -> rule.takes(kind.title))) {
                for (Tree object : api.listMetadata(kind.path(namespace, ""))) {
                    Tree metadata = object.at("metadata");
                    Peer peer = kind.peer(namespace, metadata.text("name"));
                    if (!Installation.isWaker(peer)
                            && !metadata.at("deletionTimestamp").exists()
                            && metadata.each("ownerReferences").noneMatch(owner -> owner.is("controller"))
                            && !ScalerRule.isRefusedBy(metadata)
                            && ScalerRule.first(rules, peer, metadata.labels("labels")) instanceof ScalerRule rule) {
                        wanted.put(peer, new Wanted(rule, kind));
                    }
                }
            }
        }
        return wanted;
    }

    /** A mode that someone has chosen for this scaler stays. */
    private void follow(Scaler scaler, ScalerRule rule) throws IOException {
        if (scaler.mode().name().equals(scaler.givenMode())
                && scaler.mode() != rule.spec().updateMode()) {
            api.patch(
                    scaler.path() + ApiPaths.AS_EBB,
                    Map.of(
                            "metadata",
                                    Map.of(
                                            "annotations",
                                            Map.of(
                                                    Scaler.GIVEN_MODE,
                                                    rule.spec().updateMode())),
                            "spec", Map.of("resources", resources(rule))));
        }
    }

    private static Map<String, Object> resources(ScalerRule rule) {
        return Map.of("updatePolicy", Map.of("updateMode", rule.spec().updateMode()));
    }

    private void create(Peer workload, Wanted wanted) throws IOException {
        ScalerRule rule = wanted.rule;
        String name = wanted.kind.title.toLowerCase(Locale.ROOT) + "-" + workload.getName();
        Map<String, Object> spec = Map.of(
                "targetRef",
                Map.of("apiVersion", wanted.kind.apiVersion(), "kind", workload.getKind(), "name", workload.getName()),
                "resources",
                resources(rule));
        rule.asOwner()
                .create(
                        api,
                        Kind.SCALER,
                        workload.getNamespace(),
                        name.length() > ObjectNames.MAX_NAME ? workload.getName() : name,
                        Map.of(Scaler.GIVEN_MODE, rule.spec().updateMode()),
                        spec);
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
                Conditions conditions = new Conditions(
                        KubeJson.read(api.get(rule.path()).at("status"), ScalerRuleStatus.class)
                                .conditions(),
                        now);
                conditions.check("Ready", ScalerPolicy.refusal(rule.spec().defaults()));
                Map<String, Object> status =
                        KubeJson.plain(new ScalerRuleStatus(count, rule.generation(), conditions.all()));
                api.patch(rule.path() + "/status" + ApiPaths.AS_EBB, Map.of("status", status));
                reported.put(rule, count);
            }
        }
    }
}
