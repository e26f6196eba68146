package dev.ebb.operator.sleep.routing;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.common.Digests;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.json.Fields;
import dev.ebb.operator.sleep.decide.RuleContext;
import dev.ebb.operator.snapshot.IngressView;
import dev.ebb.operator.snapshot.NamespaceReader;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.ServiceView;
import dev.ebb.operator.snapshot.WakerObjects;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts the waker into a Service's Endpoints, for the programs that read no EndpointSlices.
 *
 * <p>A Service has only one such object. So while its rule is not awake, Ebb keeps the whole of it, with the Service's
 * own pods, and the chart's admission policy keeps Kubernetes from writing over it. A label says so, and by which rule.
 */
record WakerEndpoints(ApiClient api, NamespaceReader reader, Rule rule, RuleContext context) {
    /** Each of these says whether it has written. */
    boolean keep(ServiceView service, List<RuleStatus.Route> routes, List<PodView> wakers) throws IOException {
        String present = context.snapshot().endpoints().get(service.name());
        // A cluster may keep no Endpoints, and two rules may share a Service.
        if (present == null
                || context.snapshot().rules().stream()
                        .anyMatch(other -> !other.uid().equals(rule.uid()) && present.startsWith(mark(other)))) {
            return false;
        }
        List<Map<String, Object>> subsets = ofPods(service, routes.stream().anyMatch(RuleStatus.Route::held));
        subsets.addAll(ofWakers(service, routes, wakers, WakerSlices.hostname(rule, service, context.snapshot())));
        return !digest(subsets).equals(present) && patch(service, digest(subsets), subsets);
    }

    /** Leaves them as Kubernetes would, which writes them again only when a pod changes. */
    boolean release(ServiceView service) throws IOException {
        return context.snapshot().endpoints().getOrDefault(service.name(), "").startsWith(mark(rule))
                && patch(service, null, ofPods(service, false));
    }

    /** Kubernetes writes none for a Service with no selector, and removes them with it. */
    boolean keepForProxyService(ServiceView service, List<RuleStatus.Route> routes, List<PodView> wakers)
            throws IOException {
        String name = service.name() + IngressView.SUFFIX;
        List<Map<String, Object>> subsets = ofWakers(service, routes, wakers, "");
        if (subsets.isEmpty()
                || digest(subsets).equals(context.snapshot().endpoints().get(name))) {
            return false;
        }
        Map<String, String> labels =
                Map.of(WakerObjects.DIGEST, digest(subsets), "endpointslice.kubernetes.io/skip-mirror", "true");
        Map<String, Object> metadata = Map.of("name", name, "labels", labels, "ownerReferences", rule.asOwner());
        reader.changed(NamespaceReader.ENDPOINTS);
        api.apply(
                path(name),
                ApiPaths.MANAGER,
                Map.of("apiVersion", "v1", "kind", "Endpoints", "metadata", metadata, "subsets", subsets));
        return true;
    }

    private boolean patch(ServiceView service, @Nullable String digest, List<Map<String, Object>> subsets)
            throws IOException {
        reader.changed(NamespaceReader.ENDPOINTS);
        api.patch(
                path(service.name()) + ApiPaths.AS_EBB,
                Map.of(
                        "metadata",
                        Map.of("labels", Collections.singletonMap(WakerObjects.DIGEST, digest)),
                        "subsets",
                        subsets));
        return true;
    }

    private String path(String name) {
        return ApiPaths.core(rule.namespace(), NamespaceReader.ENDPOINTS, name);
    }

    private static String mark(Rule rule) {
        return Digests.of(rule.uid()) + "-";
    }

    private String digest(List<Map<String, Object>> subsets) {
        return mark(rule) + Digests.of(subsets.toString());
    }

    private List<Map<String, Object>> ofWakers(
            ServiceView service, List<RuleStatus.Route> routes, List<PodView> wakers, String hostname) {
        List<Map<String, Object>> ports = routes.stream()
                .flatMap(route ->
                        Stream.ofNullable(service.port(route)).map(port -> WakerSlices.port(port, route.port())))
                .toList();
        List<Map<String, Object>> addresses =
                wakers.stream().flatMap(pod -> address(service, pod, hostname)).toList();
        return ports.isEmpty() || addresses.isEmpty()
                ? List.of()
                : List.of(Fields.of("addresses", addresses, "ports", ports));
    }

    /** A Service that is {@code held} takes in only the pods that its slices have. */
    private List<Map<String, Object>> ofPods(ServiceView service, boolean held) {
        NamespaceSnapshot snapshot = context.snapshot();
        Multimap<List<Map<String, Object>>, PodView> byPorts = LinkedHashMultimap.create();
        for (PodView pod : snapshot.pods(service)) {
            List<Map<String, Object>> ports = service.ports().stream()
                    .filter(port -> port.on(pod) != 0)
                    .map(port -> WakerSlices.port(port, port.on(pod)))
                    .toList();
            if (!ports.isEmpty()
                    && address(service, pod, "").findAny().isPresent()
                    && (!pod.terminating() || service.publishesNotReady())) {
                byPorts.put(ports, pod);
            }
        }
        Predicate<PodView> isReady = pod -> (service.publishesNotReady() || (pod.ready() && !pod.withdrawn()))
                && (!held || service.ports().stream().anyMatch(port -> snapshot.routes(service, port, pod)));
        List<Map<String, Object>> subsets = new ArrayList<>();
        byPorts.asMap()
                .forEach((ports, pods) -> subsets.add(Fields.of(
                        "addresses", addresses(service, pods.stream().filter(isReady)),
                        "notReadyAddresses", addresses(service, pods.stream().filter(isReady.negate())),
                        "ports", ports)));
        return subsets;
    }

    private List<Map<String, Object>> addresses(ServiceView service, Stream<PodView> pods) {
        return pods.flatMap(pod -> address(service, pod, pod.subdomain().equals(service.name()) ? pod.hostname() : ""))
                .toList();
    }

    /** Endpoints have only the Service's first family. */
    private Stream<Map<String, Object>> address(ServiceView service, PodView pod, String hostname) {
        return service.families().stream()
                .limit(1)
                .flatMap(family -> pod.address(family).stream())
                .map(ip -> Fields.of(
                        "ip",
                        ip,
                        "hostname",
                        hostname,
                        "nodeName",
                        pod.node(),
                        "targetRef",
                        WakerSlices.reference(rule, pod)));
    }
}
