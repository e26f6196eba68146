package dev.ebb.inventory;

import java.util.HashMap;
import java.util.Map;

/** The labels of the cluster's namespaces. Any thread may ask. */
public interface NamespaceLabels {
    /** By the name of each namespace. */
    Map<String, Map<String, String>> namespaceLabels();

    /** Those of an object, over those of its namespace. */
    default Map<String, String> labels(String namespace, Map<String, String> own) {
        Map<String, String> all = new HashMap<>(namespaceLabels().getOrDefault(namespace, Map.of()));
        all.putAll(own);
        return all;
    }
}
