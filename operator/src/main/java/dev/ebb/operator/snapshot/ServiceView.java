package dev.ebb.operator.snapshot;

import com.google.common.collect.Maps;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.LabelSelector;
import dev.ebb.kube.meta.NamePatterns;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A Service that selects pods.
 *
 * @param clusterAddresses none if it is headless
 * @param families IPv4, IPv6 or both
 * @param sticky whether a client stays with one pod
 * @param nodeLocal whether callers in the cluster reach only the pods on their own node
 * @param externalLocal whether callers from outside reach only the pods on the node that they call
 * @param publishesNotReady whether it leads to pods also while they are not ready
 * @param routers those that the Service itself shows; {@link NamespaceSnapshot#routers} has all
 * @param hints its annotations that tell ingress controllers how to call it
 */
public record ServiceView(
        String name,
        Map<String, String> selector,
        List<String> clusterAddresses,
        List<String> families,
        List<Port> ports,
        boolean sticky,
        boolean nodeLocal,
        boolean nodePorts,
        boolean externalLocal,
        boolean publishesNotReady,
        Set<ServiceRouter> routers,
        Map<String, String> hints) {
    /** For a router that Ebb does not know of. */
    private static final String NEEDS_TARGET_PORT = "ebb.dev/needs-target-port";

    private static final List<String> HINTS = List.of(
            "traefik.ingress.kubernetes.io/*",
            "alb.ingress.kubernetes.io/*",
            "cloud.google.com/neg",
            "cloud.google.com/backend-config",
            "cloud.google.com/app-protocols",
            "konghq.com/*",
            "haproxy.org/*",
            "projectcontour.io/*");

    /** {@code target} is a number, or the name of a pod's port. */
    public record Port(String name, String protocol, int number, String target, String appProtocol) {
        /** 0 if the pod has no such port. */
        public int on(PodView pod) {
            return among(pod.ports());
        }

        public boolean hasNamedTarget() {
            return !Tree.isPort(target);
        }

        public int among(Map<String, Integer> named) {
            return hasNamedTarget() ? named.getOrDefault(target, 0) : Integer.parseInt(target);
        }
    }

    static boolean selectsPods(Tree service) {
        return !service.labels("spec", "selector").isEmpty()
                && !service.text("spec", "type").equals("ExternalName");
    }

    public static ServiceView read(Tree service) {
        Tree spec = service.at("spec");
        return new ServiceView(
                service.text("metadata", "name"),
                spec.labels("selector"),
                spec.texts("clusterIPs").stream()
                        .filter(each -> !each.equals("None"))
                        .toList(),
                spec.texts("ipFamilies"),
                spec.each("ports")
                        .map(port -> new Port(
                                port.text("name"),
                                port.at("protocol").or("TCP"),
                                (int) port.number("port"),
                                port.at("targetPort").or(port.text("port")),
                                port.text("appProtocol")))
                        .toList(),
                spec.text("sessionAffinity").equals("ClientIP"),
                spec.text("internalTrafficPolicy").equals("Local"),
                spec.each("ports").anyMatch(port -> port.at("nodePort").exists()),
                spec.text("externalTrafficPolicy").equals("Local"),
                spec.is("publishNotReadyAddresses"),
                routers(service),
                Map.copyOf(Maps.filterKeys(
                        service.labels("metadata", "annotations"), key -> NamePatterns.match(HINTS, key))));
    }

    private static Set<ServiceRouter> routers(Tree service) {
        Set<ServiceRouter> routers = EnumSet.noneOf(ServiceRouter.class);
        if (service.texts("spec", "clusterIPs").contains("None")) {
            routers.add(ServiceRouter.DNS);
        }
        if (service.at("metadata", "annotations", "cloud.google.com/neg-status").exists()) {
            routers.add(ServiceRouter.GKE);
        }
        if (service.is("metadata", "annotations", NEEDS_TARGET_PORT)) {
            routers.add(ServiceRouter.UNKNOWN);
        }
        return routers;
    }

    public boolean isHeadless() {
        return clusterAddresses.isEmpty();
    }

    public boolean selects(Map<String, String> labels) {
        return LabelSelector.hasAll(labels, selector);
    }

    public @Nullable Port port(RuleStatus.Route route) {
        return ports.stream()
                .filter(port -> port.name.equals(route.name()) && port.protocol.equals(route.protocol()))
                .findFirst()
                .orElse(null);
    }
}
