package dev.ebb.operator.sleep.decide;

import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.WakerCost;
import dev.ebb.common.RequestAndLimit;
import dev.ebb.kube.meta.Reason;
import dev.ebb.kube.resources.Bounds;
import dev.ebb.kube.resources.ContainerResources;
import dev.ebb.kube.resources.NamespaceLimits;
import dev.ebb.kube.resources.Resource;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.WorkloadView;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fits wakers, each of so many replicas, into a namespace's LimitRanges and quotas, beside all that a wake brings back. */
public record WakerSize(NamespaceSnapshot snapshot, int replicas, Collection<String> wakers) {
    private static final long MI = 1 << 20;
    static final ContainerResources USUAL = new ContainerResources(
            new RequestAndLimit(WakerCost.MILLICORES, 1000), new RequestAndLimit(WakerCost.MEBIBYTES * MI, 256 * MI));

    /** With less, it would not start in time, or be killed by its first crowd. */
    private static final ContainerResources LEAST =
            new ContainerResources(new RequestAndLimit(1, 100), new RequestAndLimit(16 * MI, 96 * MI));

    /** Why there is no room for them, or null. */
    @Nullable
    Reason blocker() {
        if (missing() == 0) {
            return null;
        }
        if (Math.min(room("pods", _ -> 1), room("count/pods", _ -> 1)) < 1) {
            return new Reason(
                    "NoRoomForWaker",
                    "a ResourceQuota leaves no room for the waker's pod beside the application's: allow one more");
        }
        return Stream.of(Resource.values())
                .filter(resource -> fit(resource) == null)
                .map(resource -> Reason.of(
                        "NoRoomForWaker",
                        "the namespace's LimitRanges and ResourceQuotas leave the waker too little %s beside the application: it needs a request of %s and a limit of %s",
                        resource.key,
                        resource.text(LEAST.of(resource).request()),
                        resource.text(LEAST.of(resource).limit())))
                .findFirst()
                .orElse(null);
    }

    /** One that runs has found room. */
    private long missing() {
        return wakers.stream()
                .distinct()
                .filter(each -> snapshot.wakerPods(each).isEmpty())
                .count();
    }

    /** Where none fits, the API server is left to say why. */
    public ContainerResources sizes() {
        return new ContainerResources(
                Objects.requireNonNullElse(fit(Resource.CPU), USUAL.cpu()),
                Objects.requireNonNullElse(fit(Resource.MEMORY), USUAL.memory()));
    }

    private @Nullable RequestAndLimit fit(Resource resource) {
        NamespaceLimits.Allowed container = snapshot.limits().allowed("Container", resource);
        NamespaceLimits.Allowed pod = snapshot.limits().allowed("Pod", resource);
        Bounds allowed = container.range().and(pod.range());
        double ratio = Math.min(container.maxRatio(), pod.maxRatio());
        ToLongFunction<List<ContainerResources>> requested =
                each -> NamespaceLimits.sum(each, resource, RequestAndLimit::request);
        Bounds requests = allowed.atLeast((double) LEAST.of(resource).request())
                .atMost((double) Math.min(room(resource.key, requested), room("requests." + resource.key, requested)));
        Bounds limits = allowed.atLeast(
                        (double) Math.max(requests.min(), LEAST.of(resource).limit()))
                .atMost((double) room(
                        "limits." + resource.key, each -> NamespaceLimits.sum(each, resource, RequestAndLimit::limit)))
                .atMost(requests.max() * ratio);
        if (requests.isEmpty() || limits.isEmpty()) {
            return null;
        }
        // A ratio lowers the limit before it raises the request, which is what costs.
        long request = requests.nearest(USUAL.of(resource).request());
        long limit = limits.nearest((long) Math.min((double) USUAL.of(resource).limit(), request * ratio));
        return new RequestAndLimit(
                requests.atLeast(limit / ratio).atMost((double) limit).nearest(request), limit);
    }

    /** For each pod of the waker, once every rule's workloads have all their pods. */
    private long room(String key, ToLongFunction<List<ContainerResources>> ofPod) {
        ContainerResources defaults = snapshot.limits().defaults();
        long owed = 0;
        for (Rule rule : snapshot.rules()) {
            for (Member member : rule.status().workloads()) {
                if (!member.isCronJob() && snapshot.workload(member) instanceof WorkloadView workload) {
                    int missing = Math.max(member.replicas(), workload.replicas())
                            - snapshot.pods(workload.peer()).size();
                    owed += Math.max(0, missing)
                            * ofPod.applyAsLong(workload.template().containers().stream()
                                    .map(each -> each.over(defaults))
                                    .toList());
                }
            }
        }
        return (snapshot.limits().left(key) - owed) / (replicas * Math.max(1, missing()));
    }
}
