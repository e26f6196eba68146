package dev.ebb.controller;

import dev.ebb.controller.apps.ActivityHistory;
import dev.ebb.controller.idle.ObservedUseReader;
import dev.ebb.controller.usage.UsageProfiles;
import dev.ebb.controller.use.ContainerActivity;
import dev.ebb.inventory.Container;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.ContainerSample;
import java.time.Instant;
import java.util.List;

/** Hands containers' samples to all that goes by them: right-sizing, the signs of use, and the history. Call it under the controller's lock. */
record SampleRecorder(
        Inventory inventory,
        ObservedUseReader usages,
        UsageProfiles profiles,
        ContainerActivity activity,
        ActivityHistory history) {

    /** A node speaks only for its own pods. */
    void add(String node, List<ContainerSample> samples, Instant now) {
        for (ContainerSample sample : samples) {
            if (inventory.pod(sample.getPod()) instanceof Pod pod && pod.node().equals(node)) {
                for (Container container : pod.containers()) {
                    if (container.name().equals(sample.getContainer())) {
                        add(pod, container, sample, now);
                    }
                }
            }
        }
    }

    private void add(Pod pod, Container container, ContainerSample sample, Instant now) {
        Instant lastTraffic = usages.lastBusy(pod.workload());
        profiles.add(pod, container, sample, lastTraffic, now);
        if (activity.add(pod, container, sample, profiles.baseline(pod.workload(), container), lastTraffic, now)) {
            history.use(pod.workload(), now.minusMillis(sample.getSpanMillis()), now);
        }
    }
}
