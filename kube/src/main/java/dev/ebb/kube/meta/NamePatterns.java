package dev.ebb.kube.meta;

import dev.ebb.kube.Installation;
import java.util.List;

/** Matches names against what users list. */
public final class NamePatterns {
    private static final List<String> SYSTEM = List.of(
            "kube-*", "openshift", "openshift-*", "gke-*", "gmp-*", "cattle-*", "tigera-operator", "cert-manager");

    private NamePatterns() {}

    /** A pattern is a name, or the start of one followed by {@code *}. */
    public static boolean match(List<String> patterns, String name) {
        return patterns.stream()
                .anyMatch(each ->
                        each.endsWith("*") ? name.startsWith(each.substring(0, each.length() - 1)) : name.equals(each));
    }

    /** Whether a namespace is the cluster's own, or a part of it such as Ebb. The chart's delete.yaml has the same. */
    public static boolean isSystem(String namespace, Installation installation) {
        return match(SYSTEM, namespace) || namespace.endsWith("-system") || namespace.equals(installation.namespace());
    }
}
