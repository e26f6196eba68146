package dev.ebb.controller.sizing;

import dev.ebb.controller.resources.Resource;
import dev.ebb.controller.resources.Sizes;
import dev.ebb.inventory.kube.Tree;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The containers and sidecars of a pod, or of a template. */
record PodSpec(Tree spec) {
    /** {@code list} is the field that holds it. */
    record Slot(String list, int index, Tree container) {
        String name() {
            return container.text("name");
        }

        boolean restartsFor(Resource resource) {
            return container
                    .each("resizePolicy")
                    .anyMatch(each -> each.text("resourceName").equals(resource.key)
                            && each.text("restartPolicy").equals("RestartContainer"));
        }
    }

    List<Slot> slots() {
        List<Slot> slots = new ArrayList<>();
        for (String list : List.of("containers", "initContainers")) {
            List<Tree> containers = spec.each(list).toList();
            for (int index = 0; index < containers.size(); index++) {
                if (list.equals("containers")
                        || containers.get(index).text("restartPolicy").equals("Always")) {
                    slots.add(new Slot(list, index, containers.get(index)));
                }
            }
        }
        return slots;
    }

    Map<String, Sizes> sizes() {
        Map<String, Sizes> sizes = new LinkedHashMap<>();
        slots().forEach(slot -> sizes.put(slot.name(), Sizes.read(slot.container)));
        return sizes;
    }

    /** Those whose sizes are not as wanted. */
    List<Slot> unlike(Map<String, Sizes> wanted) {
        return slots().stream()
                .filter(slot ->
                        wanted.get(slot.name()) instanceof Sizes sizes && !sizes.equals(Sizes.read(slot.container)))
                .toList();
    }
}
