package dev.ebb.controller.resources;

import dev.ebb.controller.kube.Reason;
import dev.ebb.inventory.Size;
import dev.ebb.inventory.kube.Resources;
import dev.ebb.inventory.kube.Tree;
import java.util.Collection;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A namespace's LimitRanges and ResourceQuotas. */
public record Limits(List<Tree> ranges, List<Tree> quotas) {
    /** For both a request and a limit. {@code maxRatio} may be infinite. */
    public record Allowed(Range range, double maxRatio) {
        public static final Allowed ALL = new Allowed(Range.ANY, Double.POSITIVE_INFINITY);
    }

    /** {@code type} is Container or Pod. */
    public Allowed allowed(String type, Resource resource) {
        Range range = Range.ANY;
        double maxRatio = Double.POSITIVE_INFINITY;
        for (Tree item : ranges.stream()
                .flatMap(each -> each.each("spec", "limits"))
                .filter(each -> each.text("type").equals(type))
                .toList()) {
            long max = resource.parse(item.text("max", resource.key));
            range = range.and(new Range(resource.parse(item.text("min", resource.key)), max < 0 ? Range.MOST : max));
            // A ratio is a quantity, of which a CPU's parser gives the thousandths.
            long ratio = Resource.CPU.parse(item.text("maxLimitRequestRatio", resource.key));
            maxRatio = ratio > 0 ? Math.min(maxRatio, ratio / 1e3) : maxRatio;
        }
        return new Allowed(range, maxRatio);
    }

    /** Why a pod with these containers would be refused, or null. */
    @Nullable
    public Reason refusal(Collection<Sizes> pod) {
        for (Resource resource : Resource.values()) {
            Allowed allowed = allowed("Pod", resource);
            long request = sum(pod, resource, Size::request);
            long limit = sum(pod, resource, Size::limit);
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
            Collection<Sizes> before, Collection<Sizes> after, int pods, int extra, Collection<Sizes> reserved) {
        for (Tree quota : quotas) {
            for (Resource resource : Resource.values()) {
                for (String key : List.of(resource.key, "requests." + resource.key, "limits." + resource.key)) {
                    ToLongFunction<Size> part = key.startsWith("limits.") ? Size::limit : Size::request;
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

    public static long sum(Collection<Sizes> pod, Resource resource, ToLongFunction<Size> part) {
        return pod.stream().map(each -> each.of(resource)).mapToLong(part).sum();
    }

    /** The least that any quota has left of a count such as {@code pods}, or of an amount such as {@code limits.cpu}. One with a scope may not apply, and is left out. */
    public long left(String key) {
        String resource = key.substring(key.lastIndexOf('.') + 1);
        return quotas.stream()
                .filter(quota -> !quota.at("spec", "scopes").exists()
                        && !quota.at("spec", "scopeSelector").exists())
                .filter(quota -> quota.at("spec", "hard", key).exists())
                .mapToLong(quota -> Resources.amount(quota.text("spec", "hard", key), resource)
                        - Math.max(0, Resources.amount(quota.text("status", "used", key), resource)))
                .reduce(Range.MOST, Math::min);
    }

    /** What a container gets where it states nothing. */
    public Sizes defaults() {
        return ranges.stream()
                .flatMap(each -> each.each("spec", "limits"))
                .map(item -> new Sizes(defaults(item, Resource.CPU), defaults(item, Resource.MEMORY)))
                .reduce(Sizes.NONE, Sizes::over);
    }

    private static Size defaults(Tree item, Resource resource) {
        return new Size(
                Math.max(0, resource.parse(item.text("defaultRequest", resource.key))),
                Math.max(0, resource.parse(item.text("default", resource.key))));
    }
}
