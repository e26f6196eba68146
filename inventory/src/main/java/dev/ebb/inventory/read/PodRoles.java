package dev.ebb.inventory.read;

import dev.ebb.inventory.Pod;
import dev.ebb.inventory.PodRole;
import dev.ebb.kube.json.Tree;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Recognises ingress controllers and DNS servers. */
final class PodRoles {
    // Not plain nginx, Envoy or HAProxy, which as often are one application's own.
    private static final Pattern INGRESS_IMAGE = MetricsCollectors.image("traefik|ingress-nginx/controller(-chroot)?"
            + "|nginx(-plus)?-ingress(-controller)?|kubernetes-ingress(-controller)?|haproxy-ingress|contour|emissary"
            + "|kong|kong-gateway|apisix|skipper|openshift-router|origin-haproxy-router");
    private static final Set<String> INGRESS_NAMES = Set.of(
            "traefik",
            "ingress-nginx",
            "nginx-ingress",
            "haproxy-ingress",
            "kubernetes-ingress",
            "contour",
            "emissary-ingress",
            "kong",
            "apisix",
            "istio-ingress",
            "istio-ingressgateway");
    private static final List<String> GATEWAY_LABELS =
            List.of("gateway.networking.k8s.io/gateway-name", "gateway.envoyproxy.io/owning-gateway-name");
    private static final Pattern DNS_IMAGE = MetricsCollectors.image("coredns|k8s-dns-[a-z0-9-]+");

    private PodRoles() {}

    static PodRole of(Tree pod, List<Tree> containers, List<Pod.Port> ports) {
        Tree labels = pod.at("metadata", "labels");
        if (runs(INGRESS_IMAGE, containers)
                || Stream.of("app.kubernetes.io/name", "app").anyMatch(key -> INGRESS_NAMES.contains(labels.text(key)))
                || GATEWAY_LABELS.stream().anyMatch(key -> labels.at(key).exists())) {
            return PodRole.INGRESS;
        }
        return runs(DNS_IMAGE, containers) || ports.stream().anyMatch(port -> port.number() == 53)
                ? PodRole.DNS
                : PodRole.NONE;
    }

    // A proxy that is an application's sidecar does not make that application infrastructure.
    private static boolean runs(Pattern image, List<Tree> containers) {
        List<String> images = MetricsCollectors.mainImages(containers);
        return !images.isEmpty() && images.stream().allMatch(image.asMatchPredicate());
    }
}
