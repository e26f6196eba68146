package dev.ebb.operator.sleep.routing;

import dev.ebb.api.rule.RuleStatus;
import dev.ebb.common.Digests;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.json.Fields;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import dev.ebb.operator.sleep.SleepEnvironment;
import dev.ebb.operator.sleep.decide.WakerRoutes;
import dev.ebb.operator.snapshot.NamespaceReader;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.NetworkPolicyView;
import dev.ebb.operator.snapshot.WakerObjects;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the NetworkPolicy by which each port of one waker admits those whom its Service's pods admit. */
public final class WakerNetworkPolicy {
    /** {@code callers} is null for anyone. */
    public record Port(RuleStatus.Route route, @Nullable Set<Tree> callers) {}

    private final SleepEnvironment environment;
    private final NamespaceReader reader;
    private final String waker;

    /** Also those that are no longer planned, as connections through them may still be open. */
    private final Map<WakerRoutes.Place, Port> ports =
            new TreeMap<>(Comparator.comparingInt(WakerRoutes.Place::port).thenComparing(WakerRoutes.Place::protocol));

    WakerNetworkPolicy(SleepEnvironment environment, NamespaceReader reader, String waker) {
        this.waker = waker;
        this.environment = environment;
        this.reader = reader;
    }

    /** Once it returns, the waker may listen on these ports. A namespace whose policies bear on none of them gets none. */
    void admit(List<Port> planned, NamespaceSnapshot snapshot) throws IOException {
        planned.forEach(port -> ports.put(WakerRoutes.Place.of(port.route), port));
        NetworkPolicyView present = present(snapshot);
        boolean needed = planned.stream().anyMatch(port -> port.callers != null)
                || NetworkPolicyView.permits(snapshot.policies(), WakerObjects.POD_LABELS, NetworkPolicyView::ingress)
                        != null;
        if (planned.isEmpty() || (present == null && !needed)) {
            return;
        }
        if (present != null && !present.isEbbs()) {
            throw new ApiException(422, "the namespace has a NetworkPolicy " + waker + " that is not Ebb's");
        }
        Map<String, Object> spec = spec();
        String digest = Digests.of(KubeJson.canonical(spec));
        if (present == null || !present.digest().equals(digest)) {
            reader.changed(NamespaceReader.POLICIES);
            Map<String, Object> metadata = Map.of(
                    "name",
                    waker,
                    "labels",
                    WakerObjects.OWN_LABELS,
                    "annotations",
                    Map.of(WakerObjects.DIGEST, digest));
            environment
                    .api()
                    .apply(
                            ApiPaths.policies(snapshot.namespace(), waker),
                            ApiPaths.MANAGER,
                            Map.of(
                                    "apiVersion",
                                    "networking.k8s.io/v1",
                                    "kind",
                                    "NetworkPolicy",
                                    "metadata",
                                    metadata,
                                    "spec",
                                    spec));
        }
    }

    /** For when the waker's last pod has gone. */
    void remove(NamespaceSnapshot snapshot) throws IOException {
        ports.clear();
        if (exists(snapshot)) {
            reader.changed(NamespaceReader.POLICIES);
            environment.api().delete(ApiPaths.policies(snapshot.namespace(), waker));
        }
    }

    boolean exists(NamespaceSnapshot snapshot) {
        return present(snapshot) instanceof NetworkPolicyView policy && policy.isEbbs();
    }

    private @Nullable NetworkPolicyView present(NamespaceSnapshot snapshot) {
        return snapshot.policies().stream()
                .filter(each -> each.name().equals(waker))
                .findAny()
                .orElse(null);
    }

    // The controller has the link, and tries each route.
    private Map<String, Object> spec() {
        Object controller = Map.of(
                "namespaceSelector",
                        NetworkPolicyView.namespace(environment.installation().namespace()),
                "podSelector",
                        Map.of(
                                "matchLabels",
                                Map.of("app.kubernetes.io/name", "ebb", "app.kubernetes.io/component", "controller")));
        List<Map<String, Object>> ingress = new ArrayList<>();
        ingress.add(Map.of(
                "from",
                List.of(controller),
                "ports",
                List.of(Map.of("protocol", "TCP", "port", WakerObjects.LINK_PORT))));
        for (Port each : ports.values()) {
            List<Object> from = each.callers == null
                    ? List.of()
                    : Stream.concat(
                                    each.callers.stream()
                                            .flatMap(peer -> Stream.ofNullable(peer.value()))
                                            .sorted(Comparator.comparing(KubeJson::canonical)),
                                    Stream.of(controller))
                            .toList();
            ingress.add(Fields.of("from", from, "ports", List.of(NetworkPolicyView.port(each.route))));
        }
        return Map.of(
                "podSelector", WakerObjects.selector(waker), "policyTypes", List.of("Ingress"), "ingress", ingress);
    }
}
