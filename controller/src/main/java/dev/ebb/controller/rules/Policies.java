package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Reason;
import dev.ebb.controller.kube.Selector;
import dev.ebb.inventory.kube.Tree;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whether a namespace's NetworkPolicies would cut the waker off. Whoever may call the workloads must reach the waker, on
 * any port, as must the controller; and the waker must reach the workloads. In doubt, it is cut off.
 */
record Policies(Holdings holdings, String systemNamespace) {
    private static final String NAME = "kubernetes.io/metadata.name";
    private static final String WAKER = "{matchLabels: {app.kubernetes.io/name: " + WakerDeployment.NAME + "}}";

    /** Null if it would not be. */
    @Nullable
    Reason blocker(List<Workload> members) {
        List<Workload> exposed = members.stream()
                .filter(each -> !holdings.services(each).isEmpty())
                .toList();
        List<String> needed = new ArrayList<>();
        if (!exposed.isEmpty() && !(letsCallersIn(exposed) && exposed.stream().allMatch(this::letsWakerOut))) {
            needed.add(forWaker(exposed));
        }
        exposed.stream().filter(each -> !letsWakerIn(each)).forEach(each -> needed.add(forWorkload(each)));
        return needed.isEmpty()
                ? null
                : Reason.of(
                        "NetworkPolicy",
                        "a NetworkPolicy would cut the waker off; add:\n%s",
                        String.join("---\n", needed));
    }

    /** Null if the pods are not isolated. */
    private @Nullable List<Policy.Permit> permits(Map<String, String> labels, boolean ingress) {
        List<List<Policy.Permit>> all = holdings.policies().stream()
                .filter(policy -> policy.pods().matches(labels))
                .flatMap(policy -> Stream.ofNullable(ingress ? policy.ingress() : policy.egress()))
                .toList();
        return all.isEmpty() ? null : all.stream().flatMap(List::stream).toList();
    }

    private Map<String, String> labels(Workload workload) {
        return workload.podLabels().isEmpty()
                ? holdings.pods(workload.peer()).stream()
                        .findFirst()
                        .map(Replica::labels)
                        .orElse(Map.of())
                : workload.podLabels();
    }

    /** Null for anyone. */
    private @Nullable Set<Tree> callers(List<Workload> exposed) {
        Set<Tree> callers = new LinkedHashSet<>();
        for (Workload workload : exposed) {
            List<Policy.Permit> permits = permits(labels(workload), true);
            if (permits == null
                    || permits.stream().anyMatch(permit -> permit.peers().isEmpty())) {
                return null;
            }
            permits.forEach(permit -> callers.addAll(permit.peers()));
        }
        callers.removeIf(peer -> peer.labels("podSelector", "matchLabels").equals(WakerDeployment.LABELS));
        return callers;
    }

    private boolean letsCallersIn(List<Workload> exposed) {
        if (!(permits(WakerDeployment.LABELS, true) instanceof List<Policy.Permit> permits)) {
            return true;
        }
        List<Policy.Permit> open =
                permits.stream().filter(permit -> permit.ports().isEmpty()).toList();
        if (open.stream().anyMatch(permit -> permit.peers().isEmpty())) {
            return true;
        }
        Map<String, String> controller =
                Map.of("app.kubernetes.io/name", "ebb", "app.kubernetes.io/component", "controller");
        return callers(exposed) instanceof Set<Tree> callers
                && open.stream()
                        .flatMap(permit -> permit.peers().stream())
                        .toList()
                        .containsAll(callers)
                && open.stream().anyMatch(permit -> admits(permit, systemNamespace, controller));
    }

    private boolean letsWakerOut(Workload to) {
        return reaches(permits(WakerDeployment.LABELS, false), labels(to), to);
    }

    private boolean letsWakerIn(Workload workload) {
        return reaches(permits(labels(workload), true), WakerDeployment.LABELS, workload);
    }

    /** Whether the permits have this peer on each port of the server that a Service leads to. */
    private boolean reaches(@Nullable List<Policy.Permit> permits, Map<String, String> peer, Workload server) {
        return permits == null
                || holdings.services(server).stream()
                        .flatMap(service -> service.ports().stream())
                        .allMatch(port -> permits.stream()
                                .anyMatch(permit -> admits(permit, holdings.namespace(), peer) && opens(permit, port)));
    }

    private boolean admits(Policy.Permit permit, String namespace, Map<String, String> labels) {
        return permit.peers().isEmpty()
                || permit.peers().stream()
                        .anyMatch(peer -> !peer.at("ipBlock").exists()
                                && Selector.read(peer.at("podSelector")).matches(labels)
                                && (peer.at("namespaceSelector").exists()
                                        ? isNamed(Selector.read(peer.at("namespaceSelector")), namespace)
                                        : namespace.equals(holdings.namespace())));
    }

    // Of a namespace's labels only its name is known here.
    private static boolean isNamed(Selector selector, String namespace) {
        return selector.expressions().stream().allMatch(each -> each.key().equals(NAME))
                && selector.matches(Map.of(NAME, namespace));
    }

    private static boolean opens(Policy.Permit permit, Exposure.Port port) {
        return permit.ports().isEmpty()
                || permit.ports().stream()
                        .anyMatch(each -> each.at("protocol").or("TCP").equals(port.protocol())
                                && each.at("port").or(port.target()).equals(port.target()));
    }

    private String forWaker(List<Workload> exposed) {
        String controller = "{namespaceSelector: {matchLabels: {%s: \"%s\"}}}".formatted(NAME, systemNamespace);
        String ingress = callers(exposed) instanceof Set<Tree> callers
                ? Stream.concat(callers.stream().map(peer -> yaml(peer.value())), Stream.of(controller))
                        .collect(Collectors.joining(", ", "{from: [", "]}"))
                : "{}";
        // Each rule has its own, so that applying one does not undo another's.
        return manifest(exposed.getFirst().name() + "-callers", WAKER, """
                  policyTypes: [Ingress, Egress]
                  ingress: [%s]
                  egress: [{to: [{podSelector: {}}]}]
                """.formatted(ingress));
    }

    private String forWorkload(Workload workload) {
        List<Map<String, String>> selectors =
                holdings.services(workload).stream().map(Exposure::selector).toList();
        Map<String, String> pods = workload.podLabels().isEmpty() ? selectors.getFirst() : workload.podLabels();
        return manifest(
                "to-" + workload.name(),
                "{matchLabels: " + yaml(pods) + "}",
                "  ingress: [{from: [{podSelector: " + WAKER + "}]}]\n");
    }

    private String manifest(String suffix, String pods, String rest) {
        return """
                apiVersion: networking.k8s.io/v1
                kind: NetworkPolicy
                metadata: {name: "ebb-waker-%s", namespace: "%s"}
                spec:
                  podSelector: %s
                %s""".formatted(suffix, holdings.namespace(), pods, rest);
    }

    // Labels, operators and address ranges have no character that needs an escape between quotes.
    private static String yaml(@Nullable Object value) {
        return switch (value) {
            case Map<?, ?> fields ->
                fields.entrySet().stream()
                        .map(field -> yaml(field.getKey()) + ": " + yaml(field.getValue()))
                        .sorted()
                        .collect(Collectors.joining(", ", "{", "}"));
            case List<?> items -> items.stream().map(Policies::yaml).collect(Collectors.joining(", ", "[", "]"));
            case null, default -> "\"" + value + "\"";
        };
    }
}
