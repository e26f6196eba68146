package dev.ebb.operator.sizing.decide;

import dev.ebb.common.RequestAndLimit;
import dev.ebb.kube.resources.Bounds;
import dev.ebb.kube.resources.NamespaceLimits;
import dev.ebb.kube.resources.Resource;
import org.jspecify.annotations.Nullable;

/**
 * The sizes that one resource of one container may be given, by its guardrails, its namespace's LimitRanges and its
 * pod's QoS class. It never adds a limit unless a ratio asks for one.
 *
 * @param guaranteed whether the request must stay equal to the limit
 */
public record AllowedSizes(
        Resource resource,
        Guardrails rails,
        NamespaceLimits.Allowed allowed,
        RequestAndLimit current,
        boolean guaranteed) {
    /** Why no size is allowed, or null. */
    public @Nullable String conflict() {
        if (guaranteed && !movesLimit()) {
            return "its pods are Guaranteed, which a change of the request alone would end: set scalingPolicy to"
                    + " RequestsAndLimits";
        }
        if (guaranteed && rails.ratio() > 1) {
            return "its pods are Guaranteed, which limitRequestRatio would end";
        }
        if (movesLimit() && fixedRatio() > allowed.maxRatio()) {
            return "a LimitRange does not allow its limitRequestRatio";
        }
        return requests().isEmpty() || (movesLimit() && limits().isEmpty())
                ? "no size meets its guardrails, its present limit and the namespace's LimitRanges at once"
                : null;
    }

    private boolean movesLimit() {
        return rails.limitsToo() && (current.limit() > 0 || rails.ratio() > 0);
    }

    /** 0 if there is none. */
    private double fixedRatio() {
        return guaranteed ? 1 : rails.ratio();
    }

    private Bounds limits() {
        return rails.limits().range().and(allowed.range());
    }

    private Bounds requests() {
        Bounds own = rails.requests().range().and(allowed.range());
        if (!movesLimit()) {
            return current.limit() == 0
                    ? own
                    : own.atMost((double) current.limit()).atLeast(current.limit() / allowed.maxRatio());
        }
        return fixedRatio() > 0
                ? own.and(rails.requestsAt(fixedRatio(), limits()))
                : own.atMost((double) limits().max()).atLeast(limits().min() / allowed.maxRatio());
    }

    /** The allowed size that is nearest to a need. There must be no {@link #conflict}. */
    public RequestAndLimit target(RequestAndLimit need) {
        if (!movesLimit()) {
            return new RequestAndLimit(requests().nearest(need.request()), current.limit());
        }
        if (fixedRatio() > 0) {
            long request = requests().nearest(Math.max(need.request(), resource.round(need.limit() / fixedRatio())));
            return new RequestAndLimit(request, limitsAbove(request).nearest(Math.round(request * fixedRatio())));
        }
        long request = requests().nearest(need.request());
        double kept = (double) request * current.limit() / Math.max(1, current.request());
        long limit = limits().nearest(Math.max(need.limit(), resource.round(kept)));
        if (limit > request * allowed.maxRatio()) {
            long cover = limits().nearest(need.limit());
            request = requests().nearest(Math.max(request, resource.round(cover / allowed.maxRatio())));
        }
        return new RequestAndLimit(request, limitsAbove(request).nearest(limit));
    }

    private Bounds limitsAbove(long request) {
        Bounds range = limits().atLeast((double) request);
        // A quotient that was rounded may leave the product a hair short.
        return range.atMost(Math.max((double) range.min(), request * allowed.maxRatio()));
    }

    public boolean allows(RequestAndLimit size) {
        if (!requests().has(size.request())) {
            return false;
        }
        return movesLimit()
                ? limitsAbove(size.request()).has(size.limit())
                        && (fixedRatio() == 0 || Math.abs(size.limit() - size.request() * fixedRatio()) <= 1)
                : size.limit() == current.limit();
    }

    /** As much of the way to a target as is worth a change. A size outside the guardrails always is. */
    public RequestAndLimit step(RequestAndLimit target, RequestAndLimit need) {
        if (!allows(current)) {
            return target;
        }
        boolean request = rails.requests().isWorth(current.request(), target.request());
        boolean limit = rails.limits().hasThreshold()
                ? rails.limits().isWorth(current.limit(), target.limit())
                : request
                        || (current.limit() < need.limit()
                                && rails.requests().isWorth(current.limit(), target.limit()));
        RequestAndLimit mixed =
                new RequestAndLimit((request ? target : current).request(), (limit ? target : current).limit());
        return allows(mixed) ? mixed : current;
    }
}
