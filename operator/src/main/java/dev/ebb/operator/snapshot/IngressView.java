package dev.ebb.operator.snapshot;

import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * An Ingress. To put the waker in its path, Ebb adds {@link #SUFFIX} to the name of a backend's Service and changes
 * nothing else, so the Ingress itself says how to put it back.
 *
 * @param className empty if it names none
 * @param backends the Service at each JSON pointer
 */
public record IngressView(String namespace, String name, String className, Map<String, String> backends) {
    public static final String SUFFIX = "-ebb-proxy";

    public static IngressView read(Tree ingress) {
        Map<String, String> backends = new TreeMap<>();
        backends.put("/spec/defaultBackend/service/name", ingress.text("spec", "defaultBackend", "service", "name"));
        List<Tree> rules = ingress.each("spec", "rules").toList();
        for (int rule = 0; rule < rules.size(); rule++) {
            List<Tree> paths = rules.get(rule).each("http", "paths").toList();
            for (int path = 0; path < paths.size(); path++) {
                backends.put(
                        "/spec/rules/" + rule + "/http/paths/" + path + "/backend/service/name",
                        paths.get(path).text("backend", "service", "name"));
            }
        }
        backends.values().removeIf(String::isEmpty);
        Tree metadata = ingress.at("metadata");
        return new IngressView(
                metadata.text("namespace"),
                metadata.text("name"),
                metadata.at("annotations", "kubernetes.io/ingress.class").or(ingress.text("spec", "ingressClassName")),
                backends);
    }

    public static String original(String service) {
        return service.endsWith(SUFFIX) ? service.substring(0, service.length() - SUFFIX.length()) : service;
    }

    /** Those that it leads to, through the waker or not. */
    public Set<String> services() {
        return backends.values().stream().map(IngressView::original).collect(Collectors.toSet());
    }

    /** A JSON patch that fails if someone has changed one of those backends. Empty if there is nothing to do. */
    public List<Map<String, Object>> renaming(UnaryOperator<String> names) {
        List<Map<String, Object>> patch = new ArrayList<>();
        backends.forEach((pointer, service) -> {
            if (!names.apply(service).equals(service)) {
                patch.add(Map.of("op", "test", "path", pointer, "value", service));
                patch.add(Map.of("op", "replace", "path", pointer, "value", names.apply(service)));
            }
        });
        return patch;
    }

    public String path() {
        return Kind.INGRESS.path(namespace, name);
    }
}
