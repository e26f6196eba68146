package dev.ebb.operator.sizing.decide;

import com.google.common.primitives.Doubles;
import dev.ebb.api.scaler.ContainerPolicy;
import dev.ebb.kube.resources.Bounds;
import dev.ebb.kube.resources.Resource;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a scaler allows for one resource of one container.
 *
 * @param ratio of the limit to the request; 0 if none is set
 */
public record Guardrails(Goal goal, boolean limitsToo, Allowance requests, Allowance limits, double ratio) {
    private static final double DEFAULT_PERCENT = 10;

    /** For a request or a limit. A threshold that is not set is negative. */
    public record Allowance(Bounds range, long delta, double deltaPercent) {
        boolean hasThreshold() {
            return delta >= 0 || deltaPercent >= 0;
        }

        /** Whether a change reaches every threshold that is set. */
        boolean isWorth(long from, long to) {
            long change = Math.abs(to - from);
            return change > 0
                    && change >= delta
                    && change * 100.0 >= from * (hasThreshold() ? deltaPercent : DEFAULT_PERCENT);
        }
    }

    /** Throws an {@link IllegalArgumentException} that names the field, below {@code field}, that is at fault. */
    static Guardrails of(ContainerPolicy.ResourcePolicy policy, Resource resource, String field) {
        boolean limitsToo = policy.scalingPolicy() == null
                ? resource == Resource.MEMORY
                : policy.scalingPolicy() == ContainerPolicy.ScalingPolicy.RequestsAndLimits;
        Guardrails rails = new Guardrails(
                Goal.of(policy.scalingGoal()),
                limitsToo,
                bounds(policy.requests(), resource, field + ".requests"),
                bounds(policy.limits(), resource, field + ".limits"),
                number(
                        policy.limits().limitRequestRatio(),
                        0,
                        1,
                        ContainerPolicy.MAX_RATIO,
                        field + ".limits.limitRequestRatio"));
        if (rails.requests.range.min() > rails.limits.range.max()) {
            throw new IllegalArgumentException(field + ".requests.min is above limits.max");
        }
        if (rails.ratio > 0 && rails.requestsAt(rails.ratio, rails.limits.range).isEmpty()) {
            throw new IllegalArgumentException(
                    field + ".limits.limitRequestRatio puts every request within its bounds at a limit outside those");
        }
        return rails;
    }

    /** The requests that have their limit, at this ratio, within a range. */
    Bounds requestsAt(double times, Bounds limit) {
        return requests.range.atLeast(limit.min() / times).atMost(limit.max() / times);
    }

    private static Allowance bounds(ContainerPolicy.Range bounds, Resource resource, String field) {
        long min = amount(bounds.min(), resource, field + ".min");
        long max = amount(bounds.max(), resource, field + ".max");
        if (max == 0 || (max > 0 && min > max)) {
            throw new IllegalArgumentException(field + (max == 0 ? ".max is zero" : ".min is above max"));
        }
        ContainerPolicy.Thresholds thresholds = bounds.metricThresholds();
        return new Allowance(
                new Bounds(Math.max(1, min), max < 0 ? Bounds.MOST : max),
                amount(thresholds.delta(), resource, field + ".metricThresholds.delta"),
                number(
                        thresholds.deltaPercent(),
                        -1,
                        0,
                        ContainerPolicy.MAX_PERCENT,
                        field + ".metricThresholds.deltaPercent"));
    }

    /** Quoted or not. */
    private static double number(@Nullable Object number, double absent, int least, int most, String field) {
        if (number == null) {
            return absent;
        }
        if (!(Doubles.tryParse(number.toString()) instanceof Double value && value >= least && value <= most)) {
            throw new IllegalArgumentException(
                    "%s '%s' is no number from %d to %d".formatted(field, number.toString(), least, most));
        }
        return value;
    }

    private static long amount(@Nullable Object quantity, Resource resource, String field) {
        long amount = resource.parse(Objects.toString(quantity, ""));
        if (quantity != null && amount < 0) {
            throw new IllegalArgumentException(field + " '" + quantity + "' is no quantity such as 250m or 1Gi");
        }
        return amount;
    }
}
