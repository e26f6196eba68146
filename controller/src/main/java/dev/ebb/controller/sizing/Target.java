package dev.ebb.controller.sizing;

import com.google.common.collect.Maps;
import dev.ebb.controller.kube.Fields;
import dev.ebb.controller.kube.Reason;
import dev.ebb.controller.resources.Resource;
import dev.ebb.controller.resources.Sizes;
import dev.ebb.controller.rules.StopNote;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.v1.Peer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * The workload that a scaler sizes.
 *
 * @param path empty if it can't be read
 * @param object absent if it can't be read, which leaves only its pods to go by
 * @param writer the field manager that last changed its template; empty if that was not asked
 */
record Target(Peer peer, String path, Tree object, String writer) {
    private @Nullable BuiltIn kind() {
        return BuiltIn.of(peer);
    }

    boolean is(BuiltIn kind) {
        return kind() == kind;
    }

    boolean isBatch() {
        return is(BuiltIn.Job) || is(BuiltIn.CronJob);
    }

    /** How many it asks for, or will again when Ebb wakes it. */
    int wantedReplicas() {
        return Math.max(
                (int) object.number("spec", "replicas"),
                StopNote.read(object.at("metadata")).replicas());
    }

    int missingReplicas() {
        return Math.max(0, wantedReplicas() - (int) object.number("status", "replicas"));
    }

    Trial.Revision revision() {
        Tree pod = object.at(Arrays.copyOf(templatePath(), templatePath().length - 1));
        String text = JsonMapper.shared()
                .writer(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
                .writeValueAsString(pod.value());
        return new Trial.Revision(Applied.digest(text), (long) object.number("metadata", "generation"));
    }

    /** Whether its controller has seen its latest spec. */
    boolean isObserved() {
        return object.number("status", "observedGeneration") >= object.number("metadata", "generation");
    }

    private String[] templatePath() {
        return (is(BuiltIn.CronJob) ? "spec/jobTemplate/spec/template/spec" : "spec/template/spec").split("/", -1);
    }

    /** It has no containers if a custom kind keeps none where the built-in kinds do. */
    PodSpec template() {
        return new PodSpec(object.at(templatePath()));
    }

    Map<String, String> podLabels() {
        return object.labels("spec", "template", "metadata", "labels");
    }

    /** What controls it, or empty. */
    String owner() {
        return object.each("metadata", "ownerReferences")
                .filter(owner -> owner.is("controller"))
                .map(owner -> owner.text("kind") + " " + owner.text("name"))
                .findFirst()
                .orElse("");
    }

    String title() {
        return peer.getKind() + " " + peer.getName();
    }

    /** Why its template can't be changed, now or ever; or null. */
    @Nullable
    Reason unchangeable() {
        if (is(BuiltIn.Job) || template().slots().isEmpty()) {
            return Reason.of(
                    "NoTemplate",
                    "%s has no template that can be changed, so it can only be resized in place",
                    title());
        }
        if (object.is("spec", "paused")) {
            return Reason.of("Paused", "%s is paused", title());
        }
        return null;
    }

    /** One that waits for its pods to be deleted never is. */
    boolean isRollingOut() {
        Tree status = object.at("status");
        if (kind() == null
                || is(BuiltIn.CronJob)
                || object.text("spec", "updateStrategy", "type").equals("OnDelete")) {
            return false;
        }
        boolean partitioned = object.number("spec", "updateStrategy", "rollingUpdate", "partition") > 0;
        return !isObserved()
                || (!partitioned && status.number("updatedReplicas") < status.number("replicas"))
                || status.number("updatedNumberScheduled") < status.number("desiredNumberScheduled");
    }

    /** How many of this many pods its rollout takes away at once. */
    int unavailable(int pods) {
        Tree strategy = object.at("spec", is(BuiltIn.Deployment) ? "strategy" : "updateStrategy");
        if (strategy.text("type").equals("Recreate")) {
            return pods;
        }
        String most = strategy.at("rollingUpdate", "maxUnavailable").or(is(BuiltIn.Deployment) ? "25%" : "1");
        if (!most.matches("\\d{1,9}%?")) {
            return 1;
        }
        double count =
                most.endsWith("%") ? pods * Integer.parseInt(most.replace("%", "")) / 100.0 : Integer.parseInt(most);
        return (int) Math.min(pods, is(BuiltIn.Deployment) ? count : Math.ceil(count));
    }

    /** A JSON patch that gives its template these sizes, and fails if it has changed since it was read. */
    List<Map<String, Object>> patch(Map<String, Sizes> wanted) {
        List<Map<String, Object>> patch = new ArrayList<>();
        patch.add(Map.of(
                "op",
                "replace",
                "path",
                "/metadata/resourceVersion",
                "value",
                object.text("metadata", "resourceVersion")));
        for (PodSpec.Slot slot : template().unlike(wanted)) {
            Tree sizes =
                    new Tree(Objects.requireNonNull(wanted.get(slot.name())).json());
            patch.add(Fields.of(
                    "op",
                    "add",
                    "path",
                    "/" + String.join("/", templatePath()) + "/" + slot.list() + "/" + slot.index() + "/resources",
                    "value",
                    sizes.over(unsized(slot.container().at("resources"))).value()));
        }
        return patch;
    }

    /** Without CPU and memory, so that an undo can take away a limit. */
    private static Tree unsized(Tree resources) {
        Set<String> sized = Set.of(Resource.CPU.key, Resource.MEMORY.key);
        Map<String, @Nullable Object> rest = new HashMap<>();
        resources
                .children()
                .forEach((name, part) -> rest.put(
                        name,
                        part.value() instanceof Map<?, ?> amounts
                                ? Maps.filterKeys(amounts, key -> !sized.contains(String.valueOf(key)))
                                : part.value()));
        rest.values().removeIf(part -> part instanceof Map<?, ?> amounts && amounts.isEmpty());
        return new Tree(rest);
    }
}
