package dev.ebb.api.scaler;

import dev.ebb.common.Peers;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.LabelSelector;
import dev.ebb.v1.Peer;
import org.jspecify.annotations.Nullable;

/**
 * A WorkloadScaler, without its status.
 *
 * @param rule the WorkloadScalerRule that made it, or empty
 * @param givenMode the {@code updateMode} that this rule last gave it
 */
public record Scaler(
        String namespace,
        String name,
        String uid,
        long generation,
        ScalerSpec spec,
        String rule,
        String givenMode,
        boolean skipsDefaults) {
    public static final String GIVEN_MODE = "ebb.dev/given-mode";
    static final String SKIP_DEFAULTS = "ebb.dev/skip-defaults";

    public static Scaler read(Tree object) {
        Tree metadata = object.at("metadata");
        return new Scaler(
                metadata.text("namespace"),
                metadata.text("name"),
                metadata.text("uid"),
                (long) metadata.number("generation"),
                KubeJson.read(object.at("spec"), ScalerSpec.class),
                metadata.each("ownerReferences")
                        .filter(owner -> owner.text("kind").equals(Kind.SCALER_RULE.title))
                        .map(owner -> owner.text("name"))
                        .findFirst()
                        .orElse(""),
                metadata.text("annotations", GIVEN_MODE),
                metadata.is("annotations", SKIP_DEFAULTS));
    }

    public Peer target() {
        ScalerSpec.TargetRef target = spec.targetRef();
        return Peers.of(Kind.groupOf(target.apiVersion()), target.kind(), namespace, target.name());
    }

    public @Nullable LabelSelector podSelector() {
        return spec.targetRef().podSelector();
    }

    public ScalerSpec.UpdateMode mode() {
        return spec.resources().updatePolicy().updateMode();
    }

    public String path() {
        return Kind.SCALER.path(namespace, name);
    }

    /** Whether a rule may change and remove it. */
    public boolean isManaged() {
        return !rule.isEmpty() && !skipsDefaults;
    }
}
