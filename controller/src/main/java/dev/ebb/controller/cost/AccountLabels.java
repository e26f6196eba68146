package dev.ebb.controller.cost;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import dev.ebb.kube.meta.PodLabels;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The labels by which totals can be grouped: a pod's, over its namespace's. */
record AccountLabels(Map<String, Map<String, String>> byNamespace) {
    /** So that no one workload can fill a day. */
    private static final int MAX = 40;

    private static final Interner<Map<String, String>> SHARED = Interners.newWeakInterner();

    Map<String, String> of(String namespace, Map<String, String> own) {
        Map<String, String> all = new TreeMap<>();
        for (Map<String, String> labels : List.of(byNamespace.getOrDefault(namespace, Map.of()), own)) {
            new TreeMap<>(labels).forEach((key, value) -> {
                if ((all.size() < MAX || all.containsKey(key)) && !PodLabels.isOfOnePod(key)) {
                    all.put(key, value);
                }
            });
        }
        return SHARED.intern(Map.copyOf(all));
    }
}
