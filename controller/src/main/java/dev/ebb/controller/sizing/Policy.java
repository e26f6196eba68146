package dev.ebb.controller.sizing;

import dev.ebb.controller.resources.Range;
import dev.ebb.controller.resources.Resource;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.wire.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A scaler's spec, with a rule's defaults and then Ebb's own filled in. The CustomResourceDefinition describes each field.
 *
 * @param containers those that it names, and {@code *}
 */
record Policy(
        Mode mode,
        Duration interval,
        int minReplicas,
        Range replicas,
        List<Requirement> requirements,
        Map<String, Map<Resource, Guardrails>> containers) {
    private static final String ANY = "*";
    private static final String UPDATE_POLICY = "spec.resources.updatePolicy";
    private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(30);

    enum Mode {
        Preview,
        Auto,
        InPlaceOrRecreate,
        Disabled
    }

    /** A change is made only if one container's request, of one of these, goes this way. */
    record Requirement(Set<Resource> resources, boolean higher) {}

    /**
     * Throws an {@link IllegalArgumentException} that names the field at fault.
     *
     * @param defaults a WorkloadScalerRule's, or absent
     */
    static Policy read(Tree spec, Tree defaults) {
        Tree update = spec.at("resources", "updatePolicy");
        Tree bounds = spec.at("replicas").over(defaults.at("replicas"));
        Range replicas = new Range(
                (long) bounds.number("min"), Long.parseLong(bounds.at("max").or("" + Range.MOST)));
        int minReplicas = Integer.parseInt(
                update.at("minReplicas").over(defaults.at("minReplicas")).or("1"));
        if (replicas.isEmpty()) {
            throw new IllegalArgumentException("spec.replicas.min is above max");
        }
        if (minReplicas > replicas.max()) {
            throw new IllegalArgumentException(UPDATE_POLICY + ".minReplicas is above spec.replicas.max");
        }
        return new Policy(
                Mode.valueOf(update.at("updateMode").or(Mode.Disabled.name())),
                interval(spec.at("interval").over(defaults.at("interval")).or("1d")),
                minReplicas,
                replicas,
                requirements(update),
                containers(
                        spec.each("resources", "resourcePolicy", "containerPolicies")
                                .toList(),
                        defaults));
    }

    private static Duration interval(String text) {
        Duration interval = Durations.parse(text);
        if (interval.compareTo(SHORTEST_INTERVAL) < 0) {
            throw new IllegalArgumentException("spec.interval must be at least " + Durations.text(SHORTEST_INTERVAL));
        }
        return interval;
    }

    private static List<Requirement> requirements(Tree update) {
        List<Requirement> all = new ArrayList<>();
        for (Tree each : update.each("evictionRequirements").toList()) {
            Set<Resource> resources = Stream.of(Resource.values())
                    .filter(resource -> each.texts("resources").contains(resource.key))
                    .collect(Collectors.toSet());
            if (all.stream().anyMatch(other -> !Collections.disjoint(other.resources, resources))) {
                throw new IllegalArgumentException(
                        "%s.evictionRequirements[%d].resources has one that an earlier entry has"
                                .formatted(UPDATE_POLICY, all.size()));
            }
            all.add(new Requirement(resources, each.text("changeRequirement").equals("TargetHigherThanRequests")));
        }
        return List.copyOf(all);
    }

    private static Map<String, Map<Resource, Guardrails>> containers(List<Tree> policies, Tree defaults) {
        Map<String, Tree> named = new TreeMap<>();
        policies.forEach(each -> named.put(each.text("name"), each));
        Tree wildcard = named.getOrDefault(ANY, new Tree(null)).over(defaults.at("containerPolicy"));
        named.put(ANY, wildcard);
        Map<String, Map<Resource, Guardrails>> containers = new HashMap<>();
        named.forEach((name, policy) -> {
            Map<Resource, Guardrails> rails = new EnumMap<>(Resource.class);
            for (Resource resource : Resource.values()) {
                String field = "spec.resources.resourcePolicy.containerPolicies[name=" + name + "]." + resource.key;
                rails.put(resource, Guardrails.read(policy.over(wildcard).at(resource.key), resource, field));
            }
            containers.put(name, rails);
        });
        return containers;
    }

    Guardrails rails(String container, Resource resource) {
        Map<Resource, Guardrails> rails = containers.get(containers.containsKey(container) ? container : ANY);
        return Objects.requireNonNull(Objects.requireNonNull(rails).get(resource));
    }
}
