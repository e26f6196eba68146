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

/** A pod of a target that is not being deleted. */
record LivePod(Tree object) {
    /** A container that ends sooner than this after its start, and is not yet older, is taken to crash at each start. */
    static final Duration SHORT_RUN = Duration.ofMinutes(1);

    String phase() {
        return object.text("status", "phase");
    }

    boolean hasEnded() {
        return Set.of("Succeeded", "Failed").contains(phase());
    }

    Instant createdAt() {
        return time(object, "metadata", "creationTimestamp");
    }

    /** When it last became ready, or stopped being so. */
    Instant readinessSince() {
        return object.each("status", "conditions")
                .filter(each -> each.text("type").equals("Ready"))
                .map(each -> time(each, "lastTransitionTime"))
                .findFirst()
                .orElseGet(this::createdAt);
    }

    boolean isControlled() {
        return object.each("metadata", "ownerReferences").anyMatch(owner -> owner.is("controller"));
    }

    /** Of its containers and sidecars. */
    Stream<Tree> statuses() {
        Set<String> names = spec().sizes().keySet();
        return Stream.concat(object.each("status", "containerStatuses"), object.each("status", "initContainerStatuses"))
                .filter(each -> names.contains(each.text("name")));
    }

    /** How the container with this status last ended; absent if it never has. */
    static Tree lastEnd(Tree status) {
        return status.at(status.at("state", "terminated").exists() ? "state" : "lastState", "terminated");
    }

    /** The epoch if it is absent. */
    static Instant time(Tree tree, String... path) {
        return Objects.requireNonNullElse(tree.time(path), Instant.EPOCH);
    }

    boolean isCrashing(Instant now) {
        return statuses().anyMatch(status -> {
            Tree end = lastEnd(status);
            boolean brief = time(end, "startedAt").plus(SHORT_RUN).isAfter(time(end, "finishedAt"));
            return end.number("exitCode") != 0
                    && !(status.time("state", "running", "startedAt") instanceof Instant started
                            && (!brief || started.plus(SHORT_RUN).isBefore(now)));
        });
    }

    boolean has(Map<String, Sizes> sizes) {
        return spec().unlike(sizes).isEmpty();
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
