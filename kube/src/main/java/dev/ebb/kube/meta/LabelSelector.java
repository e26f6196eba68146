package dev.ebb.kube.meta;

import dev.ebb.kube.KubeJson;
import dev.ebb.kube.Tree;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Map;

/** A Kubernetes label selector. An empty one matches everything. */
public record LabelSelector(
        Map<String, String> matchLabels, @Size(max = 20) List<Expression> matchExpressions) {
    public static final LabelSelector ALL = new LabelSelector(Map.of(), List.of());

    public enum Operator {
        In,
        NotIn,
        Exists,
        DoesNotExist
    }

    @ValidationRule(
            value = "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)",
            message = "In and NotIn need values, and the other operators take none")
    public record Expression(@Required String key, @Required Operator operator, List<String> values) {
        boolean matches(Map<String, String> labels) {
            boolean in = labels.get(key) instanceof String value && values.contains(value);
            return switch (operator) {
                case In -> in;
                case NotIn -> !in;
                case Exists -> labels.containsKey(key);
                case DoesNotExist -> !labels.containsKey(key);
            };
        }
    }

    public static LabelSelector read(Tree selector) {
        return KubeJson.read(selector, LabelSelector.class);
    }

    public boolean matches(Map<String, String> labels) {
        return labels.entrySet().containsAll(matchLabels.entrySet())
                && matchExpressions.stream().allMatch(each -> each.matches(labels));
    }
}
