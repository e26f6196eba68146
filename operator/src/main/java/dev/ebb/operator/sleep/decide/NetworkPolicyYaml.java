package dev.ebb.operator.sleep.decide;

import com.google.common.collect.Maps;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.kube.json.Fields;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.operator.sleep.decide.RuleContext.CallerEgress;
import dev.ebb.operator.snapshot.NetworkPolicyView;
import dev.ebb.operator.snapshot.ServiceView;
import dev.ebb.operator.snapshot.WakerObjects;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** The NetworkPolicies that Ebb asks users to add. It never writes one that selects their pods. */
public final class NetworkPolicyYaml {
    private static final Map<String, Object> WAKER = Map.of("matchLabels", WakerObjects.LABELS);

    private NetworkPolicyYaml() {}

    static String fromWaker(String namespace) {
        return manifest("egress", namespace, WAKER, "Egress", Map.of("to", List.of(Map.of("podSelector", Map.of()))));
    }

    static String toPods(String namespace, ServiceView service, Map<String, String> pods) {
        List<Map<String, Object>> ports = service.ports().stream()
                .map(port -> Fields.of(
                        "protocol",
                        port.protocol(),
                        "port",
                        port.hasNamedTarget() ? port.target() : Integer.valueOf(port.target())))
                .toList();
        return manifest(
                "to-" + service.name(),
                namespace,
                Map.of("matchLabels", new TreeMap<>(pods)),
                "Ingress",
                Fields.of("from", List.of(Map.of("podSelector", WAKER)), "ports", ports));
    }

    static String toWaker(CallerEgress from, Rule rule, List<RuleStatus.Route> routes) {
        Map<String, String> pods = Maps.filterKeys(
                from.labels(), key -> !key.matches(".*(-hash|controller-uid|job-name|pod-name|-index)"));
        Map<String, Object> waker =
                Fields.of("namespaceSelector", NetworkPolicyView.namespace(rule.namespace()), "podSelector", WAKER);
        return manifest(
                String.join("-", "from", from.caller().getName(), "to", rule.namespace(), rule.name()),
                from.caller().getNamespace(),
                Map.of("matchLabels", new TreeMap<>(pods)),
                "Egress",
                Fields.of(
                        "to",
                        List.of(waker),
                        "ports",
                        routes.stream().map(NetworkPolicyView::port).toList()));
    }

    private static String manifest(
            String suffix, String namespace, Object pods, String direction, Map<String, ?> permit) {
        Object spec = Fields.of(
                "podSelector",
                pods,
                "policyTypes",
                List.of(direction),
                direction.toLowerCase(Locale.ROOT),
                List.of(permit));
        return KubeJson.yaml(Fields.of(
                "apiVersion",
                "networking.k8s.io/v1",
                "kind",
                "NetworkPolicy",
                "metadata",
                Fields.of("name", WakerObjects.NAME + "-" + suffix, "namespace", namespace),
                "spec",
                spec));
    }
}
