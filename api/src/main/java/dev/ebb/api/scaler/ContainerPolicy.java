package dev.ebb.api.scaler;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.ebb.kube.resources.Resource;
import org.jspecify.annotations.Nullable;

/** The guardrails of a container. */
public record ContainerPolicy(
        @JsonSetter(nulls = Nulls.AS_EMPTY) ResourcePolicy cpu,
        @JsonSetter(nulls = Nulls.AS_EMPTY) ResourcePolicy memory) {
    public enum ScalingGoal {
        Economy,
        Balanced,
        Safe
    }

    public enum ScalingPolicy {
        RequestsOnly,
        RequestsAndLimits
    }

    public record ResourcePolicy(
            @JsonPropertyDescription("How much room is left above what it has used. Default Balanced.") @Nullable
            ScalingGoal scalingGoal,

            @JsonPropertyDescription(
                    "Default RequestsOnly for CPU, and RequestsAndLimits for memory. With the first, a request stays at or below the present limit.")
            @Nullable
            ScalingPolicy scalingPolicy,

            @JsonPropertyDescription(
                    "The bounds of the request. A size outside them is corrected whatever the thresholds.")
            @JsonSetter(nulls = Nulls.AS_EMPTY)
            Requests requests,

            @JsonPropertyDescription("The same for the limit, with RequestsAndLimits.")
            @JsonSetter(nulls = Nulls.AS_EMPTY)
            Limits limits) {}

    /** What requests and limits have in common. */
    public sealed interface Range {
        @Nullable
        Object min();

        @Nullable
        Object max();

        Thresholds metricThresholds();
    }

    public record Requests(
            @QuotedOrNot @Nullable Object min,
            @QuotedOrNot @Nullable Object max,
            @JsonSetter(nulls = Nulls.AS_EMPTY) Thresholds metricThresholds)
            implements Range {}

    public record Limits(
            @QuotedOrNot @Nullable Object min,
            @QuotedOrNot @Nullable Object max,
            @JsonSetter(nulls = Nulls.AS_EMPTY) Thresholds metricThresholds,

            @JsonPropertyDescription(
                    "By default the present ratio, or more if the peak needs it. Only with this does a container that has no limit get one.")
            @QuotedOrNot(pattern = QuotedOrNot.NUMBER, min = 1, max = MAX_RATIO)
            @Nullable
            Object limitRequestRatio)
            implements Range {}

    @JsonClassDescription(
            "A change is made only if it reaches each that is set. With neither, a request takes 10% and a limit follows its request.")
    public record Thresholds(
            @QuotedOrNot @Nullable Object delta,

            @QuotedOrNot(pattern = QuotedOrNot.NUMBER, max = MAX_PERCENT) @Nullable
            Object deltaPercent) {}

    public static final int MAX_RATIO = 1000;
    public static final int MAX_PERCENT = 10_000;

    public ResourcePolicy of(Resource resource) {
        return resource == Resource.CPU ? cpu : memory;
    }
}
