package dev.ebb.api;

import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.LabelSelector;
import dev.ebb.kube.meta.NamePatterns;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A namespace, as what is cluster-wide selects it. {@code excluded} is its owner's way to opt out. */
public record NamespaceView(String name, Map<String, String> labels, boolean excluded, boolean terminating) {
    public static NamespaceView read(Tree object) {
        Tree metadata = object.at("metadata");
        return new NamespaceView(
                metadata.text("name"),
                metadata.labels("labels"),
                Exclusion.isMarked(metadata),
                metadata.at("deletionTimestamp").exists());
    }

    /** Whether it has one of these names, if any are given, and matches the selector, if there is one. */
    public boolean isSelectedBy(List<String> patterns, @Nullable LabelSelector selector) {
        return (patterns.isEmpty() || NamePatterns.match(patterns, name))
                && (selector == null || selector.matches(labels));
    }
}
