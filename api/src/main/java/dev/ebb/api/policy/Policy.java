package dev.ebb.api.policy;

import dev.ebb.api.NamespaceView;
import dev.ebb.api.rule.RuleSettings;
import dev.ebb.api.rule.RuleSpec;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.Owner;
import java.util.Comparator;

/** An AutoStoppingPolicy. {@code malformed} says why its template would make no working rule, or is empty. */
public record Policy(
        String name,
        String uid,
        String version,
        long generation,
        boolean deleting,
        String malformed,
        PolicySpec spec,
        PolicyStatus status) {
    /** Of two that select one namespace, the first has it. One that only watches takes nothing from one that acts. */
    public static final Comparator<Policy> PRECEDENCE = Comparator.comparing(
                    (Policy each) -> each.spec.template().mode() != RuleSpec.Mode.Enforce)
            .thenComparing(Policy::name);

    public static Policy read(Tree object) {
        Tree metadata = object.at("metadata");
        PolicySpec spec = KubeJson.read(object.at("spec"), PolicySpec.class);
        return new Policy(
                metadata.text("name"),
                metadata.text("uid"),
                metadata.text("resourceVersion"),
                (long) metadata.number("generation"),
                metadata.at("deletionTimestamp").exists(),
                fault(spec.template()),
                spec,
                KubeJson.read(object.at("status"), PolicyStatus.class));
    }

    private static String fault(RuleSpec template) {
        try {
            var _ = RuleSettings.of(template);
            return "";
        } catch (IllegalArgumentException e) {
            return "in its template, " + e.getMessage();
        }
    }

    public boolean selects(NamespaceView namespace) {
        return namespace.isSelectedBy(spec.namespaces(), spec.namespaceSelector());
    }

    public Owner asOwner() {
        return new Owner(Kind.POLICY, name, uid);
    }
}
