package dev.ebb.kube.resources;

import dev.ebb.common.RequestAndLimit;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.Reason;
import java.util.Collection;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A namespace's LimitRanges and ResourceQuotas. */
public record NamespaceLimits(List<Tree> ranges, List<Tree> quotas) {
    /** For both a request and a limit. {@code maxRatio} may be infinite. */
    public record Allowed(Bounds range, double maxRatio) {
        public static final Allowed ALL = new Allowed(Bounds.ANY, Double.POSITIVE_INFINITY);
    }

    /** {@code type} is Container or Pod. */
    public Allowed allowed(String type, Resource resource) {
        Bounds range = Bounds.ANY;
        double maxRatio = Double.POSITIVE_INFINITY;
        for (Tree item : ranges.stream()
                .flatMap(each -> each.each("spec", "limits"))
                .filter(each -> each.text("type").equals(type))
                .toList()) {
            long max = resource.parse(item.text("max", resource.key));
            range = range.and(new Bounds(resource.parse(item.text("min", resource.key)), max < 0 ? Bounds.MOST : max));
            // A ratio is a quantity, of which a CPU's parser gives the thousandths.
            long ratio = Resource.CPU.parse(item.text("maxLimitRequestRatio", resource.key));
            maxRatio = ratio > 0 ? Math.min(maxRatio, ratio / 1e3) : maxRatio;
        }
        return new Allowed(range, maxRatio);
    }

    /** Why a pod with these containers would be refused, or null. */
    @Nullable
    public Reason refusal(Collection<ContainerResources> pod) {
        for (Resource resource : Resource.values()) {
            Allowed allowed = allowed("Pod", resource);
            long request = sum(pod, resource, RequestAndLimit::request);
            long limit = sum(pod, resource, RequestAndLimit::limit);
            if (!allowed.equals(Allowed.ALL)
                    && (!allowed.range.has(Math.max(1, request))
                            || limit > allowed.range.max()
                            || limit > request * allowed.maxRatio)) {
                return Reason.of(
                        "LimitRange",
                        "a LimitRange does not allow a whole pod that much or that little %s",
                        resource.key);
            }
        }
        return null;
    }

    /**
     * Why there is no room for a change, or null. Every quota is taken to apply, whatever its scope.
     *
     * @param extra the pods that a rollout must add before it can remove one
     * @param reserved the containers that the namespace is yet to make, as when what sleeps there wakes
     */
    @Nullable
    public Reason shortage(
            Collection<ContainerResources> before,
            Collection<ContainerResources> after,
            int pods,
            int extra,
            Collection<ContainerResources> reserved) {
        for (Tree quota : quotas) {
            for (Resource resource : Resource.values()) {
                for (String key : List.of(resource.key, "requests." + resource.key, "limits." + resource.key)) {
                    ToLongFunction<RequestAndLimit> part =
                            key.startsWith("limits.") ? RequestAndLimit::limit : RequestAndLimit::request;
                    long next = sum(after, resource, part);
                    long more = Math.max(0, next - sum(before, resource, part)) * pods + next * extra;
                    long hard = resource.parse(quota.text("spec", "hard", key));
                    long left = hard
                            - Math.max(0, resource.parse(quota.text("status", "used", key)))
                            - sum(reserved, resource, part);
                    if (hard >= 0 && more > 0 && more > left) {
                        return Reason.of(
                                "Quota",
                                "it takes %s more of %s, and the ResourceQuota %s has %s left%s",
                                resource.rough(more),
                                key,
                                quota.text("metadata", "name"),
                                resource.rough(Math.max(0, left)),
                                reserved.isEmpty() ? "" : " beside the pods that are yet to come");
                    }
                }
            }
        }
        return null;
    }

    public static long sum(
            Collection<ContainerResources> pod, Resource resource, ToLongFunction<RequestAndLimit> part) {
        return pod.stream().map(each -> each.of(resource)).mapToLong(part).sum();
    }

    /** The least that any quota has left of a count such as {@code pods}, or of an amount such as {@code limits.cpu}. One with a scope may not apply, and is left out. */
    public long left(String key) {
        String resource = key.substring(key.lastIndexOf('.') + 1);
        return quotas.stream()
                .filter(quota -> !quota.at("spec", "scopes").exists()
                        && !quota.at("spec", "scopeSelector").exists())
                .filter(quota -> quota.at("spec", "hard", key).exists())
                .mapToLong(quota -> PodRequests.amount(quota.text("spec", "hard", key), resource)
                        - Math.max(0, PodRequests.amount(quota.text("status", "used", key), resource)))
                .reduce(Bounds.MOST, Math::min);
    }

    /** What a container gets where it states nothing. */
    public ContainerResources defaults() {
        return ranges.stream()
                .flatMap(each -> each.each("spec", "limits"))
                .map(item -> new ContainerResources(defaults(item, Resource.CPU), defaults(item, Resource.MEMORY)))
                .reduce(ContainerResources.NONE, ContainerResources::over);
    }

    private static RequestAndLimit defaults(Tree item, Resource resource) {
        return new RequestAndLimit(
                Math.max(0, resource.parse(item.text("defaultRequest", resource.key))),
                Math.max(0, resource.parse(item.text("default", resource.key))));
    }
}
