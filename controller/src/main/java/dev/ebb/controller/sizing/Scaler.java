package dev.ebb.controller.sizing;

import dev.ebb.controller.kube.Paths;
import dev.ebb.controller.kube.Selector;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Peers;
import org.jspecify.annotations.Nullable;

/**
 * What a watch keeps of a WorkloadScaler.
 *
 * @param rule the WorkloadScalerRule that made it, or empty
 * @param givenMode the {@code updateMode} that this rule last gave it
 */
record Scaler(
        String namespace,
        String name,
        String uid,
        long generation,
        Peer target,
        @Nullable Selector podSelector,
        String mode,
        String rule,
        String givenMode,
        boolean skipsDefaults) {
    static final String KIND = "WorkloadScaler";
    static final String SKIP_DEFAULTS = "ebb.dev/skip-defaults";
    static final String GIVEN_MODE = "ebb.dev/given-mode";

    static Scaler read(Tree object) {
        Tree metadata = object.at("metadata");
        Tree target = object.at("spec", "targetRef");
        return new Scaler(
                metadata.text("namespace"),
                metadata.text("name"),
                metadata.text("uid"),
                (long) metadata.number("generation"),
                Peers.of(
                        group(target.text("apiVersion")),
                        target.text("kind"),
                        metadata.text("namespace"),
                        target.text("name")),
                target.at("podSelector").exists() ? Selector.read(target.at("podSelector")) : null,
                object.text("spec", "resources", "updatePolicy", "updateMode"),
                metadata.each("ownerReferences")
                        .filter(owner -> owner.text("kind").equals(ScalerRule.KIND))
                        .map(owner -> owner.text("name"))
                        .findFirst()
                        .orElse(""),
                metadata.text("annotations", GIVEN_MODE),
                metadata.is("annotations", SKIP_DEFAULTS));
    }

    static String group(String apiVersion) {
        return apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/')));
    }

    /** With an empty name, of the namespace's scalers. */
    static String path(String namespace, String name) {
        return Paths.of(Paths.API_VERSION, namespace, "workloadscalers", name);
    }

    String path() {
        return path(namespace, name);
    }

    /** Whether a rule may change and remove it. */
    boolean isManaged() {
        return !rule.isEmpty() && !skipsDefaults;
    }
}
