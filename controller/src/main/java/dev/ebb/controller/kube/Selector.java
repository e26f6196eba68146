package dev.ebb.controller.kube;

import dev.ebb.inventory.kube.Tree;
import java.util.List;
import java.util.Map;

/** A Kubernetes label selector. An empty one matches everything. */
public record Selector(Map<String, String> labels, List<Expression> expressions) {
    public record Expression(String key, String operator, List<String> values) {}

    public static Selector read(Tree selector) {
        return new Selector(
                selector.labels("matchLabels"),
                selector.each("matchExpressions")
                        .map(each -> new Expression(each.text("key"), each.text("operator"), each.texts("values")))
                        .toList());
    }

    public boolean matches(Map<String, String> object) {
        return object.entrySet().containsAll(labels.entrySet())
                && expressions.stream().allMatch(each -> {
                    boolean in = object.get(each.key) instanceof String value && each.values.contains(value);
                    return switch (each.operator) {
                        case "In" -> in;
                        case "NotIn" -> !in;
                        case "Exists" -> object.containsKey(each.key);
                        case "DoesNotExist" -> !object.containsKey(each.key);
                        default -> false;
                    };
                });
    }
}
