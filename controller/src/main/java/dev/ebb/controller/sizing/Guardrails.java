package dev.ebb.controller.sizing;

import com.google.common.primitives.Doubles;
import dev.ebb.controller.resources.Range;
import dev.ebb.controller.resources.Resource;
import dev.ebb.inventory.kube.Tree;
import java.util.stream.Stream;

/**
 * What a scaler allows for one resource of one container.
 *
 * @param ratio of the limit to the request; 0 if none is set
 */
record Guardrails(Goal goal, boolean limitsToo, Bounds requests, Bounds limits, double ratio) {
    private static final double DEFAULT_PERCENT = 10;

    /** For a request or a limit. A threshold that is not set is negative. */
    record Bounds(Range range, long delta, double deltaPercent) {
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
    static Guardrails read(Tree policy, Resource resource, String field) {
        String goal = policy.at("scalingGoal").or(Goal.BALANCED.text);
        boolean limitsToo = policy.at("scalingPolicy")
                .or(resource == Resource.CPU ? "RequestsOnly" : "RequestsAndLimits")
                .equals("RequestsAndLimits");
        Guardrails rails = new Guardrails(
                Stream.of(Goal.values())
                        .filter(each -> each.text.equals(goal))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException(field + ".scalingGoal is not known")),
                limitsToo,
                bounds(policy.at("requests"), resource, field + ".requests"),
                bounds(policy.at("limits"), resource, field + ".limits"),
                number(policy.at("limits", "limitRequestRatio"), 0, 1, 1000, field + ".limits.limitRequestRatio"));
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
    Range requestsAt(double times, Range limit) {
        return requests.range.atLeast(limit.min() / times).atMost(limit.max() / times);
    }

    private static Bounds bounds(Tree bounds, Resource resource, String field) {
        long min = amount(bounds.at("min"), resource, field + ".min");
        long max = amount(bounds.at("max"), resource, field + ".max");
        if (max == 0 || (max > 0 && min > max)) {
            throw new IllegalArgumentException(field + (max == 0 ? ".max is zero" : ".min is above max"));
        }
        Tree thresholds = bounds.at("metricThresholds");
        return new Bounds(
                new Range(Math.max(1, min), max < 0 ? Range.MOST : max),
                amount(thresholds.at("delta"), resource, field + ".metricThresholds.delta"),
                number(thresholds.at("deltaPercent"), -1, 0, 10_000, field + ".metricThresholds.deltaPercent"));
    }

    /** Quoted or not. */
    private static double number(Tree number, double absent, int least, int most, String field) {
        if (!number.exists()) {
            return absent;
        }
        if (!(Doubles.tryParse(number.text()) instanceof Double value && value >= least && value <= most)) {
            throw new IllegalArgumentException(
                    "%s '%s' is no number from %d to %d".formatted(field, number.text(), least, most));
        }
        return value;
    }

    private static long amount(Tree quantity, Resource resource, String field) {
        long amount = resource.parse(quantity.text());
        if (quantity.exists() && amount < 0) {
            throw new IllegalArgumentException(field + " '" + quantity.text() + "' is no quantity such as 250m or 1Gi");
        }
        return amount;
    }
}
