package dev.ebb.controller.sizing;

import dev.ebb.controller.resources.Resource;
import dev.ebb.controller.resources.Sizes;
import dev.ebb.inventory.Size;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** By container, the requests and limits that a cut has failed to go below. 0 is none. */
record Floors(Map<String, Sizes> sizes) {
    /** Whatever is lower after a change, as it was before. */
    static Floors ofCuts(Map<String, Sizes> before, Map<String, Sizes> after) {
        Map<String, Sizes> cuts = new LinkedHashMap<>();
        before.forEach((name, from) -> {
            Sizes to = after.getOrDefault(name, from);
            Sizes cut = new Sizes(cut(from.cpu(), to.cpu()), cut(from.memory(), to.memory()));
            if (!cut.equals(Sizes.NONE)) {
                cuts.put(name, cut);
            }
        });
        return new Floors(cuts);
    }

    private static Size cut(Size from, Size to) {
        return new Size(
                to.request() < from.request() ? from.request() : 0, to.limit() < from.limit() ? from.limit() : 0);
    }

    /** A new limit takes room away too, though no floor can stand for none. */
    static boolean tightens(Map<String, Sizes> before, Map<String, Sizes> after) {
        return !ofCuts(before, after).isEmpty()
                || Stream.of(Resource.values())
                        .anyMatch(resource ->
                                before.keySet().stream().anyMatch(name -> lowersLimit(before, after, name, resource)));
    }

    static boolean lowersLimit(
            Map<String, Sizes> before, Map<String, Sizes> after, String container, Resource resource) {
        long from = before.getOrDefault(container, Sizes.NONE).of(resource).limit();
        long to = after.getOrDefault(container, Sizes.NONE).of(resource).limit();
        return to > 0 && (from == 0 || to < from);
    }

    boolean isEmpty() {
        return sizes.isEmpty();
    }

    Floors and(Floors other) {
        Map<String, Sizes> both = new LinkedHashMap<>(sizes);
        other.sizes.forEach((name, floor) -> both.merge(name, floor, Sizes::max));
        return new Floors(both);
    }

    /** Whoever sets a size below its floor by hand means it, so a floor raises nothing. */
    Size of(String container, Resource resource, Size current) {
        return sizes.getOrDefault(container, Sizes.NONE).of(resource).min(current);
    }

    boolean areBrokenBy(Map<String, Sizes> current, Map<String, Sizes> next) {
        return next.entrySet().stream()
                .anyMatch(each -> Stream.of(Resource.values()).anyMatch(resource -> {
                    Size size = each.getValue().of(resource);
                    Size floor = of(
                            each.getKey(),
                            resource,
                            current.getOrDefault(each.getKey(), Sizes.NONE).of(resource));
                    return !size.max(floor).equals(size);
                }));
    }
}
