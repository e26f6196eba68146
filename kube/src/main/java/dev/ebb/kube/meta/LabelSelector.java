package dev.ebb.kube.meta;

import com.google.common.base.Splitter;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A Kubernetes label selector. An empty one matches everything. */
public record LabelSelector(
        Map<String, String> matchLabels, @Size(max = 20) List<Expression> matchExpressions) {
    public static final LabelSelector ALL = new LabelSelector(Map.of(), List.of());

    private static final Pattern TERM = Pattern.compile("!\\s*(?<absent>[\\w./-]+)|(?<key>[\\w./-]+)"
            + "(?:\\s*(?<sign>==?|!=)\\s*(?<value>[\\w.-]*)|\\s+(?<set>in|notin)\\s*\\((?<values>[\\w., -]+)\\))?");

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

    /** As kubectl's {@code -l} takes it. Throws an {@link IllegalArgumentException} if it is malformed. */
    public static LabelSelector parse(String text) {
        return new LabelSelector(
                Map.of(),
                Splitter.onPattern(",(?![^(]*\\))")
                        .trimResults()
                        .splitToStream(text)
                        .map(LabelSelector::term)
                        .toList());
    }

    private static Expression term(String text) {
        Matcher term = TERM.matcher(text);
        if (!term.matches()) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not a label selector, such as team=shop or 'tier in (a,b)'");
        }
        if (term.group("absent") instanceof String key) {
            return new Expression(key, Operator.DoesNotExist, List.of());
        }
        if (term.group("set") instanceof String set) {
            return new Expression(
                    term.group("key"),
                    set.equals("in") ? Operator.In : Operator.NotIn,
                    Splitter.on(',').trimResults().splitToList(term.group("values")));
        }
        return term.group("sign") instanceof String sign
                ? new Expression(
                        term.group("key"),
                        sign.equals("!=") ? Operator.NotIn : Operator.In,
                        List.of(term.group("value")))
                : new Expression(term.group("key"), Operator.Exists, List.of());
    }

    public boolean matches(Map<String, String> labels) {
        return labels.entrySet().containsAll(matchLabels.entrySet())
                && matchExpressions.stream().allMatch(each -> each.matches(labels));
    }

    /** As a Service selects. It is asked of each Service and pod of a namespace, so it makes no entries to compare. */
    public static boolean hasAll(Map<String, String> labels, Map<String, String> wanted) {
        boolean[] all = {true};
        wanted.forEach((key, value) -> all[0] = all[0] && value.equals(labels.get(key)));
        return all[0];
    }
}
