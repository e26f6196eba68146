package dev.ebb.kube.resources;

import dev.ebb.common.RequestAndLimit;
import dev.ebb.kube.json.Fields;
import dev.ebb.kube.json.Tree;
import java.util.Map;
import java.util.stream.Stream;

/** A container's requests and limits. */
public record ContainerResources(RequestAndLimit cpu, RequestAndLimit memory) {
    public static final ContainerResources NONE = new ContainerResources(RequestAndLimit.NONE, RequestAndLimit.NONE);

    /** From anything that has {@code resources} as a container does. */
    public static ContainerResources read(Tree container) {
        return new ContainerResources(PodRequests.size(container, "cpu"), PodRequests.size(container, "memory"));
    }

    /** The greater of each request and each limit. */
    public ContainerResources max(ContainerResources other) {
        return new ContainerResources(cpu.max(other.cpu), memory.max(other.memory));
    }

    public RequestAndLimit of(Resource resource) {
        return resource == Resource.CPU ? cpu : memory;
    }

    public ContainerResources with(Resource resource, RequestAndLimit size) {
        return resource == Resource.CPU ? new ContainerResources(size, memory) : new ContainerResources(cpu, size);
    }

    /** These, and {@code other}'s where these have none, as a LimitRange gives a pod what its template lacks. */
    public ContainerResources over(ContainerResources other) {
        return new ContainerResources(over(cpu, other.cpu), over(memory, other.memory));
    }

    private static RequestAndLimit over(RequestAndLimit own, RequestAndLimit other) {
        return new RequestAndLimit(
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
        RequestAndLimit size = of(resource);
        return size.request() == 0 && size.limit() > 0 ? "0" : resource.text(size.request());
    }
}
