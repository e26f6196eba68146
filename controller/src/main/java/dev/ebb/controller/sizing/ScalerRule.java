package dev.ebb.controller.sizing;

import dev.ebb.controller.kube.Exclusion;
import dev.ebb.controller.kube.Names;
import dev.ebb.controller.kube.Paths;
import dev.ebb.controller.kube.Reason;
import dev.ebb.controller.kube.Selector;
import dev.ebb.inventory.kube.Installation;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.v1.Peer;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A WorkloadScalerRule. The CustomResourceDefinition describes each field. */
record ScalerRule(
        String name,
        String uid,
        long generation,
        List<String> namespaces,
        List<String> kinds,
        Selector selector,
        String mode,
        Tree defaults) {
    static final String KIND = "WorkloadScalerRule";

    /** A Job can't be changed, and is soon gone. */
    static final List<BuiltIn> KINDS =
            List.of(BuiltIn.Deployment, BuiltIn.StatefulSet, BuiltIn.DaemonSet, BuiltIn.CronJob);

    static ScalerRule read(Tree object) {
        Tree spec = object.at("spec");
        return new ScalerRule(
                object.text("metadata", "name"),
                object.text("metadata", "uid"),
                (long) object.number("metadata", "generation"),
                spec.texts("namespaces"),
                spec.texts("kinds"),
                Selector.read(spec.at("selector")),
                spec.text("updateMode"),
                spec.at("defaults"));
    }

    /** The first by name that selects a workload, unless that opts out. */
    static @Nullable ScalerRule first(List<ScalerRule> rules, Peer workload, Tree metadata, Installation installation) {
        return metadata.is("annotations", Scaler.SKIP_DEFAULTS) || Exclusion.isMarked(metadata)
                ? null
                : rules.stream()
                        .filter(rule -> rule.reaches(workload.getNamespace(), installation)
                                && rule.takes(workload.getKind())
                                && rule.selector.matches(metadata.labels("labels")))
                        .min(Comparator.comparing(ScalerRule::name))
                        .orElse(null);
    }

    /** A pattern takes in no system namespace. */
    boolean reaches(String namespace, Installation installation) {
        return Names.isSystem(namespace, installation)
                ? namespaces.contains(namespace)
                : Names.match(namespaces, namespace);
    }

    boolean takes(String kind) {
        return kinds.isEmpty() || kinds.contains(kind);
    }

    /** Why its defaults are at odds with each other, or null. */
    @Nullable
    Reason refusal() {
        try {
            var _ = Policy.read(new Tree(null), defaults);
            return null;
        } catch (IllegalArgumentException e) {
            String field = "^spec\\.(resources\\.updatePolicy\\.)?";
            String message = String.valueOf(e.getMessage())
                    .replace("resources.resourcePolicy.containerPolicies[name=*]", "containerPolicy");
            return new Reason("Invalid", message.replaceFirst(field, "spec.defaults."));
        }
    }

    String path() {
        return Paths.of(Paths.API_VERSION, "", "workloadscalerrules", name);
    }
}
