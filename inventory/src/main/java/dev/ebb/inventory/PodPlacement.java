package dev.ebb.inventory;

import dev.ebb.kube.json.Tree;
import dev.ebb.kube.resources.PodRequests;
import java.util.List;
import java.util.Map;

/**
 * What decides where a pod may run, and whether it may be moved. The pods of a workload share one.
 *
 * @param constraints the pod's {@code nodeSelector}, {@code affinity}, {@code tolerations} and {@code topologySpreadConstraints}
 * @param otherRequests of all but CPU and memory, such as GPUs
 * @param claims the PersistentVolumeClaims that it mounts
 * @param staysBecause why an autoscaler would not evict it; empty if it would
 */
public record PodPlacement(
        Tree constraints,
        Map<String, Double> otherRequests,
        List<String> claims,
        boolean isStatic,
        String staysBecause) {
    public static final PodPlacement ANYWHERE = new PodPlacement(Tree.ABSENT, Map.of(), List.of(), false, "");

    public double gpus() {
        return PodRequests.gpus(otherRequests);
    }
}
