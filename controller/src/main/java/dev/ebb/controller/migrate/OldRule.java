package dev.ebb.controller.migrate;

import dev.ebb.controller.rules.Rule;
import dev.ebb.inventory.kube.Tree;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A single-workload rule. Reading a part that is malformed throws a {@link Skipped}. */
record OldRule(Rule.Name id, Tree spec) {
    static final String API_VERSION = "ccm.harness.io/v1";

    private static final Duration DEFAULT_IDLE = Duration.ofMinutes(15);

    /** The most that the CustomResourceDefinition's days can say. */
    private static final int MAX_MINUTES = 9_999 * 24 * 60;

    private static final Pattern KNOWN = Pattern.compile("service\\.(name|port)|ingress\\.(name|controllerName)"
            + "|workloadName|workloadType|idleTimeMins|hideProgressPage|dependencies\\[\\d+]\\."
            + "(wait|selector\\.(ruleName|namespace|workload\\.(name|namespace|type)))");

    static OldRule read(Tree object, String fallbackNamespace) {
        return new OldRule(
                new Rule.Name(
                        object.at("metadata", "namespace").or(fallbackNamespace), object.text("metadata", "name")),
                object.at("spec"));
    }

    Duration idleAfter() {
        if (!spec.at("idleTimeMins").exists()) {
            return DEFAULT_IDLE;
        }
        String minutes = spec.text("idleTimeMins");
        if (!minutes.matches("[1-9]\\d{0,8}") || Integer.parseInt(minutes) > MAX_MINUTES) {
            throw new Skipped("idleTimeMins '" + minutes + "' is not a number of minutes from 1 to " + MAX_MINUTES);
        }
        return Duration.ofMinutes(Integer.parseInt(minutes));
    }

    boolean hidesPage() {
        if (spec.at("hideProgressPage").exists()
                && !spec.text("hideProgressPage").matches("(?i)true|false|yes|no|on|off")) {
            throw new Skipped("hideProgressPage is neither true nor false");
        }
        // kubectl reads YAML 1.1, which has these too.
        return spec.text("hideProgressPage").matches("(?i)true|yes|on");
    }

    List<Tree> dependencies() {
        try {
            return spec.each("dependencies").toList();
        } catch (IllegalArgumentException e) {
            throw new Skipped(String.valueOf(e.getMessage()));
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
