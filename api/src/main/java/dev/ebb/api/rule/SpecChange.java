package dev.ebb.api.rule;

import dev.ebb.common.IgnoreRule;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import dev.ebb.v1.Peer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** A change to a rule's spec. {@code field} is a path with dots, and a {@code value} that is a list adds to what is there. */
public record SpecChange(String field, Object value) {
    public static final SpecChange NO_CLOCKWORK = new SpecChange("keepAwake.clockwork", false);
    public static final SpecChange NO_WEB_SOCKETS = new SpecChange("waker.webSocketsWake", false);

    /** From its {@link #text}. */
    public static Optional<SpecChange> parse(String text) {
        String[] parts = text.split(": ", 2);
        try {
            return Optional.ofNullable(parts.length == 2 ? KubeJson.mapper().readValue(parts[1], Object.class) : null)
                    .map(value -> new SpecChange(parts[0], value));
        } catch (JacksonException _) {
            return Optional.empty();
        }
    }

    /** Empty if no ignore rule can name the two. A {@code port} of 0 is any. */
    public static Optional<SpecChange> ignoring(Peer client, @Nullable Peer server, int port) {
        String from = IgnoreRule.naming(client);
        String to = server == null ? "" : IgnoreRule.naming(server);
        return from.isEmpty() || (server != null && to.isEmpty())
                ? Optional.empty()
                : Optional.of(new SpecChange(
                        "ignore", List.of(KubeJson.plain(new RuleSpec.Ignored(from, to, port == 0 ? null : port)))));
    }

    /** Such as {@code waker.healthPaths: ["/ping"]}. */
    public String text() {
        return field + ": " + KubeJson.canonical(value);
    }

    public boolean isIn(RuleSpec spec) {
        Object present = in(spec);
        return value instanceof List<?> added
                ? present instanceof List<?> items && items.containsAll(added)
                : value.equals(present);
    }

    private @Nullable Object in(RuleSpec spec) {
        return new Tree(KubeJson.plain(spec)).at(field.split("\\.")).value();
    }

    /** A JSON merge patch of the whole rule. That replaces lists, so it repeats what they have. */
    public static String patch(List<SpecChange> changes, RuleSpec spec) {
        Map<String, Object> values = new HashMap<>();
        for (SpecChange change : changes) {
            Object before = values.containsKey(change.field) ? values.get(change.field) : change.in(spec);
            values.put(
                    change.field,
                    change.value instanceof List<?> added && before instanceof List<?> items
                            ? Stream.concat(items.stream(), added.stream())
                                    .distinct()
                                    .toList()
                            : change.value);
        }
        Tree patch = Tree.ABSENT;
        for (var each : values.entrySet()) {
            Object nested = each.getValue();
            for (String name : List.of(("spec." + each.getKey()).split("\\.")).reversed()) {
                nested = Map.of(name, nested);
            }
            patch = new Tree(nested).over(patch);
        }
        return KubeJson.canonical(patch.value());
    }
}
