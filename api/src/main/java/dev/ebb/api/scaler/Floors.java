package dev.ebb.api.scaler;

import dev.ebb.common.RequestAndLimit;
import dev.ebb.kube.resources.ContainerResources;
import dev.ebb.kube.resources.Resource;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** By container, the requests and limits that a cut has failed to go below. 0 is none. */
public record Floors(Map<String, ContainerResources> sizes) {
    /** Whatever is lower after a change, as it was before. */
    static Floors ofCuts(Map<String, ContainerResources> before, Map<String, ContainerResources> after) {
        Map<String, ContainerResources> cuts = new LinkedHashMap<>();
        before.forEach((name, from) -> {
            ContainerResources to = after.getOrDefault(name, from);
            ContainerResources cut = new ContainerResources(cut(from.cpu(), to.cpu()), cut(from.memory(), to.memory()));
            if (!cut.equals(ContainerResources.NONE)) {
                cuts.put(name, cut);
            }
        });
        return new Floors(cuts);
    }

    private static RequestAndLimit cut(RequestAndLimit from, RequestAndLimit to) {
        return new RequestAndLimit(
                to.request() < from.request() ? from.request() : 0, to.limit() < from.limit() ? from.limit() : 0);
    }

    /** A new limit takes room away too, though no floor can stand for none. */
    public static boolean tightens(Map<String, ContainerResources> before, Map<String, ContainerResources> after) {
        return !ofCuts(before, after).isEmpty()
                || Stream.of(Resource.values())
                        .anyMatch(resource ->
                                before.keySet().stream().anyMatch(name -> lowersLimit(before, after, name, resource)));
    }

    static boolean lowersLimit(
            Map<String, ContainerResources> before,
            Map<String, ContainerResources> after,
            String container,
            Resource resource) {
        long from = before.getOrDefault(container, ContainerResources.NONE)
                .of(resource)
                .limit();
        long to = after.getOrDefault(container, ContainerResources.NONE)
                .of(resource)
                .limit();
        return to > 0 && (from == 0 || to < from);
    }

    public boolean isEmpty() {
        return sizes.isEmpty();
    }

    public Floors and(Floors other) {
        Map<String, ContainerResources> both = new LinkedHashMap<>(sizes);
        other.sizes.forEach((name, floor) -> both.merge(name, floor, ContainerResources::max));
        return new Floors(both);
    }

    /** Whoever sets a size below its floor by hand means it, so a floor raises nothing. */
    public RequestAndLimit of(String container, Resource resource, RequestAndLimit current) {
        return sizes.getOrDefault(container, ContainerResources.NONE)
                .of(resource)
                .min(current);
    }

    public boolean areBrokenBy(Map<String, ContainerResources> current, Map<String, ContainerResources> next) {
        return next.entrySet().stream()
                .anyMatch(each -> Stream.of(Resource.values()).anyMatch(resource -> {
                    RequestAndLimit size = each.getValue().of(resource);
                    RequestAndLimit floor = of(
                            each.getKey(),
                            resource,
                            current.getOrDefault(each.getKey(), ContainerResources.NONE)
                                    .of(resource));
                    return !size.max(floor).equals(size);
                }));
    }
}
