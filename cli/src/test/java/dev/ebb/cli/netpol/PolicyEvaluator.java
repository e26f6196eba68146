package dev.ebb.cli.netpol;

import java.math.BigInteger;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/**
 * Decides whether NetworkPolicies admit a connection, as the Kubernetes API reference defines them. It shares no code with
 * Ebb, so that the two can be held against each other.
 */
record PolicyEvaluator(List<JsonNode> policies) {
    /** A pod or, with no namespace, an address outside. */
    record Endpoint(String namespace, Map<String, String> labels, String address, Map<String, Integer> namedPorts) {
        static Endpoint outside(String address) {
            return new Endpoint("", Map.of(), address, Map.of());
        }
    }

    record Call(Endpoint from, Endpoint to, String protocol, int port) {}

    static PolicyEvaluator of(String yaml) {
        return new PolicyEvaluator(new YAMLMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(yaml)
                .readAll());
    }

    boolean admits(Call call) {
        return admits(call, call.from, call.to, "Egress", "egress", "to")
                && admits(call, call.to, call.from, "Ingress", "ingress", "from");
    }

    private boolean admits(Call call, Endpoint subject, Endpoint other, String type, String rules, String peers) {
        List<JsonNode> isolating = policies.stream()
                .filter(policy -> policy.at("/metadata/namespace").asString().equals(subject.namespace))
                .map(policy -> policy.path("spec"))
                .filter(spec -> matches(spec.path("podSelector"), subject.labels))
                .filter(spec -> spec.has("policyTypes")
                        ? any(spec.path("policyTypes"), each -> each.asString().equals(type))
                        : type.equals("Ingress") || !spec.path("egress").isEmpty())
                .toList();
        return isolating.isEmpty()
                || isolating.stream()
                        .flatMap(spec -> spec.path(rules).valueStream())
                        .filter(rule ->
                                rule.path("ports").isEmpty() || any(rule.path("ports"), port -> opens(port, call)))
                        .anyMatch(rule -> rule.path(peers).isEmpty()
                                || any(rule.path(peers), peer -> selects(peer, subject.namespace, other)));
    }

    private static boolean opens(JsonNode entry, Call call) {
        JsonNode port = entry.path("port");
        if (!entry.path("protocol").asString("TCP").equals(call.protocol)) {
            return false;
        }
        if (port.isString()) {
            return call.to.namedPorts.getOrDefault(port.asString(), -1) == call.port;
        }
        return port.isMissingNode()
                || (port.asInt() <= call.port
                        && call.port <= entry.path("endPort").asInt(port.asInt()));
    }

    private static boolean selects(JsonNode peer, String home, Endpoint other) {
        if (peer.has("ipBlock")) {
            return contains(peer.at("/ipBlock/cidr"), other)
                    && !any(peer.at("/ipBlock/except"), each -> contains(each, other));
        }
        boolean inNamespace = peer.has("namespaceSelector")
                ? matches(peer.path("namespaceSelector"), Map.of("kubernetes.io/metadata.name", other.namespace))
                : other.namespace.equals(home);
        return !other.namespace.isEmpty() && inNamespace && matches(peer.path("podSelector"), other.labels);
    }

    private static boolean contains(JsonNode cidr, Endpoint endpoint) {
        String[] parts = cidr.asString().split("/", 2);
        byte[] network = InetAddress.ofLiteral(parts[0]).getAddress();
        byte[] address = InetAddress.ofLiteral(endpoint.address).getAddress();
        return network.length == address.length
                && new BigInteger(1, network).xor(new BigInteger(1, address)).bitLength()
                        <= 8 * network.length - Integer.parseInt(parts[1]);
    }

    private static boolean matches(JsonNode selector, Map<String, String> labels) {
        return selector.path("matchLabels")
                        .propertyStream()
                        .allMatch(each -> each.getValue().asString().equals(labels.get(each.getKey())))
                && selector.path("matchExpressions").valueStream().allMatch(each -> {
                    String value = labels.get(each.path("key").asString());
                    boolean listed =
                            any(each.path("values"), one -> one.asString().equals(value));
                    return switch (each.path("operator").asString()) {
                        case "In" -> listed;
                        case "NotIn" -> !listed;
                        case "Exists" -> value != null;
                        default -> value == null;
                    };
                });
    }

    private static boolean any(JsonNode list, Predicate<JsonNode> test) {
        return list.valueStream().anyMatch(test);
    }
}
