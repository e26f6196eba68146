package dev.ebb.api;

import dev.ebb.kube.json.Tree;
import java.util.List;

/** The marks that keep a workload out of every rule, or a namespace out of all that is cluster-wide. */
public final class Exclusion {
    private static final List<String> KEYS = List.of("ebb.dev/exclude", "sleepmode.loft.sh/exclude");

    private Exclusion() {}

    /** As an annotation or as a label. */
    public static boolean isMarked(Tree metadata) {
        return KEYS.stream().anyMatch(key -> metadata.is("annotations", key) || metadata.is("labels", key));
    }
}
