package dev.ebb.operator.sizing.decide;

import dev.ebb.api.scaler.ContainerPolicy;
import dev.ebb.api.scaler.ScalerRuleSpec;
import dev.ebb.api.scaler.ScalerSpec;
import dev.ebb.common.Durations;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.Reason;
import dev.ebb.kube.resources.Bounds;
import dev.ebb.kube.resources.Resource;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A scaler's spec, with a rule's defaults and then Ebb's own filled in.
 *
 * @param containers those that it names, and {@code *}
 */
public record ScalerPolicy(
        ScalerSpec.UpdateMode mode,
        Duration interval,
        int minReplicas,
        Bounds replicas,
        List<ScalerSpec.EvictionRequirement> requirements,
        Map<String, Map<Resource, Guardrails>> containers) {
    private static final String ANY = "*";
    private static final String UPDATE_POLICY = "spec.resources.updatePolicy";
    private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(30);

    /**
     * Throws an {@link IllegalArgumentException} that names the field at fault.
     *
     * @param defaults a WorkloadScalerRule's
     */
    public static ScalerPolicy of(ScalerSpec spec, ScalerRuleSpec.Defaults defaults) {
        ScalerSpec.UpdatePolicy update = spec.resources().updatePolicy();
        ScalerSpec.Replicas bounds = KubeJson.over(spec.replicas(), defaults.replicas(), ScalerSpec.Replicas.class);
        Bounds replicas = new Bounds(
                Objects.requireNonNullElse(bounds.min(), 0), bounds.max() instanceof Integer max ? max : Bounds.MOST);
        int minReplicas =
                Objects.requireNonNullElse(update.minReplicas(), Objects.requireNonNullElse(defaults.minReplicas(), 1));
        if (replicas.isEmpty()) {
            throw new IllegalArgumentException("spec.replicas.min is above max");
        }
        if (minReplicas > replicas.max()) {
            throw new IllegalArgumentException(UPDATE_POLICY + ".minReplicas is above spec.replicas.max");
        }
        return new ScalerPolicy(
                update.updateMode(),
                interval(spec.interval().isEmpty() ? defaults.interval() : spec.interval()),
                minReplicas,
                replicas,
                requirements(update),
                containers(spec.resources().resourcePolicy().containerPolicies(), defaults.containerPolicy()));
    }

    /** Why a WorkloadScalerRule's defaults are at odds with each other, or null. */
    public static @Nullable Reason refusal(ScalerRuleSpec.Defaults defaults) {
        try {
            var _ = of(KubeJson.read(Tree.ABSENT, ScalerSpec.class), defaults);
            return null;
        } catch (IllegalArgumentException e) {
            String message = String.valueOf(e.getMessage())
                    .replace("resources.resourcePolicy.containerPolicies[name=*]", "containerPolicy");
            return new Reason(
                    "Invalid", message.replaceFirst("^spec\\.(resources\\.updatePolicy\\.)?", "spec.defaults."));
        }
    }

    private static Duration interval(String text) {
        Duration interval = text.isEmpty() ? Duration.ofDays(1) : Durations.parse(text);
        if (interval.compareTo(SHORTEST_INTERVAL) < 0) {
            throw new IllegalArgumentException("spec.interval must be at least " + Durations.text(SHORTEST_INTERVAL));
        }
        return interval;
    }

    private static List<ScalerSpec.EvictionRequirement> requirements(ScalerSpec.UpdatePolicy update) {
        List<ScalerSpec.EvictionRequirement> all = update.evictionRequirements();
        Set<Resource> seen = EnumSet.noneOf(Resource.class);
        for (int index = 0; index < all.size(); index++) {
            if (!Collections.disjoint(seen, all.get(index).resources())) {
                throw new IllegalArgumentException(
                        "%s.evictionRequirements[%d].resources has one that an earlier entry has"
                                .formatted(UPDATE_POLICY, index));
            }
            seen.addAll(all.get(index).resources());
        }
        return all;
    }

    private static Map<String, Map<Resource, Guardrails>> containers(
            List<ScalerSpec.NamedPolicy> policies, ContainerPolicy defaults) {
        Map<String, ContainerPolicy> named = new TreeMap<>();
        policies.forEach(each -> named.put(each.name(), each.policy()));
        ContainerPolicy wildcard = KubeJson.over(named.getOrDefault(ANY, defaults), defaults, ContainerPolicy.class);
        named.put(ANY, wildcard);
        Map<String, Map<Resource, Guardrails>> containers = new HashMap<>();
        named.forEach((name, policy) -> {
            Map<Resource, Guardrails> rails = new EnumMap<>(Resource.class);
            for (Resource resource : Resource.values()) {
                String field = "spec.resources.resourcePolicy.containerPolicies[name=" + name + "]." + resource.key;
                rails.put(
                        resource,
                        Guardrails.of(
                                KubeJson.over(policy, wildcard, ContainerPolicy.class)
                                        .of(resource),
                                resource,
                                field));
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
