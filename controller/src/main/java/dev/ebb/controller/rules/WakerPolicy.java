package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Fields;
import dev.ebb.controller.kube.Paths;
import dev.ebb.inventory.kube.Refusal;
import dev.ebb.inventory.kube.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the NetworkPolicy by which each port of a namespace's waker admits those whom its Service's pods admit. */
final class WakerPolicy {
    /** {@code callers} is null for anyone. */
    record Port(Status.Route route, @Nullable Set<Tree> callers) {}

    private final Surroundings world;
    private final Survey survey;

    /** Also those that are no longer planned, as connections through them may still be open. */
    private final Map<String, Port> ports = new TreeMap<>();

    WakerPolicy(Surroundings world, Survey survey) {
        this.world = world;
        this.survey = survey;
    }

    /** Once it returns, the waker may listen on these ports. A namespace whose policies bear on none of them gets none. */
    void admit(List<Port> planned, Holdings holdings) throws IOException {
        planned.forEach(port -> ports.put(Routes.key(port.route), port));
        Policy present = present(holdings);
        boolean needed = planned.stream().anyMatch(port -> port.callers != null)
                || Policy.permits(holdings.policies(), WakerDeployment.POD_LABELS, Policy::ingress) != null;
        if (planned.isEmpty() || (present == null && !needed)) {
            return;
        }
        if (present != null && !present.isEbbs()) {
            throw new Refusal(422, "the namespace has a NetworkPolicy " + WakerDeployment.NAME + " that is not Ebb's");
        }
        Map<String, Object> spec = spec();
        String digest = Workload.digest(PolicyYaml.json(spec));
        if (present == null || !present.digest().equals(digest)) {
            survey.changed(Survey.POLICIES);
            Map<String, Object> metadata = Map.of(
                    "name",
                    WakerDeployment.NAME,
                    "labels",
                    WakerDeployment.OWN_LABELS,
                    "annotations",
                    Map.of(WakerSlices.DIGEST, digest));
            world.api()
                    .apply(
                            Paths.policies(holdings.namespace(), WakerDeployment.NAME),
                            Paths.MANAGER,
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
    void remove(Holdings holdings) throws IOException {
        ports.clear();
        if (exists(holdings)) {
            survey.changed(Survey.POLICIES);
            world.api().delete(Paths.policies(holdings.namespace(), WakerDeployment.NAME));
        }
    }

    static boolean exists(Holdings holdings) {
        return holdings.policies().stream().anyMatch(Policy::isEbbs);
    }

    private static @Nullable Policy present(Holdings holdings) {
        return holdings.policies().stream()
                .filter(each -> each.name().equals(WakerDeployment.NAME))
                .findAny()
                .orElse(null);
    }

    // The controller has the link, and tries each route.
    private Map<String, Object> spec() {
        Object controller = Map.of(
                "namespaceSelector", namespace(world.installation().namespace()),
                "podSelector",
                        Map.of(
                                "matchLabels",
                                Map.of("app.kubernetes.io/name", "ebb", "app.kubernetes.io/component", "controller")));
        List<Map<String, Object>> ingress = new ArrayList<>();
        ingress.add(Map.of(
                "from", List.of(controller), "ports", List.of(Map.of("protocol", "TCP", "port", WakerLink.PORT))));
        for (Port each : ports.values()) {
            List<Object> from = each.callers == null
                    ? List.of()
                    : Stream.concat(
                                    each.callers.stream()
                                            .flatMap(peer -> Stream.ofNullable(peer.value()))
                                            .sorted(Comparator.comparing(PolicyYaml::json)),
                                    Stream.of(controller))
                            .toList();
            ingress.add(Fields.of("from", from, "ports", List.of(port(each.route))));
        }
        return Map.of(
                "podSelector",
                Map.of("matchLabels", WakerDeployment.LABELS),
                "policyTypes",
                List.of("Ingress"),
                "ingress",
                ingress);
    }

    static Map<String, Object> port(Status.Route route) {
        return Map.of("protocol", route.protocol(), "port", route.port());
    }

    /** A selector for it alone. */
    static Map<String, Object> namespace(String name) {
        return Map.of("matchLabels", Map.of("kubernetes.io/metadata.name", name));
    }
}
