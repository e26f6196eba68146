package dev.ebb.operator.sizing.decide;

import dev.ebb.api.scaler.ScalerStatus;
import dev.ebb.api.scaler.Trial;
import dev.ebb.common.ResourceRequests;
import dev.ebb.controller.usage.UsageProfiles;
import dev.ebb.inventory.Container;
import dev.ebb.inventory.Pod;
import dev.ebb.kube.resources.ContainerResources;
import dev.ebb.kube.resources.Resource;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongBiFunction;
import java.util.stream.Stream;

/**
 * What right-sizing has done for a pod, and what it would do, for the reports on costs.
 *
 * @param scalers the status of each workload's, if it has one
 */
public record PodSizes(Map<Peer, ScalerStatus> scalers, UsageProfiles profiles, Duration leastHistory) {
    /** Only a request that the scaler has set counts: any other is somebody else's doing. */
    public ResourceRequests freed(Pod pod) {
        if (!(scalers.get(pod.workload()) instanceof ScalerStatus status && status.trial() instanceof Trial trial)) {
            return ResourceRequests.NONE;
        }
        return sum(pod, (container, resource) -> {
            long request = request(container, resource);
            boolean set = Stream.of(trial.before(), trial.after())
                    .anyMatch(sizes -> sizes.get(container.name()) instanceof ContainerResources each
                            && each.of(resource).request() == request);
            return set && status.original().get(container.name()) instanceof ContainerResources original
                    ? original.of(resource).request() - request
                    : 0;
        });
    }

    /** Its scaler's recommendation or, with no scaler, what the goal Balanced calls for. */
    public ResourceRequests recommended(Pod pod) {
        return pod.requests().plus(sum(pod, (container, resource) -> {
            long wanted = scalers.get(pod.workload()) instanceof ScalerStatus status
                    ? byScaler(status, container, resource)
                    : byHistory(pod, container, resource);
            return wanted > 0 ? wanted - request(container, resource) : 0;
        }));
    }

    private static long byScaler(ScalerStatus status, Container container, Resource resource) {
        return Stream.ofNullable(status.recommendation())
                .flatMap(each -> each.containers().stream())
                .filter(each -> each.name().equals(container.name()))
                .flatMap(each -> Stream.ofNullable(resource == Resource.CPU ? each.cpu() : each.memory()))
                .mapToLong(each -> resource.parse(each.request()))
                .findFirst()
                .orElse(0);
    }

    private long byHistory(Pod pod, Container container, Resource resource) {
        return Objects.requireNonNullElse(
                profiles.read(
                        new UsageProfiles.Key(pod.workload(), container.name()),
                        profile -> profile.observed().compareTo(leastHistory) >= 0
                                        && profile.of(resource).peak() > 0
                                ? Goal.BALANCED.need(resource, profile).size().request()
                                : 0L),
                0L);
    }

    private static long request(Container container, Resource resource) {
        return new ContainerResources(container.cpu(), container.memory())
                .of(resource)
                .request();
    }

    private static ResourceRequests sum(Pod pod, ToLongBiFunction<Container, Resource> amount) {
        ToDoubleFunction<Resource> total = resource -> (double) pod.containers().stream()
                .mapToLong(container -> amount.applyAsLong(container, resource))
                .sum();
        return new ResourceRequests(total.applyAsDouble(Resource.CPU) / 1e3, total.applyAsDouble(Resource.MEMORY));
    }
}
