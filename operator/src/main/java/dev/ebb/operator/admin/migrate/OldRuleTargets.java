package dev.ebb.operator.admin.migrate;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.ebb.api.Exclusion;
import dev.ebb.common.Peers;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Tree;
import dev.ebb.operator.snapshot.IngressView;
import dev.ebb.v1.Peer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds what an old rule stops, and throws a {@link NotConvertible} unless that exists and works. */
final class OldRuleTargets {
    private static final List<Kind> KINDS = List.of(Kind.DEPLOYMENT, Kind.STATEFUL_SET);

    private final ClusterObjects objects;

    /** For each namespace, its workloads by each label of their pods. */
    private final Map<String, ListMultimap<Map.Entry<String, String>, Workload>> byLabel = new HashMap<>();

    OldRuleTargets(ClusterObjects objects) {
        this.objects = objects;
    }

    record Workload(String kind, String namespace, String name, Tree object) {
        Peer peer() {
            return Peers.of("apps", kind, namespace, name);
        }

        String title() {
            return kind + " " + name;
        }

        Set<Map.Entry<String, String>> podLabels() {
            return object.labels("spec", "template", "metadata", "labels").entrySet();
        }

        /** Whether a rule's selector can take it in: none takes Ebb's waker, or what an operator controls. */
        boolean isSelectable() {
            return !Installation.WAKERS.contains(name)
                    && object.each("metadata", "ownerReferences").noneMatch(owner -> owner.is("controller"));
        }
    }

    /** It may be stopped, or broken: see {@link #requireWorking}. */
    Workload of(OldRule rule) {
        String namespace = rule.id().namespace();
        Tree spec = rule.spec();
        String ingress = spec.text("ingress", "name");
        if (!ingress.isEmpty() && objects.find(Kind.INGRESS, namespace, ingress) == null) {
            throw new NotConvertible("there is no Ingress " + ingress);
        }
        String service = spec.text("service", "name");
        Map<String, String> selector = service.isEmpty() ? Map.of() : selector(namespace, spec.at("service"));
        if (!spec.text("workloadName").isEmpty()) {
            Workload named = named(spec.text("workloadType"), namespace, spec.text("workloadName"));
            if (!selects(selector, named)) {
                throw new NotConvertible("the Service " + service + " does not lead to " + named.title());
            }
            return named;
        }
        if (service.isEmpty()) {
            throw new NotConvertible("it has neither service.name nor workloadName");
        }
        List<Workload> behind = selected(namespace, selector);
        if (behind.size() != 1) {
            throw new NotConvertible("the Service %s leads to %d Deployments and StatefulSets, and not to one"
                    .formatted(service, behind.size()));
        }
        return behind.getFirst();
    }

    private Map<String, String> selector(String namespace, Tree wanted) {
        String name = wanted.text("name");
        String port = wanted.text("port");
        if (!(objects.find(Kind.SERVICE, namespace, name) instanceof Tree service)) {
            throw new NotConvertible("there is no Service " + name);
        }
        if (!port.isEmpty()
                && service.each("spec", "ports")
                        .noneMatch(each -> each.text("port").equals(port)
                                || each.text("name").equals(port))) {
            throw new NotConvertible("the Service " + name + " has no port " + port);
        }
        if (service.labels("spec", "selector").isEmpty()) {
            throw new NotConvertible("the Service " + name + " selects no pods");
        }
        return service.labels("spec", "selector");
    }

    private static boolean selects(Map<String, String> selector, Workload workload) {
        return workload.podLabels().containsAll(selector.entrySet());
    }

    private List<Workload> selected(String namespace, Map<String, String> selector) {
        var labelled = byLabel.computeIfAbsent(namespace, this::indexByLabel);
        return selector.entrySet().stream().map(labelled::get).min(Comparator.comparingInt(List::size)).stream()
                .flatMap(List::stream)
                .filter(each -> selects(selector, each))
                .toList();
    }

    private ListMultimap<Map.Entry<String, String>, Workload> indexByLabel(String namespace) {
        ListMultimap<Map.Entry<String, String>, Workload> index = ArrayListMultimap.create();
        all(namespace).forEach(workload -> workload.podLabels().forEach(label -> index.put(label, workload)));
        return index;
    }

    /** With an empty type, of either kind. */
    Workload named(String type, String namespace, String name) {
        List<Kind> kinds = KINDS.stream()
                .filter(kind -> type.isEmpty() || kind.title.equalsIgnoreCase(type))
                .toList();
        if (kinds.isEmpty()) {
            throw new NotConvertible("the type '" + type + "' is neither Deployment nor StatefulSet");
        }
        requireNamespace(namespace);
        return kinds.stream()
                .flatMap(kind -> Stream.ofNullable(objects.find(kind, namespace, name))
                        .map(each -> new Workload(kind.title, namespace, name, each)))
                .findFirst()
                .orElseThrow(() -> new NotConvertible(
                        "there is no " + kinds.stream().map(kind -> kind.title).collect(Collectors.joining(" or "))
                                + " " + name + " in " + namespace));
    }

    /** What a rule for the whole namespace would cover. */
    List<Workload> selectable(String namespace) {
        return all(namespace)
                .filter(each -> each.isSelectable() && !Exclusion.isMarked(each.object.at("metadata")))
                .toList();
    }

    private Stream<Workload> all(String namespace) {
        requireNamespace(namespace);
        return KINDS.stream()
                .flatMap(kind -> objects.list(kind, namespace).stream()
                        .map(each -> new Workload(kind.title, namespace, each.text("metadata", "name"), each)));
    }

    private static void requireNamespace(String namespace) {
        if (!Installation.isNamespace(namespace)) {
            throw new NotConvertible("'" + namespace + "' is not the name of a namespace");
        }
    }

    static void requireWorking(Workload workload) {
        Tree object = workload.object;
        if (Exclusion.isMarked(object.at("metadata"))) {
            throw new NotConvertible(workload.title() + " is marked as excluded");
        }
        if (object.text("spec", "replicas").equals("0")) {
            throw new NotConvertible(
                    workload.title() + " has no replica, so Ebb would not know how many to restore: start it first");
        }
        // A manifest that has not been through a cluster has no status.
        if (!object.children("status").isEmpty()
                && object.at("status", "readyReplicas").or("0").equals("0")) {
            throw new NotConvertible(workload.title() + " has no ready pod");
        }
    }

    /** Whether the rule names an Ingress that leads elsewhere, as to the old tool's router. */
    boolean isRerouted(OldRule rule) {
        String service = rule.spec().text("service", "name");
        return !service.isEmpty()
                && objects.find(Kind.INGRESS, rule.id().namespace(), rule.spec().text("ingress", "name"))
                        instanceof Tree ingress
                && !IngressView.read(ingress).services().contains(service);
    }
}
