package dev.ebb.controller.resources;

import dev.ebb.controller.kube.Fields;
import dev.ebb.inventory.Size;
import dev.ebb.inventory.kube.Resources;
import dev.ebb.inventory.kube.Tree;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A container's requests and limits. */
public record Sizes(Size cpu, Size memory) {
    public static final Sizes NONE = new Sizes(Size.NONE, Size.NONE);

    /** From anything that has {@code resources} as a container does. */
    public static Sizes read(Tree container) {
        return new Sizes(Resources.size(container, "cpu"), Resources.size(container, "memory"));
    }

    /** From a list of containers, by name. */
    public static Map<String, Sizes> readAll(Tree containers) {
        Map<String, Sizes> all = new LinkedHashMap<>();
        containers.each().forEach(each -> all.put(each.text("name"), read(each)));
        return all;
    }

    public static List<Map<String, Object>> jsonOf(Map<String, Sizes> containers) {
        return containers.entrySet().stream()
                .map(each -> Fields.of(
                        "name", each.getKey(), "resources", each.getValue().json()))
                .toList();
    }

    /** The greater of each request and each limit. */
    public Sizes max(Sizes other) {
        return new Sizes(cpu.max(other.cpu), memory.max(other.memory));
    }

    public Size of(Resource resource) {
        return resource == Resource.CPU ? cpu : memory;
    }

    public Sizes with(Resource resource, Size size) {
        return resource == Resource.CPU ? new Sizes(size, memory) : new Sizes(cpu, size);
    }

    /** These, and {@code other}'s where these have none, as a LimitRange gives a pod what its template lacks. */
    public Sizes over(Sizes other) {
        return new Sizes(over(cpu, other.cpu), over(memory, other.memory));
    }

    private static Size over(Size own, Size other) {
        return new Size(
                own.request() > 0 ? own.request() : other.request(), own.limit() > 0 ? own.limit() : other.limit());
    }

    public boolean isGuaranteed() {
        return Stream.of(cpu, memory).allMatch(size -> size.limit() > 0 && size.request() == size.limit());
    }

    /** A container's {@code resources}. */
    public Map<String, Object> json() {
        Map<String, Object> limits =
                Fields.of("cpu", Resource.CPU.text(cpu.limit()), "memory", Resource.MEMORY.text(memory.limit()));
        return Fields.of(
                "requests",
                Fields.of("cpu", request(Resource.CPU), "memory", request(Resource.MEMORY)),
                "limits",
                limits.isEmpty() ? null : limits);
    }

    /** One that is left out would be taken to equal its limit. */
    private String request(Resource resource) {
        Size size = of(resource);
        return size.request() == 0 && size.limit() > 0 ? "0" : resource.text(size.request());
    }
}
