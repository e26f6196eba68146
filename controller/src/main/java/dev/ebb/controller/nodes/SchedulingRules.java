package dev.ebb.controller.nodes;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import com.google.common.primitives.Longs;
import dev.ebb.inventory.NodeSpec;
import dev.ebb.inventory.Pod;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.LabelSelector;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The constraints of a pod that the scheduler never breaks. Preferences are left out. */
record SchedulingRules(Tree spec, List<PodTerm> affinity, List<PodTerm> antiAffinity, List<Spread> spreads) {
    /** It tolerates every taint. */
    static final SchedulingRules ANYWHERE = new SchedulingRules(
            new Tree(Map.of("tolerations", List.of(Map.of("operator", "Exists")))), List.of(), List.of(), List.of());

    private static final String REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";

    /** Some pods, and the node label whose values are their domains. */
    record PodTerm(Set<String> namespaces, LabelSelector selector, String topologyKey) {}

    record Spread(PodTerm term, int maxSkew, int minDomains) {}

    /** {@code namespaces} has the labels of each. */
    static SchedulingRules of(Pod pod, Map<String, Map<String, String>> namespaces) {
        Tree spec = pod.placement().constraints();
        Function<String, List<PodTerm>> terms = kind -> spec.each("affinity", kind, REQUIRED)
                .map(term -> term(term, pod, namespaces))
                .toList();
        return new SchedulingRules(
                spec,
                terms.apply("podAffinity"),
                terms.apply("podAntiAffinity"),
                spec.each("topologySpreadConstraints")
                        .filter(each -> !each.text("whenUnsatisfiable").equals("ScheduleAnyway"))
                        .map(each -> new Spread(term(each, pod, namespaces), (int) each.number("maxSkew"), (int)
                                each.number("minDomains")))
                        .toList());
    }

    private static PodTerm term(Tree term, Pod pod, Map<String, Map<String, String>> all) {
        Set<String> namespaces = new HashSet<>(term.texts("namespaces"));
        if (term.at("namespaceSelector").exists()) {
            namespaces.addAll(Maps.filterValues(all, LabelSelector.read(term.at("namespaceSelector"))::matches)
                    .keySet());
        } else if (namespaces.isEmpty()) {
            namespaces.add(pod.namespace());
        }
        LabelSelector given = LabelSelector.read(term.at("labelSelector"));
        Map<String, String> labels = new HashMap<>(given.matchLabels());
        labels.putAll(Maps.filterKeys(pod.labels(), term.texts("matchLabelKeys")::contains));
        return new PodTerm(
                // With no selector at all, it matches no pod.
                term.at("labelSelector").exists() ? Set.copyOf(namespaces) : Set.of(),
                new LabelSelector(Map.copyOf(labels), given.matchExpressions()),
                term.text("topologyKey"));
    }

    Stream<PodTerm> terms() {
        return Streams.concat(
                affinity.stream(), antiAffinity.stream(), spreads.stream().map(Spread::term));
    }

    boolean selects(String node, Map<String, String> labels) {
        return labels.entrySet().containsAll(spec.labels("nodeSelector").entrySet())
                && matchesAny(
                        spec.each("affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms")
                                .toList(),
                        node,
                        labels);
    }

    /** No terms match every node, and an empty one none. */
    static boolean matchesAny(List<Tree> terms, String node, Map<String, String> labels) {
        return terms.isEmpty()
                || terms.stream()
                        .anyMatch(term -> !term.children().isEmpty()
                                && term.each("matchExpressions")
                                        .allMatch(each -> matches(each, labels.get(each.text("key"))))
                                && term.each("matchFields").allMatch(each -> matches(each, node)));
    }

    private static boolean matches(Tree requirement, @Nullable String value) {
        List<String> values = requirement.texts("values");
        return switch (requirement.text("operator")) {
            case "In" -> value != null && values.contains(value);
            case "NotIn" -> value == null || !values.contains(value);
            case "Exists" -> value != null;
            case "DoesNotExist" -> value == null;
            case "Gt" -> compare(value, values) > 0;
            case "Lt" -> compare(value, values) < 0;
            default -> false;
        };
    }

    private static int compare(@Nullable String value, List<String> bounds) {
        return Longs.tryParse(Strings.nullToEmpty(value)) instanceof Long number
                        && Longs.tryParse(String.join(",", bounds)) instanceof Long bound
                ? number.compareTo(bound)
                : 0;
    }

    boolean tolerates(NodeSpec.Taint taint) {
        return spec.each("tolerations")
                .anyMatch(each -> each.at("effect").or(taint.effect()).equals(taint.effect())
                        && each.at("key").or(taint.key()).equals(taint.key())
                        && (each.text("operator").equals("Exists")
                                || each.text("value").equals(taint.value())));
    }
}
