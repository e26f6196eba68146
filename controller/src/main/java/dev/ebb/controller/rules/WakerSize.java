package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Reason;
import dev.ebb.controller.resources.Limits;
import dev.ebb.controller.resources.Range;
import dev.ebb.controller.resources.Resource;
import dev.ebb.controller.resources.Sizes;
import dev.ebb.inventory.Size;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fits a namespace's waker into its LimitRanges and quotas, beside all that a wake brings back. */
record WakerSize(Holdings holdings, int replicas) {
    private static final long MI = 1 << 20;
    static final Sizes USUAL = new Sizes(new Size(10, 1000), new Size(64 * MI, 256 * MI));

    /** With less, it would not start in time, or be killed by its first crowd. */
    private static final Sizes LEAST = new Sizes(new Size(1, 100), new Size(32 * MI, 96 * MI));

    /** Why there is no room for one, or null. One that runs has found some. */
    @Nullable
    Reason blocker() {
        if (!holdings.pods(WakerDeployment.peer(holdings.namespace())).isEmpty()) {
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

    /** Where none fits, the API server is left to say why. */
    Sizes sizes() {
        return new Sizes(
                Objects.requireNonNullElse(fit(Resource.CPU), USUAL.cpu()),
                Objects.requireNonNullElse(fit(Resource.MEMORY), USUAL.memory()));
    }

    private @Nullable Size fit(Resource resource) {
        Limits.Allowed container = holdings.limits().allowed("Container", resource);
        Limits.Allowed pod = holdings.limits().allowed("Pod", resource);
        Range allowed = container.range().and(pod.range());
        double ratio = Math.min(container.maxRatio(), pod.maxRatio());
        ToLongFunction<List<Sizes>> requested = each -> Limits.sum(each, resource, Size::request);
        Range requests = allowed.atLeast((double) LEAST.of(resource).request())
                .atMost((double) Math.min(room(resource.key, requested), room("requests." + resource.key, requested)));
        Range limits = allowed.atLeast(
                        (double) Math.max(requests.min(), LEAST.of(resource).limit()))
                .atMost((double) room("limits." + resource.key, each -> Limits.sum(each, resource, Size::limit)))
                .atMost(requests.max() * ratio);
        if (requests.isEmpty() || limits.isEmpty()) {
            return null;
        }
        // A ratio lowers the limit before it raises the request, which is what costs.
        long request = requests.nearest(USUAL.of(resource).request());
        long limit = limits.nearest((long) Math.min((double) USUAL.of(resource).limit(), request * ratio));
        return new Size(requests.atLeast(limit / ratio).atMost((double) limit).nearest(request), limit);
    }

    /** For each pod of the waker, once every rule's workloads have all their pods. */
    private long room(String key, ToLongFunction<List<Sizes>> ofPod) {
        Sizes defaults = holdings.limits().defaults();
        long owed = 0;
        for (Rule rule : holdings.rules()) {
            for (Member member : rule.status().workloads()) {
                if (!member.isCronJob() && holdings.workload(member) instanceof Workload workload) {
                    int missing = Math.max(member.replicas(), workload.replicas())
                            - holdings.pods(workload.peer()).size();
                    owed += Math.max(0, missing)
                            * ofPod.applyAsLong(workload.template().containers().stream()
                                    .map(each -> each.over(defaults))
                                    .toList());
                }
            }
        }
        return (holdings.limits().left(key) - owed) / replicas;
    }
}
