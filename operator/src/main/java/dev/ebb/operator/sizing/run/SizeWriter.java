package dev.ebb.operator.sizing.run;

import com.google.common.collect.Maps;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Fields;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.resources.ContainerResources;
import dev.ebb.kube.resources.Resource;
import dev.ebb.operator.sizing.decide.ScalerStateMachine;
import dev.ebb.operator.snapshot.PodSpec;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.WorkloadView;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The changes that Ebb makes to pods and templates to size them. */
record SizeWriter(ApiClient api, String namespace) {
    private static final Set<String> SIZED = Set.of(Resource.CPU.key, Resource.MEMORY.key);

    void perform(ScalerStateMachine.Action action, WorkloadView target) throws IOException {
        switch (action) {
            case ScalerStateMachine.Resize(PodView pod, Map<String, ContainerResources> sizes) ->
                api.patchStrategically(path(pod) + "/resize" + ApiPaths.AS_EBB, resize(pod, sizes));
            case ScalerStateMachine.Replace(PodView pod) -> api.deleteUnchanged(path(pod), pod.uid(), pod.version());
            case ScalerStateMachine.Rollout(Map<String, ContainerResources> sizes) ->
                api.patch(target.path() + ApiPaths.AS_EBB, rollout(target, sizes));
        }
    }

    String path(PodView pod) {
        return Kind.POD.path(namespace, pod.name());
    }

    private static Map<String, Object> resize(PodView pod, Map<String, ContainerResources> wanted) {
        Map<String, List<Map<String, Object>>> lists = new HashMap<>();
        for (PodSpec.Container each : pod.spec().unlike(wanted)) {
            lists.computeIfAbsent(each.list(), _ -> new ArrayList<>())
                    .add(Map.of(
                            "name",
                            each.name(),
                            "resources",
                            Objects.requireNonNull(wanted.get(each.name())).json()));
        }
        return Map.of("spec", lists);
    }

    /** A JSON patch that fails if the workload has changed since it was read. */
    static List<Map<String, Object>> rollout(WorkloadView target, Map<String, ContainerResources> wanted) {
        List<Map<String, Object>> patch = new ArrayList<>();
        patch.add(Map.of("op", "replace", "path", "/metadata/resourceVersion", "value", target.version()));
        String template = String.join("/", WorkloadView.templatePath(target.id()));
        for (PodSpec.Container each : target.template().spec().unlike(wanted)) {
            Tree sizes =
                    new Tree(Objects.requireNonNull(wanted.get(each.name())).json());
            patch.add(Fields.of(
                    "op",
                    "add",
                    "path",
                    "/" + template + "/spec/" + each.list() + "/" + each.index() + "/resources",
                    "value",
                    sizes.over(unsized(each.resources())).value()));
        }
        return patch;
    }

    /** Without CPU and memory, so that an undo can take away a limit. */
    private static Tree unsized(Tree resources) {
        Map<String, @Nullable Object> rest = new HashMap<>();
        resources
                .children()
                .forEach((name, part) -> rest.put(
                        name,
                        part.value() instanceof Map<?, ?> amounts
                                ? Maps.filterKeys(amounts, key -> !SIZED.contains(String.valueOf(key)))
                                : part.value()));
        rest.values().removeIf(part -> part instanceof Map<?, ?> amounts && amounts.isEmpty());
        return new Tree(rest);
    }
}
