package dev.ebb.controller.cost;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.ebb.api.rule.PodFootprint;
import dev.ebb.common.ResourceRequests;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Peer;
import java.util.Comparator;
import java.util.List;

/** Works out where a workload runs, and with how many GPUs. */
public final class Footprints {
    private Footprints() {}

    /** {@code requests} are of its pods together. */
    public static PodFootprint of(ResourceRequests requests, Peer workload, Inventory inventory) {
        List<Pod> pods = inventory.runningPods(workload);
        Multiset<String> pools = TreeMultiset.create();
        pods.forEach(pod -> pools.add(inventory.poolOf(pod.node())));
        return PodFootprint.of(
                requests,
                pods.stream().mapToDouble(pod -> pod.placement().gpus()).sum(),
                pools.elementSet().stream()
                        .max(Comparator.comparingInt(pools::count))
                        .orElse(""));
    }
}
