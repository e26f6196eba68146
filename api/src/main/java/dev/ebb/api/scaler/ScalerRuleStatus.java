package dev.ebb.api.scaler;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.ebb.api.UniqueItems;
import dev.ebb.kube.meta.Condition;
import java.util.List;

/** A WorkloadScalerRule's status. */
public record ScalerRuleStatus(
        @JsonPropertyDescription("How many it has made.") long scalers,
        long observedGeneration,
        @UniqueItems(keys = "type") List<Condition> conditions) {}
