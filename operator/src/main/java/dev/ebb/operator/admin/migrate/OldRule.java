package dev.ebb.operator.admin.migrate;

import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleName;
import dev.ebb.kube.json.Tree;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A single-workload rule. Reading a part that is malformed throws a {@link NotConvertible}. */
record OldRule(RuleName id, Tree spec) {
    static final String API_VERSION = "ccm.harness.io/v1";

    private static final Duration DEFAULT_IDLE = Duration.ofMinutes(15);

    /** The most that the CustomResourceDefinition's days can say. */
    private static final int MAX_MINUTES = 9_999 * 24 * 60;

    private static final Pattern KNOWN = Pattern.compile("service\\.(name|port)|ingress\\.(name|controllerName)"
            + "|workloadName|workloadType|idleTimeMins|enabled|hideProgressPage|dependencies\\[\\d+]\\."
            + "(wait|selector\\.(ruleName|namespace|workload\\.(name|namespace|type)))");

    /** Gives an old rule the apiVersion that a file left out. Ebb's kind has the same name, but needs other fields. */
    static Tree recognize(Tree object) {
        boolean old = object.text("kind").equals(Rule.KIND)
                && !object.at("spec", "workloads").exists()
                && !object.at("spec", "selector").exists();
        return old ? object.over(new Tree(Map.of("apiVersion", API_VERSION))) : object;
    }

    static OldRule read(Tree object, String fallbackNamespace) {
        return new OldRule(
                new RuleName(object.at("metadata", "namespace").or(fallbackNamespace), object.text("metadata", "name")),
                object.at("spec"));
    }

    Duration idleAfter() {
        if (!spec.at("idleTimeMins").exists()) {
            return DEFAULT_IDLE;
        }
        String minutes = spec.text("idleTimeMins");
        if (!minutes.matches("[1-9]\\d{0,8}") || Integer.parseInt(minutes) > MAX_MINUTES) {
            throw new NotConvertible(
                    "idleTimeMins '" + minutes + "' is not a number of minutes from 1 to " + MAX_MINUTES);
        }
        return Duration.ofMinutes(Integer.parseInt(minutes));
    }

    boolean hidesPage() {
        return flag("hideProgressPage", false);
    }

    boolean isEnabled() {
        return flag("enabled", true);
    }

    /** Also if that can't be read. */
    boolean mayBeDisabled() {
        try {
            return !isEnabled();
        } catch (NotConvertible _) {
            return true;
        }
    }

    // kubectl reads YAML 1.1, which has all these spellings.
    private boolean flag(String field, boolean absent) {
        if (!spec.at(field).exists()) {
            return absent;
        }
        return switch (spec.text(field).toLowerCase(Locale.ROOT)) {
            case "true", "yes", "y", "on" -> true;
            case "false", "no", "n", "off" -> false;
            default -> throw new NotConvertible(field + " '" + spec.at(field).value() + "' is neither true nor false");
        };
    }

    /** Whether a dependency's selector says nothing but a namespace. */
    static boolean namesOnlyANamespace(Tree selector) {
        List<String> fields = leaves("", selector).toList();
        return !fields.isEmpty() && List.of("namespace", "workload.namespace").containsAll(fields);
    }

    List<Tree> dependencies() {
        try {
            return spec.each("dependencies").toList();
        } catch (IllegalArgumentException e) {
            throw new NotConvertible(String.valueOf(e.getMessage()));
        }
    }

    /** The paths of the values that such a rule is not known to have. */
    List<String> unknownFields() {
        return leaves("", spec)
                .filter(path -> !KNOWN.matcher(path).matches())
                .sorted()
                .toList();
    }

    private static Stream<String> leaves(String path, Tree tree) {
        return switch (tree.value()) {
            case Map<?, ?> _ ->
                tree.children().entrySet().stream()
                        .flatMap(
                                child -> leaves((path.isEmpty() ? "" : path + ".") + child.getKey(), child.getValue()));
            case List<?> items ->
                IntStream.range(0, items.size())
                        .boxed()
                        .flatMap(index -> leaves(path + "[" + index + "]", new Tree(items.get(index))));
            case null, default -> tree.text().isEmpty() ? Stream.empty() : Stream.of(path);
        };
    }
}
