package dev.ebb.operator.sleep.routing;

import com.google.common.collect.Lists;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.common.Digests;
import dev.ebb.kube.json.Fields;
import dev.ebb.operator.snapshot.IngressView;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.ServiceView;
import dev.ebb.operator.snapshot.WakerObjects;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The EndpointSlices that lead a rule's Services to the waker. */
public final class WakerSlices {

    /** The API server's limit for one slice. */
    private static final int MAX_PORTS = 100;

    /** {@code digest} changes with the manifest. */
    record Slice(String name, String digest, Map<String, Object> manifest) {}

    private WakerSlices() {}

    /** What the names of all of a rule's slices hold. */
    public static String mark(Rule rule) {
        return "-ebb-" + Digests.of(rule.uid()) + "-";
    }

    /** Some consumers find a Service's slices by the start of their names. */
    static String prefix(Rule rule, String service) {
        return service + mark(rule);
    }

    /** One for each IP family in which a waker has an address. {@code hostname} may be empty. */
    static List<Slice> of(
            Rule rule, ServiceView service, List<RuleStatus.Route> routes, String hostname, List<PodView> wakers) {
        return of(rule, service, routes, service.name(), hostname, wakers);
    }

    /** For the Service's proxy Service, which has the same ports. */
    static List<Slice> ofProxyService(Rule rule, ServiceView service, List<PodView> wakers) {
        return of(rule, service, rule.status().routes(), service.name() + IngressView.SUFFIX, "", wakers);
    }

    private static List<Slice> of(
            Rule rule,
            ServiceView service,
            List<RuleStatus.Route> routes,
            String owner,
            String hostname,
            List<PodView> wakers) {
        List<Map<String, Object>> ports = new ArrayList<>();
        for (RuleStatus.Route route : routes) {
            if (route.service().equals(service.name()) && service.port(route) instanceof ServiceView.Port port) {
                ports.add(port(port, route.port()));
            }
        }
        List<Slice> slices = new ArrayList<>();
        for (String family : service.families()) {
            List<Map<String, Object>> endpoints = wakers.stream()
                    .flatMap(pod -> pod.address(family).stream().map(address -> endpoint(rule, pod, address, hostname)))
                    .toList();
            List<List<Map<String, Object>>> parts = endpoints.isEmpty() ? List.of() : Lists.partition(ports, MAX_PORTS);
            for (int i = 0; i < parts.size(); i++) {
                String name = prefix(rule, owner) + family.toLowerCase(Locale.ROOT) + (i == 0 ? "" : "-" + i);
                String digest = Digests.of(parts.get(i) + " " + endpoints);
                Map<String, Object> manifest = Fields.of(
                        "apiVersion",
                        "discovery.k8s.io/v1",
                        "kind",
                        "EndpointSlice",
                        "metadata",
                        metadata(rule, service, owner, name, digest),
                        "addressType",
                        family,
                        "ports",
                        parts.get(i),
                        "endpoints",
                        endpoints);
                slices.add(new Slice(name, digest, manifest));
            }
        }
        return slices;
    }

    private static Map<String, Object> metadata(
            Rule rule, ServiceView service, String owner, String name, String digest) {
        Map<String, String> labels = new HashMap<>(
                Map.of(WakerObjects.SLICE_SERVICE, owner, WakerObjects.SLICE_MANAGED_BY, WakerObjects.SLICE_MANAGER));
        if (service.isHeadless() && owner.equals(service.name())) {
            labels.put("service.kubernetes.io/headless", "");
        }
        return Map.of(
                "name",
                name,
                "labels",
                labels,
                "annotations",
                Map.of(WakerObjects.DIGEST, digest),
                "ownerReferences",
                rule.asOwner());
    }

    // Traefik needs "ready" spelled out, the AWS controller a real pod, and GKE and local traffic policies the node.
    private static Map<String, Object> endpoint(Rule rule, PodView pod, String address, String hostname) {
        return Fields.of(
                "addresses", List.of(address),
                "conditions", Fields.of("ready", true, "serving", true, "terminating", false),
                "nodeName", pod.node(),
                "hostname", hostname,
                "targetRef", reference(rule, pod));
    }

    static Map<String, Object> reference(Rule rule, PodView pod) {
        return Fields.of("kind", "Pod", "namespace", rule.namespace(), "name", pod.name(), "uid", pod.uid());
    }

    static Map<String, Object> port(ServiceView.Port port, int number) {
        Map<String, Object> json =
                Fields.of("port", number, "protocol", port.protocol(), "appProtocol", port.appProtocol());
        json.put("name", port.name());
        return json;
    }

    /** The DNS name of a StatefulSet's only pod below its headless Service, or empty. */
    static String hostname(Rule rule, ServiceView service, NamespaceSnapshot snapshot) {
        return rule.status().workloads().stream()
                .filter(member -> member.replicas() == 1 && service.isHeadless())
                .flatMap(member -> Stream.ofNullable(snapshot.workload(member)))
                .filter(workload -> workload.governingService().equals(service.name()))
                .map(workload -> workload.name() + "-" + workload.firstOrdinal())
                .findFirst()
                .orElse("");
    }
}
