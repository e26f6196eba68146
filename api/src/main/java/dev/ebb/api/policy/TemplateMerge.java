package dev.ebb.api.policy;

import dev.ebb.kube.json.Tree;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A rule's spec once it follows its policy's template. A field that its owner has changed stays, and so do the items
 * that they have added to a list or taken from it. All of it is JSON, as maps, lists and scalars.
 *
 * @param given the part of it that is the policy's, to compare the next time
 */
public record TemplateMerge(@Nullable Object spec, @Nullable Object given) {
    /** {@code given} is from the last time. */
    public static TemplateMerge of(@Nullable Object given, @Nullable Object present, @Nullable Object template) {
        if (Objects.equals(given, present)) {
            return new TemplateMerge(template, template);
        }
        if (present instanceof Map<?, ?>) {
            return ofFields(new Tree(given), new Tree(present), new Tree(template));
        }
        return present instanceof List<?> || given instanceof List<?>
                ? ofItems(items(given), items(present), items(template))
                : new TemplateMerge(present, given);
    }

    private static TemplateMerge ofFields(Tree given, Tree present, Tree template) {
        Map<String, Object> spec = new HashMap<>();
        Map<String, Object> next = new HashMap<>();
        Stream.of(given, present, template)
                .flatMap(each -> each.children().keySet().stream())
                .distinct()
                .forEach(name -> {
                    TemplateMerge field = of(
                            given.at(name).value(),
                            present.at(name).value(),
                            template.at(name).value());
                    spec.compute(name, (_, _) -> field.spec);
                    next.compute(name, (_, _) -> field.given);
                });
        return new TemplateMerge(spec, next.isEmpty() && !template.exists() ? null : next);
    }

    private static TemplateMerge ofItems(List<?> given, List<?> present, List<?> template) {
        List<?> added = present.stream().filter(each -> !given.contains(each)).toList();
        List<?> next = template.stream().filter(each -> !added.contains(each)).toList();
        // What stays keeps its order, which may be its owner's.
        List<?> spec = Stream.concat(
                        present.stream().filter(each -> added.contains(each) || template.contains(each)),
                        next.stream().filter(each -> !given.contains(each)))
                .toList();
        return new TemplateMerge(spec.isEmpty() ? null : spec, next.isEmpty() ? null : next);
    }

    private static List<?> items(@Nullable Object list) {
        return list instanceof List<?> items ? items : List.of();
    }

    /** The JSON merge patch that turns the present spec into this one. */
    public @Nullable Object patch(@Nullable Object present) {
        if (!(spec instanceof Map<?, ?> && present instanceof Map<?, ?>)) {
            return spec;
        }
        Map<String, @Nullable Object> fields = new HashMap<>();
        new Tree(present).children().keySet().forEach(name -> fields.put(name, null));
        new Tree(spec)
                .children()
                .forEach((name, field) -> fields.put(
                        name,
                        new TemplateMerge(field.value(), null)
                                .patch(new Tree(present).at(name).value())));
        return fields;
    }
}
