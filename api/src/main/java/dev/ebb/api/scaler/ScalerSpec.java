package dev.ebb.api.scaler;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.ebb.api.DurationText;
import dev.ebb.api.ObjectNames;
import dev.ebb.api.UniqueItems;
import dev.ebb.kube.meta.LabelSelector;
import dev.ebb.kube.resources.Resource;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A WorkloadScaler's spec as it is written. */
public record ScalerSpec(
        @JsonPropertyDescription(
                "A Deployment, StatefulSet, DaemonSet, Job, CronJob or custom kind, in the scaler's namespace and with no controller of its own.")
        @Required
        @JsonSetter(nulls = Nulls.AS_EMPTY)
        TargetRef targetRef,

        @Size(min = 1, max = 1) List<Optimize> optimize,

        @JsonPropertyDescription(
                "How often it recommends, and at most how often it makes a change unless the scaler is edited. Default 1d, at least 30s.")
        @DurationText
        String interval,

        @JsonSetter(nulls = Nulls.AS_EMPTY) Replicas replicas,
        @Required @JsonSetter(nulls = Nulls.AS_EMPTY) Resources resources) {
    public enum Optimize {
        @JsonProperty("resource")
        RESOURCE
    }

    public enum UpdateMode {
        Preview,
        Auto,
        InPlaceOrRecreate,
        Disabled
    }

    public enum Direction {
        TargetLowerThanRequests,
        TargetHigherThanRequests
    }

    public record TargetRef(
            @Required @Size(max = ObjectNames.MAX_NAME) @Pattern("^([a-z0-9]([a-z0-9.-]*[a-z0-9])?/)?[a-z0-9]+$")
            String apiVersion,

            @Required @Size(max = ObjectNames.MAX_KIND) @Pattern(ObjectNames.KIND)
            String kind,

            @Required @Size(max = ObjectNames.MAX_NAME) @Pattern(ObjectNames.NAME)
            String name,

            @JsonPropertyDescription("It must be the scaler's own.") @Size(max = 63)
            String namespace,

            @JsonPropertyDescription("For a custom kind, its pods or some of them. Default all that it owns.") @Nullable
            LabelSelector podSelector) {}

    @JsonClassDescription("Nothing is changed while the number of pods is outside these. Ebb does not set that number.")
    public record Replicas(
            @Min(0) @Nullable Integer min, @Min(1) @Nullable Integer max) {}

    public record Resources(
            @Required @JsonSetter(nulls = Nulls.AS_EMPTY) UpdatePolicy updatePolicy,
            @JsonSetter(nulls = Nulls.AS_EMPTY) ContainerPolicies resourcePolicy) {}

    public record UpdatePolicy(
            @JsonPropertyDescription(
                    "Preview only recommends. Auto changes the template. InPlaceOrRecreate resizes the pods.")
            @Required
            UpdateMode updateMode,

            @JsonPropertyDescription("Nothing is changed while it has pods, but fewer than this. Default 1.")
            @Min(1)
            @Nullable
            Integer minReplicas,

            @JsonPropertyDescription(
                    "A change is made only if, for each entry, some request of the entry's resources goes that way.")
            @Size(max = 2)
            List<EvictionRequirement> evictionRequirements) {
        public UpdatePolicy {
            updateMode = Objects.requireNonNullElse(updateMode, UpdateMode.Disabled);
        }
    }

    public record EvictionRequirement(
            @Required @Size(min = 1, max = 2) List<Resource> resources,
            @Required Direction changeRequirement) {
        public boolean isHigher() {
            return changeRequirement == Direction.TargetHigherThanRequests;
        }
    }

    public record ContainerPolicies(
            @JsonPropertyDescription(
                    "The guardrails of each container, by name. What one lacks is taken from the one named *.")
            @Size(max = 50)
            @UniqueItems(keys = "name")
            List<NamedPolicy> containerPolicies) {}

    public record NamedPolicy(
            @Required @Size(max = 63) @Pattern("^\\*$|" + ObjectNames.NAME)
            String name,

            @JsonSetter(nulls = Nulls.AS_EMPTY) ContainerPolicy.ResourcePolicy cpu,
            @JsonSetter(nulls = Nulls.AS_EMPTY) ContainerPolicy.ResourcePolicy memory) {
        public ContainerPolicy policy() {
            return new ContainerPolicy(cpu, memory);
        }
    }
}
