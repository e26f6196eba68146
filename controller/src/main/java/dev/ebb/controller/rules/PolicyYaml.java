package dev.ebb.controller.rules;

import com.google.common.collect.Maps;
import dev.ebb.controller.kube.Fields;
import dev.ebb.inventory.kube.Tree;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** The NetworkPolicies that Ebb asks users to add. It never writes one that selects their pods. */
final class PolicyYaml {
    private static final Map<String, Object> WAKER = Map.of("matchLabels", WakerDeployment.LABELS);

    private PolicyYaml() {}

    static String fromWaker(String namespace) {
        return manifest("egress", namespace, WAKER, "Egress", Map.of("to", List.of(Map.of("podSelector", Map.of()))));
    }

    static String toPods(String namespace, Exposure service, Map<String, String> pods) {
        List<Map<String, Object>> ports = service.ports().stream()
                .map(port -> Fields.of(
                        "protocol",
                        port.protocol(),
                        "port",
                        Tree.isPort(port.target()) ? Integer.valueOf(port.target()) : port.target()))
                .toList();
        return manifest(
                "to-" + service.name(),
                namespace,
                Map.of("matchLabels", pods),
                "Ingress",
                Fields.of("from", List.of(Map.of("podSelector", WAKER)), "ports", ports));
    }

    static String toWaker(CallerEgress from, Rule rule, List<Status.Route> routes) {
        Map<String, String> pods = Maps.filterKeys(
                from.labels(), key -> !key.matches(".*(-hash|controller-uid|job-name|pod-name|-index)"));
        Map<String, Object> waker =
                Fields.of("namespaceSelector", WakerPolicy.namespace(rule.namespace()), "podSelector", WAKER);
        return manifest(
                String.join("-", "from", from.caller().getName(), "to", rule.namespace(), rule.name()),
                from.caller().getNamespace(),
                Map.of("matchLabels", pods),
                "Egress",
                Fields.of(
                        "to",
                        List.of(waker),
                        "ports",
                        routes.stream().map(WakerPolicy::port).toList()));
    }

    // JSON is YAML, and its flow style keeps a message short.
    private static String manifest(
            String suffix, String namespace, Object pods, String direction, Map<String, ?> permit) {
        return """
                apiVersion: networking.k8s.io/v1
                kind: NetworkPolicy
                metadata: %s
                spec:
                  podSelector: %s
                  policyTypes: [%s]
                  %s: [%s]
                """.formatted(
                        json(Map.of("name", WakerDeployment.NAME + "-" + suffix, "namespace", namespace)),
                        json(pods),
                        direction,
                        direction.toLowerCase(Locale.ROOT),
                        json(permit));
    }

    /** With its keys in order, so that equal values give equal text. */
    static String json(Object value) {
        return JsonMapper.shared()
                .writer()
                .with(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
                .writeValueAsString(value);
    }
}
