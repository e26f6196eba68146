package dev.ebb.api.scaler;

import dev.ebb.api.Exclusion;
import dev.ebb.api.NamespaceView;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.NamePatterns;
import dev.ebb.kube.meta.Owner;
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

    /** Of the rules that reach a workload's namespace, the first by name that selects it with these labels. */
    public static @Nullable ScalerRule first(List<ScalerRule> rules, Peer workload, Map<String, String> labels) {
        return rules.stream()
                .filter(rule ->
                        rule.takes(workload.getKind()) && rule.spec.selector().matches(labels))
                .min(Comparator.comparing(ScalerRule::name))
                .orElse(null);
    }

    /** Whether a workload with this metadata opts out of every rule. */
    public static boolean isRefusedBy(Tree metadata) {
        return metadata.is("annotations", Scaler.SKIP_DEFAULTS) || Exclusion.isMarked(metadata);
    }

    /** A pattern takes in no system namespace. */
    public boolean reaches(NamespaceView namespace, Installation installation) {
        return !namespace.excluded()
                && namespace.isSelectedBy(spec.namespaces(), spec.namespaceSelector())
                && (!NamePatterns.isSystem(namespace.name(), installation)
                        || spec.namespaces().contains(namespace.name()));
    }

    public Owner asOwner() {
        return new Owner(Kind.SCALER_RULE, name, uid);
    }

    public boolean takes(String kind) {
        return spec.kinds().isEmpty()
                || spec.kinds().stream().anyMatch(each -> each.name().equals(kind));
    }

    public String path() {
        return Kind.SCALER_RULE.path("", name);
    }
}
