package dev.ebb.api.scaler;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.ebb.api.UniqueItems;
import dev.ebb.kube.meta.Condition;
import dev.ebb.kube.resources.ContainerResources;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A WorkloadScaler's status. */
public record ScalerStatus(
        String reason,
        String message,
        long observedGeneration,
        @UniqueItems(keys = "type") List<Condition> conditions,

        @JsonPropertyDescription("The WorkloadScalerRule that fills in absent fields.")
        String defaultsFrom,

        @Nullable Recommended recommendation,

        @JsonPropertyDescription("The last change.") @Nullable
        AppliedChange applied,

        @JsonPropertyDescription("How the last change has fared.") @Nullable
        Trial trial,

        @JsonPropertyDescription("No size is cut below these, as that was tried and undone.") @ContainerSizes.AsList
        Map<String, ContainerResources> floors,

        @JsonPropertyDescription("The sizes before its first change, from which savings are counted.")
        @ContainerSizes.AsList
        Map<String, ContainerResources> original) {
    public ScalerStatus {
        original = original.isEmpty() && trial != null ? trial.before() : original;
    }

    public record Recommended(Instant at, List<ForContainer> containers) {}

    public record ForContainer(
            String name,

            @JsonPropertyDescription("How long its history is.")
            String observed,

            @JsonPropertyDescription("How much of that it was in use.")
            String inUse,

            ForResource cpu,
            ForResource memory) {}

    public record ForResource(
            @JsonPropertyDescription("Absent if nothing is recommended.")
            String request,

            String limit,
            String currentRequest,
            String currentLimit,
            String evidence) {}
}
