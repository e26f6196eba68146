package dev.ebb.inventory;

import dev.ebb.common.ResourceRequests;
import dev.ebb.kube.resources.PodRequests;
import java.util.List;
import java.util.Map;

/**
 * What a node offers to pods, and what it costs.
 *
 * @param capacity all that is paid for, of which the system keeps a part
 * @param otherAllocatable of all but CPU and memory, such as {@code pods} and GPUs
 * @param prices its labels and annotations such as {@code ebb.dev/cpu-price}, by what they price
 * @param staysBecause why it is not to be removed; empty if it may be
 */
public record NodeSpec(
        Map<String, String> labels,
        List<Taint> taints,
        ResourceRequests capacity,
        Map<String, Double> otherAllocatable,
        boolean schedulable,
        Map<String, String> prices,
        String staysBecause) {
    public static final NodeSpec UNKNOWN =
            new NodeSpec(Map.of(), List.of(), ResourceRequests.NONE, Map.of(), true, Map.of(), "");

    /** One that keeps pods away. */
    public record Taint(String key, String value, String effect) {}

    public double gpus() {
        return PodRequests.gpus(otherAllocatable);
    }
}
