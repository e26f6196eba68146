package dev.ebb.operator.snapshot;

import dev.ebb.kube.meta.NamePatterns;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Software that leads callers to a Service's pods in a way of its own, and not just to what the EndpointSlices say. */
public enum ServiceRouter {
    /** It opens its security group only for target ports, and looks a named one up in each target's pod. */
    AWS("the AWS load balancer controller", true),
    /** It opens its firewall only for target ports. */
    GKE("GKE's network endpoint group", true),
    /** It drops a slice with another port, and looks a named one up in a pod that the Service selects. */
    F5_NGINX("F5's NGINX", false),
    /** Only for a Service with several ports does it dial the target port, beside the slice's. */
    INGRESS_NGINX("ingress-nginx", false),
    ISTIO_AMBIENT("Istio's ambient mode", false),
    /** It chooses among the endpoints by their pods' labels. */
    ISTIO_SUBSETS("a DestinationRule with subsets", false),
    DNS("a caller of a headless Service", false),
    UNKNOWN("what routes to it", false);

    private static final Duration REGISTERS_WITHIN = Duration.ofMinutes(1);
    private static final Duration DEREGISTERS_WITHIN = Duration.ofSeconds(20);

    /** The controllers of IngressClasses that take a slice's own port. */
    private static final List<String> FOLLOW_SLICES = List.of(
            "traefik.io/*",
            "projectcontour.io/*",
            "ingress-controllers.konghq.com/*",
            "haproxy.org/*",
            "haproxy-ingress.github.io/*",
            "cilium.io/*",
            "istio.io/*");

    public final String title;
    private final boolean inCloud;

    ServiceRouter(String title, boolean inCloud) {
        this.title = title;
        this.inCloud = inCloud;
    }

    /** Takes an IngressClass's {@code spec.controller}. */
    static Optional<ServiceRouter> ofIngressController(String controller) {
        return switch (controller) {
            case "ingress.k8s.aws/alb", "eks.amazonaws.com/alb" -> Optional.of(AWS);
            case "nginx.org/ingress-controller" -> Optional.of(F5_NGINX);
            case "k8s.io/ingress-nginx" -> Optional.of(INGRESS_NGINX);
            default -> NamePatterns.match(FOLLOW_SLICES, controller) ? Optional.empty() : Optional.of(UNKNOWN);
        };
    }

    /** Whether it reaches the waker only at the port that the Service's own pods have. */
    public boolean needsTargetPort(ServiceView service) {
        return this != ISTIO_SUBSETS
                && (this != INGRESS_NGINX || service.ports().size() > 1);
    }

    /** How long it may take to send calls to a new endpoint, beyond what a proxy in the cluster needs. */
    public Duration registersWithin() {
        return inCloud ? REGISTERS_WITHIN : Duration.ZERO;
    }

    /** The same, to stop sending them to an old one. */
    public Duration deregistersWithin() {
        return inCloud ? DEREGISTERS_WITHIN : Duration.ZERO;
    }
}
