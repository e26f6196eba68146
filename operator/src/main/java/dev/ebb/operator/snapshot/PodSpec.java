package dev.ebb.operator.snapshot;

import dev.ebb.common.Shared;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.resources.ContainerResources;
import dev.ebb.kube.resources.Resource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The containers and sidecars of a pod, or of a template.
 *
 * @param hasOwnResources whether the pod has requests or limits beside its containers'
 */
public record PodSpec(List<Container> containers, boolean hasOwnResources) {
    private static final String CONTAINERS = "containers";

    /**
     * A container, at {@code index} in the field {@code list}.
     *
     * @param resources as they are written, with those that are neither CPU nor memory
     * @param restartsFor the resources whose resize restarts it
     * @param memorySetting a sign that it sizes its own memory, or null
     */
    public record Container(
            String name,
            String list,
            int index,
            ContainerResources sizes,
            Tree resources,
            Set<Resource> restartsFor,
            @Nullable String memorySetting) {
        public boolean isSidecar() {
            return !list.equals(CONTAINERS);
        }
    }

    static PodSpec read(Tree spec) {
        List<Container> all = new ArrayList<>();
        for (String list : List.of(CONTAINERS, "initContainers")) {
            List<Tree> containers = spec.each(list).toList();
            for (int index = 0; index < containers.size(); index++) {
                Tree each = containers.get(index);
                if (list.equals(CONTAINERS) || each.text("restartPolicy").equals("Always")) {
                    all.add(new Container(
                            each.text("name"),
                            list,
                            index,
                            ContainerResources.read(each),
                            each.at("resources"),
                            restartsFor(each),
                            MemorySettings.find(spec, each)));
                }
            }
        }
        return Shared.of(
                new PodSpec(List.copyOf(all), !spec.children("resources").isEmpty()));
    }

    private static Set<Resource> restartsFor(Tree container) {
        return Stream.of(Resource.values())
                .filter(resource -> container
                        .each("resizePolicy")
                        .anyMatch(each -> each.text("resourceName").equals(resource.key)
                                && each.text("restartPolicy").equals("RestartContainer")))
                .collect(Collectors.toUnmodifiableSet());
    }

    public @Nullable String memorySetting(String name) {
        return containers.stream()
                .filter(each -> each.name.equals(name))
                .flatMap(each -> Stream.ofNullable(each.memorySetting))
                .findFirst()
                .orElse(null);
    }

    public Map<String, ContainerResources> sizes() {
        Map<String, ContainerResources> sizes = new LinkedHashMap<>();
        containers.forEach(each -> sizes.put(each.name, each.sizes));
        return sizes;
    }

    /** Those whose sizes are not as wanted. */
    public List<Container> unlike(Map<String, ContainerResources> wanted) {
        return containers.stream()
                .filter(each -> !wanted.getOrDefault(each.name, each.sizes).equals(each.sizes))
                .toList();
    }

    public boolean has(Map<String, ContainerResources> wanted) {
        return unlike(wanted).isEmpty();
    }
}
