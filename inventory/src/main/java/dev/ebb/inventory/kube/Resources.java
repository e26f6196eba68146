package dev.ebb.inventory.kube;

import dev.ebb.inventory.Requests;
import dev.ebb.inventory.Size;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Adds up what a pod requests, as the scheduler does. */
public final class Resources {
    private static final Pattern QUANTITY = Pattern.compile(
            "\\+?(\\d{1,30}(?:\\.\\d{0,30})?|\\.\\d{1,30})(?:[eE]([+-]?\\d{1,2})|([KMGTPE])i|([numkMGTPE]))?");

    private Resources() {}

    /** Init containers run one at a time, each beside the sidecars that started before it. */
    public static Requests of(Tree pod) {
        Requests sidecars = Requests.NONE;
        Requests starting = Requests.NONE;
        for (Tree container : pod.each("spec", "initContainers").toList()) {
            Requests together = sidecars.plus(requested(container));
            starting = starting.max(together);
            if (container.text("restartPolicy").equals("Always")) {
                sidecars = together;
            }
        }
        Requests containers = pod.each("spec", "containers")
                .map(Resources::requested)
                .reduce(sidecars, Requests::plus)
                .max(starting);
        return read(pod.at("spec", "resources", "requests"), containers)
                .plus(read(pod.at("spec", "overhead"), Requests.NONE));
    }

    /** Of {@code cpu} in millicores, or of {@code memory} in bytes. */
    public static Size size(Tree container, String resource) {
        long limit = Math.max(0, amount(container.text("resources", "limits", resource), resource));
        long request = amount(container.text("resources", "requests", resource), resource);
        return new Size(request < 0 ? limit : request, limit);
    }

    /** A quantity of CPU in millicores, or of memory in bytes, rounded up. -1 if it is absent or malformed. */
    public static long amount(String quantity, String resource) {
        double units = quantity(quantity, -1);
        // A tenth of a core times 1000 may come out a hair above 100.
        return units < 0 ? -1 : (long) Math.ceil(units * (resource.equals("cpu") ? 1000 : 1) - 1e-6);
    }

    static Requests allocatable(Tree node) {
        return read(node.at("status", "allocatable"), Requests.NONE);
    }

    // The API server copies a limit to a missing request, but a file may not have been through one.
    private static Requests requested(Tree container) {
        return read(container.at("resources", "requests"), read(container.at("resources", "limits"), Requests.NONE));
    }

    private static Requests read(Tree list, Requests fallback) {
        return new Requests(
                quantity(list.text("cpu"), fallback.cpus()), quantity(list.text("memory"), fallback.memoryBytes()));
    }

    // One that is malformed counts as absent: it is no reason to lose the pod's name from the map.
    private static double quantity(String text, double fallback) {
        Matcher parts = QUANTITY.matcher(text);
        if (!parts.matches()) {
            return fallback;
        }
        if (parts.group(3) instanceof String binary) {
            return Math.scalb(Double.parseDouble(parts.group(1)), 10 * " KMGTPE".indexOf(binary));
        }
        int exponent = parts.group(4) instanceof String decimal
                ? 3 * ("num kMGTPE".indexOf(decimal) - 3)
                : parts.group(2) instanceof String given ? Integer.parseInt(given) : 0;
        return Double.parseDouble(parts.group(1) + "e" + exponent);
    }
}
