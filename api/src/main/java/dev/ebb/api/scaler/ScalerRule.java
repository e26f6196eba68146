package dev.ebb.api.scaler;

import dev.ebb.api.Exclusion;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.KubeJson;
import dev.ebb.kube.Tree;
import dev.ebb.kube.meta.NamePatterns;
import dev.ebb.v1.Peer;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A WorkloadScalerRule. */
public record ScalerRule(String name, String uid, long generation, ScalerRuleSpec spec) {
    public static ScalerRule read(Tree object) {
        Tree metadata = object.at("metadata");
        return new ScalerRule(
                metadata.text("name"),
                metadata.text("uid"),
                (long) metadata.number("generation"),
                KubeJson.read(object.at("spec"), ScalerRuleSpec.class));
    }

    /** The first by name that selects a workload with these labels. */
    public static @Nullable ScalerRule first(
            List<ScalerRule> rules, Peer workload, Map<String, String> labels, Installation installation) {
        return rules.stream()
                .filter(rule -> rule.reaches(workload.getNamespace(), installation)
                        && rule.takes(workload.getKind())
                        && rule.spec.selector().matches(labels))
                .min(Comparator.comparing(ScalerRule::name))
                .orElse(null);
    }

    /** Whether a workload with this metadata opts out of every rule. */
    public static boolean isRefusedBy(Tree metadata) {
        return metadata.is("annotations", Scaler.SKIP_DEFAULTS) || Exclusion.isMarked(metadata);
    }

    /** A pattern takes in no system namespace. */
    public boolean reaches(String namespace, Installation installation) {
        return NamePatterns.isSystem(namespace, installation)
                ? spec.namespaces().contains(namespace)
                : NamePatterns.match(spec.namespaces(), namespace);
    }

    public boolean takes(String kind) {
        return spec.kinds().isEmpty()
                || spec.kinds().stream().anyMatch(each -> each.name().equals(kind));
    }

    public String path() {
        return Kind.SCALER_RULE.path("", name);
    }
}
