package dev.ebb.api.scaler;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.ebb.api.DurationText;
import dev.ebb.api.ObjectNames;
import dev.ebb.api.UniqueItems;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.LabelSelector;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A WorkloadScalerRule's spec. */
public record ScalerRuleSpec(
        @JsonPropertyDescription(
                "The namespaces whose workloads it selects. A name may end in *, which takes in no system namespace.")
        @Required
        @Size(min = 1, max = 100)
        List<@Size(min = 1, max = 64) @Pattern(ObjectNames.NAMESPACES) String> namespaces,

        @JsonPropertyDescription("Of those namespaces, only the ones with these labels.") @Nullable
        LabelSelector namespaceSelector,

        @JsonPropertyDescription("The kinds that it selects. Default all four.") @UniqueItems
        List<SizedKind> kinds,

        @JsonPropertyDescription("Workloads by their own labels. Default all.") @JsonSetter(nulls = Nulls.AS_EMPTY)
        LabelSelector selector,

        @JsonPropertyDescription("The mode of the scalers that it makes.") @Required
        ScalerSpec.UpdateMode updateMode,

        @JsonPropertyDescription(
                "For the absent fields of the scalers of the workloads that it selects, whoever made them.")
        @JsonSetter(nulls = Nulls.AS_EMPTY)
        Defaults defaults) {
    /** A Job can't be changed, and is soon gone. */
    public enum SizedKind {
        Deployment,
        StatefulSet,
        DaemonSet,
        CronJob;

        public Kind kind() {
            return Objects.requireNonNull(Kind.named(name()));
        }
    }

    public record Defaults(
            @DurationText String interval,
            @Min(1) @Nullable Integer minReplicas,
            @JsonSetter(nulls = Nulls.AS_EMPTY) ScalerSpec.Replicas replicas,

            @JsonPropertyDescription("As the policy for the container *.") @JsonSetter(nulls = Nulls.AS_EMPTY)
            ContainerPolicy containerPolicy) {
        public static final Defaults NONE = KubeJson.read(Tree.ABSENT, Defaults.class);
    }
}
