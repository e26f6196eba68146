package dev.ebb.controller.cost;

import dev.ebb.api.rule.Rule;
import dev.ebb.common.ResourceRequests;
import dev.ebb.controller.nodes.ExhaustedBudget;
import dev.ebb.controller.nodes.VolumeView;
import dev.ebb.inventory.NamespaceLabels;
import dev.ebb.inventory.Pod;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What costs and packing need of a cluster beyond its inventory. Any thread may ask. */
public interface ClusterFacts extends NamespaceLabels {
    /** For a controller with no cluster. */
    ClusterFacts NONE = new ClusterFacts() {};

    /** Whether the first listings are in. */
    default boolean isSynced() {
        return true;
    }

    /** The listener is given each rule before and after each change, and first those that there are. It must not block. */
    default void followRules(BiConsumer<@Nullable Rule, @Nullable Rule> listener) {}

    @Override
    default Map<String, Map<String, String>> namespaceLabels() {
        return Map.of();
    }

    default List<VolumeView> volumes() {
        return List.of();
    }

    /** It may call the API server. */
    default List<ExhaustedBudget> exhaustedBudgets() throws IOException {
        return List.of();
    }

    /** What right-sizing has taken off each pod's requests. */
    default Function<Pod, ResourceRequests> freedBySizing() {
        return _ -> ResourceRequests.NONE;
    }

    /** What each pod would request if it were right-sized. */
    default Function<Pod, ResourceRequests> recommendedRequests() {
        return Pod::requests;
    }
}
