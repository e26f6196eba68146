package dev.ebb.controller.sizing;

import dev.ebb.controller.resources.Sizes;
import dev.ebb.inventory.kube.Tree;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pod of a target that has not ended, and is not ending. */
record LivePod(Tree object) {
    static boolean isLive(Tree pod) {
        return !pod.at("metadata", "deletionTimestamp").exists()
                && !Set.of("Succeeded", "Failed").contains(pod.text("status", "phase"));
    }

    String name() {
        return object.text("metadata", "name");
    }

    Map<String, String> labels() {
        return object.labels("metadata", "labels");
    }

    PodSpec spec() {
        return new PodSpec(object.at("spec"));
    }

    String node() {
        return object.text("spec", "nodeName");
    }

    boolean isScheduled() {
        return !node().isEmpty();
    }

    boolean isReady() {
        return condition("Ready").exists();
    }

    boolean isResizing() {
        return condition("PodResizePending").exists()
                || condition("PodResizeInProgress").exists();
    }

    /** Why its node won't resize it, or has not for this long; or null. */
    @Nullable
    String stuck(Instant now, Duration patience) {
        return Stream.of(condition("PodResizePending"), condition("PodResizeInProgress"))
                .filter(each -> each.text("reason").equals("Infeasible")
                        || (each.time("lastTransitionTime") instanceof Instant since
                                && since.plus(patience).isBefore(now)))
                .map(each -> "the node does not resize " + name() + ": "
                        + each.at("message").or(each.text("type")))
                .findFirst()
                .orElse(null);
    }

    private Tree condition(String type) {
        return object.each("status", "conditions")
                .filter(each -> each.text("type").equals(type) && each.is("status"))
                .findFirst()
                .orElse(new Tree(null));
    }

    /** A strategic merge patch for its {@code resize} subresource. */
    Map<String, Object> patch(Map<String, Sizes> wanted) {
        Map<String, List<Map<String, Object>>> lists = new HashMap<>();
        for (PodSpec.Slot slot : spec().unlike(wanted)) {
            lists.computeIfAbsent(slot.list(), _ -> new ArrayList<>())
                    .add(Map.of(
                            "name", slot.name(),
                            "resources",
                                    Objects.requireNonNull(wanted.get(slot.name()))
                                            .json()));
        }
        return Map.of("spec", lists);
    }
}
