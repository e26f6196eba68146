package dev.ebb.kube.resources;

import com.google.common.collect.Maps;
import dev.ebb.common.RequestAndLimit;
import dev.ebb.common.ResourceRequests;
import dev.ebb.kube.json.Tree;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Adds up what a pod requests, as the scheduler does. */
public final class PodRequests {
    /** Parsing takes time that grows faster than the text. */
    private static final int MAX_QUANTITY_LENGTH = 64;

    private PodRequests() {}

    /** Init containers run one at a time, each beside the sidecars that started before it. */
    public static ResourceRequests of(Tree pod) {
        ResourceRequests sidecars = ResourceRequests.NONE;
        ResourceRequests starting = ResourceRequests.NONE;
        for (Tree container : pod.each("spec", "initContainers").toList()) {
            ResourceRequests together = sidecars.plus(requested(container));
            starting = starting.max(together);
            if (container.text("restartPolicy").equals("Always")) {
                sidecars = together;
            }
        }
        ResourceRequests containers = pod.each("spec", "containers")
                .map(PodRequests::requested)
                .reduce(sidecars, ResourceRequests::plus)
                .max(starting);
        return read(pod.at("spec", "resources", "requests"), containers)
                .plus(read(pod.at("spec", "overhead"), ResourceRequests.NONE));
    }

    /** Of {@code cpu} in millicores, or of {@code memory} in bytes. */
    public static RequestAndLimit size(Tree container, String resource) {
        long limit = Math.max(0, amount(container.text("resources", "limits", resource), resource));
        long request = amount(container.text("resources", "requests", resource), resource);
        return new RequestAndLimit(request < 0 ? limit : request, limit);
    }

    /** A quantity of CPU in millicores, or of memory in bytes, rounded up. -1 if it is absent or malformed. */
    public static long amount(String quantity, String resource) {
        double units = quantity(quantity, -1);
        // A tenth of a core times 1000 may come out a hair above 100.
        return units < 0 ? -1 : (long) Math.ceil(units * (resource.equals("cpu") ? 1000 : 1) - 1e-6);
    }

    public static ResourceRequests allocatable(Tree node) {
        return read(node.at("status", "allocatable"), ResourceRequests.NONE);
    }

    /** What a node has in all, or else what it lets pods have. */
    public static ResourceRequests capacity(Tree node) {
        return read(node.at("status", "capacity"), allocatable(node));
    }

    /** What it requests of all but CPU and memory. */
    public static Map<String, Double> others(Tree pod) {
        Map<String, Double> all = new HashMap<>();
        for (String list : List.of("containers", "initContainers")) {
            for (Tree container : pod.each("spec", list).toList()) {
                boolean lasts = list.equals("containers")
                        || container.text("restartPolicy").equals("Always");
                othersIn(container.at("resources", "requests").over(container.at("resources", "limits")))
                        .forEach((name, amount) -> all.merge(name, amount, lasts ? Double::sum : Math::max));
            }
        }
        return Map.copyOf(all);
    }

    /** All but CPU and memory in a list of resources. */
    public static Map<String, Double> othersIn(Tree list) {
        return Map.copyOf(Maps.transformValues(
                Maps.filterKeys(list.children(), name -> !name.equals("cpu") && !name.equals("memory")),
                each -> quantity(each.text(), 0)));
    }

    /** As the device plugins of NVIDIA, AMD and Intel name them. */
    public static boolean isGpu(String resource) {
        return resource.endsWith("/gpu")
                || resource.equals("gpu.intel.com/i915")
                || resource.equals("gpu.intel.com/xe");
    }

    public static double gpus(Map<String, Double> resources) {
        return resources.entrySet().stream()
                .filter(each -> isGpu(each.getKey()))
                .mapToDouble(Map.Entry::getValue)
                .sum();
    }

    // The API server copies a limit to a missing request, but a file may not have been through one.
    private static ResourceRequests requested(Tree container) {
        return read(
                container.at("resources", "requests"),
                read(container.at("resources", "limits"), ResourceRequests.NONE));
    }

    private static ResourceRequests read(Tree list, ResourceRequests fallback) {
        return new ResourceRequests(
                quantity(list.text("cpu"), fallback.cpus()), quantity(list.text("memory"), fallback.memoryBytes()));
    }

    // One that is malformed counts as absent: it is no reason to lose the pod's name from the map.
    private static double quantity(String text, double fallback) {
        if (text.isEmpty() || text.length() > MAX_QUANTITY_LENGTH) {
            return fallback;
        }
        try {
            double amount = new Quantity(text).getNumericalAmount().doubleValue();
            return amount >= 0 && Double.isFinite(amount) ? amount : fallback;
        } catch (IllegalArgumentException | ArithmeticException _) {
            return fallback;
        }
    }
}
