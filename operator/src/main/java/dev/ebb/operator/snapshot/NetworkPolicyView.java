package dev.ebb.operator.snapshot;

import dev.ebb.api.rule.RuleStatus;
import dev.ebb.common.Address;
import dev.ebb.common.Cidr;
import dev.ebb.kube.Installation;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.LabelSelector;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A NetworkPolicy.
 *
 * @param digest empty unless it is one that Ebb keeps for a waker
 * @param ingress null if it does not isolate its pods in that direction; so too {@code egress}
 */
public record NetworkPolicyView(
        String name,
        String digest,
        LabelSelector pods,
        @Nullable List<Permit> ingress,
        @Nullable List<Permit> egress) {
    /** With no {@code peers} it permits all of them, and with no {@code ports} all of those. */
    public record Permit(List<Tree> peers, List<Tree> ports) {
        /** {@code named} are the ports of the pod that is called. */
        public boolean opens(String protocol, int number, Map<String, Integer> named) {
            return ports.isEmpty()
                    || ports.stream().anyMatch(each -> {
                        String port = each.text("port");
                        return each.at("protocol").or("TCP").equals(protocol)
                                && (port.isEmpty()
                                        || (Tree.isPort(port)
                                                ? Integer.parseInt(port) <= number
                                                        && number
                                                                <= Integer.parseInt(each.at("endPort")
                                                                        .or(port))
                                                : named.getOrDefault(port, 0) == number));
                    });
        }

        /** Whether a selector takes in a pod of this namespace, which is the policy's {@code own} or another. */
        public boolean selects(Map<String, String> pod, Map<String, String> namespace, boolean own) {
            return peers.isEmpty()
                    || peers.stream()
                            .anyMatch(peer -> !peer.at("ipBlock").exists()
                                    && LabelSelector.read(peer.at("podSelector"))
                                            .matches(pod)
                                    && (peer.at("namespaceSelector").exists()
                                            ? LabelSelector.read(peer.at("namespaceSelector"))
                                                    .matches(namespace)
                                            : own));
        }

        /** Whether one of its blocks has this address, and is wide enough to have any node's pods. */
        public boolean spans(String address) {
            Address parsed = Address.parse(address);
            return peers.stream()
                    .map(peer -> peer.at("ipBlock"))
                    .filter(Tree::exists)
                    .anyMatch(block -> {
                        Cidr range = Cidr.parse(block.text("cidr"));
                        return range.contains(parsed)
                                && range.bits() <= (parsed.isV4() ? 96 + 16 : 48)
                                && block.texts("except").stream()
                                        .noneMatch(each -> Cidr.parse(each).contains(parsed));
                    });
        }
    }

    public static NetworkPolicyView read(Tree object) {
        Tree spec = object.at("spec");
        // As the API server fills it in, which a file may not have been through.
        List<String> types = !spec.texts("policyTypes").isEmpty()
                ? spec.texts("policyTypes")
                : spec.each("egress").findAny().isPresent() ? List.of("Ingress", "Egress") : List.of("Ingress");
        return new NetworkPolicyView(
                object.text("metadata", "name"),
                object.text("metadata", "annotations", WakerObjects.DIGEST),
                LabelSelector.read(spec.at("podSelector")),
                types.contains("Ingress") ? permits(spec, "ingress", "from") : null,
                types.contains("Egress") ? permits(spec, "egress", "to") : null);
    }

    private static List<Permit> permits(Tree spec, String direction, String peers) {
        return spec.each(direction)
                .map(each ->
                        new Permit(each.each(peers).toList(), each.each("ports").toList()))
                .toList();
    }

    /** What the users' policies permit a pod in one direction. Null if they don't isolate it. */
    public static @Nullable List<Permit> permits(
            List<NetworkPolicyView> policies,
            Map<String, String> pod,
            Function<NetworkPolicyView, @Nullable List<Permit>> direction) {
        List<List<Permit>> all = policies.stream()
                .filter(policy -> !policy.isEbbs() && policy.pods.matches(pod))
                .flatMap(policy -> Stream.ofNullable(direction.apply(policy)))
                .toList();
        return all.isEmpty() ? null : all.stream().flatMap(List::stream).toList();
    }

    public boolean isEbbs() {
        return Installation.WAKERS.contains(name) && !digest.isEmpty();
    }

    /** The waker's port for a route, as a policy names it. */
    public static Map<String, Object> port(RuleStatus.Route route) {
        return Map.of("protocol", route.protocol(), "port", route.port());
    }

    /** A selector for one namespace. */
    public static Map<String, Object> namespace(String name) {
        return Map.of("matchLabels", Map.of("kubernetes.io/metadata.name", name));
    }
}
