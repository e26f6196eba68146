package dev.ebb.api.policy;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.ebb.api.ObjectNames;
import dev.ebb.api.rule.RuleSpec;
import dev.ebb.kube.meta.LabelSelector;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An AutoStoppingPolicy's spec. */
@ValidationRule(
        value = "has(self.namespaces) || has(self.namespaceSelector)",
        message = "must have namespaces or a namespaceSelector")
public record PolicySpec(
        @JsonPropertyDescription(
                "The namespaces that get a rule. A name may end in *. A system namespace never gets one.")
        @Size(min = 1, max = 100)
        List<@Size(min = 1, max = 64) @Pattern(ObjectNames.NAMESPACES) String> namespaces,

        @JsonPropertyDescription("Namespaces by their labels. With namespaces too, both must match.") @Nullable
        LabelSelector namespaceSelector,

        @JsonPropertyDescription("The spec of each rule, with the fields of an AutoStoppingRule's.") @Required
        RuleSpec template) {}
