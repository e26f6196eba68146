package dev.ebb.operator.sleep.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import com.google.common.collect.Table;
import com.google.common.collect.TreeBasedTable;
import dev.ebb.api.rule.Rule;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.json.Tree;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.ServiceView;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Serves a {@link SimulatedNamespace}'s objects, and takes the reconciler's writes. Everything goes through JSON's plain values. */
final class FakeApiServer implements ApiClient {
    private static final Pattern PATH = Pattern.compile(
            "/apis?/.*?v[12](?:alpha1|beta1)?/namespaces/([^/?]+)(?:/([a-z]+)(?:/([^/?]+))?(?:/([a-z]+))?)?(?:\\?.*)?");

    /** Is asked before each request, and after each write that has landed. */
    interface Faults {
        default void before(String verb, String path) throws IOException {}

        default void after() throws IOException {}
    }

    private record Request(String namespace, String resource, String name, String part) {}

    private final SimulatedNamespace simulation;

    /** What Ebb has made, by resource and name. */
    final Table<String, String, Tree> made = TreeBasedTable.create();

    /** What Ebb last wrote into each Service's Endpoints. */
    final Map<String, Tree> endpoints = new HashMap<>();

    final Map<String, Object> statuses = new HashMap<>();
    final Map<String, Object> finalizers = new HashMap<>();
    private final Map<String, Integer> versions = new HashMap<>();
    Faults faults = new Faults() {};
    int writes;

    FakeApiServer(SimulatedNamespace simulation) {
        this.simulation = simulation;
    }

    private Request request(String verb, String path) throws IOException {
        faults.before(verb, path);
        Matcher parts = PATH.matcher(path);
        assertThat(parts.matches()).as(path).isTrue();
        return new Request(
                parts.group(1),
                Strings.nullToEmpty(parts.group(2)),
                Strings.nullToEmpty(parts.group(3)),
                Strings.nullToEmpty(parts.group(4)));
    }

    private Tree written(Tree answer) throws IOException {
        writes++;
        faults.after();
        return answer;
    }

    @Override
    public Tree get(String path) throws IOException {
        if (path.matches("/apis/example.com(/v1)?")) {
            faults.before("get", path);
            return SimulatedNamespace.tree(
                    "{versions: [{groupVersion: example.com/v1}], resources: [{name: herds, kind: Herd, namespaced: true}, {name: herds/scale}]}");
        }
        if (path.endsWith("/ingressclasses")) {
            return SimulatedNamespace.tree("items: " + simulation.objects.get("ingressclasses"));
        }
        Request request = request("get", path);
        if (request.resource.isEmpty()) {
            return SimulatedNamespace.tree(
                    "metadata: {labels: {kubernetes.io/metadata.name: shop, ebb.dev/auto-delete: %b}, %s}"
                            .formatted(
                                    simulation.labelled,
                                    simulation.terminating ? "deletionTimestamp: '2026-01-05T10:00:00Z'" : ""));
        }
        List<Tree> all = path.contains("labelSelector")
                ? List.copyOf(made.row(request.resource).values())
                : list(request.namespace, request.resource).toList();
        return request.name.isEmpty()
                ? new Tree(Map.of("items", all.stream().map(Tree::value).toList()))
                : all.stream()
                        .filter(each -> each.text("metadata", "name").equals(request.name))
                        .findAny()
                        .orElseThrow(() -> new ApiException(404, path));
    }

    Stream<Tree> list(String namespace, String resource) {
        if (!namespace.equals(SimulatedNamespace.NS)) {
            return simulation.foreign.get(resource).stream().map(SimulatedNamespace::tree);
        }
        Stream<Tree> theirs = switch (resource) {
            case "autostoppingrules" ->
                Stream.concat(Stream.of(simulation.ruleObject()), simulation.others.stream())
                        .filter(each -> each.text("metadata", "namespace").equals(SimulatedNamespace.NS))
                        .map(this::current);
            case "pods" ->
                Stream.concat(
                        simulation.wakers.stream().flatMap(each -> each.pod().stream()),
                        simulation.apps.values().stream()
                                .flatMap(app -> IntStream.range(0, app.pods)
                                        .mapToObj(index -> app.pod(index, simulation.now))));
            case "services" -> simulation.services.keySet().stream().map(simulation::service);
            case "endpointslices" ->
                simulation.routed.entrySet().stream()
                        .map(each -> SimulatedNamespace.tree(
                                "{metadata: {name: %s, labels: {kubernetes.io/service-name: %1$s}}, ports: [{name: '%s'}], endpoints: [{addresses: %s}]}"
                                        .formatted(
                                                each.getKey(),
                                                ServiceView.read(simulation.service(each.getKey()))
                                                        .ports()
                                                        .getFirst()
                                                        .name(),
                                                each.getValue())));
            case "endpoints" ->
                simulation.services.keySet().stream()
                        .map(name -> endpoints
                                .getOrDefault(name, Tree.ABSENT)
                                .over(SimulatedNamespace.tree("metadata: {name: " + name + "}")));
            case "networkpolicies" -> simulation.policies.stream().map(SimulatedNamespace::tree);
            case "scaledobjects" ->
                !simulation.objects.get(resource).isEmpty()
                        ? simulation.objects.get(resource).stream().map(SimulatedNamespace::tree)
                        : simulation.scalers.entrySet().stream()
                                .map(each -> SimulatedNamespace.tree(
                                        "{metadata: {name: %s, annotations: {autoscaling.keda.sh/paused: %b}}, spec: {scaleTargetRef: {name: %1$s}}}"
                                                .formatted(each.getKey(), each.getValue())));
            default ->
                Stream.concat(
                        simulation.objects.get(resource).stream().map(SimulatedNamespace::tree),
                        simulation.apps.values().stream()
                                .filter(app -> app.resource().equals(resource))
                                .map(App::object));
        };
        return Stream.concat(
                theirs,
                made.row(resource).values().stream()
                        .map(each -> resource.equals("deployments") ? simulation.waker.withStatus(each) : each));
    }

    /** A rule as its user wrote it, with what Ebb has. */
    Tree current(Tree rule) {
        String name = rule.text("metadata", "name");
        Map<String, Object> object = new HashMap<>(Maps.transformValues(rule.children(), Tree::value));
        object.computeIfPresent("status", (_, given) -> statuses.getOrDefault(name, given));
        return new Tree(object)
                .over(new Tree(Map.of(
                        "metadata",
                        Map.of(
                                "resourceVersion",
                                versions.getOrDefault(name, 0).toString(),
                                "finalizers",
                                finalizers.getOrDefault(name, List.of())))));
    }

    @Override
    public List<Tree> listMetadata(String path) throws IOException {
        return get(path).each("items").toList();
    }

    @Override
    public List<Tree> managers(String path) throws IOException {
        App app = simulation.apps.get(request("get", path).name);
        return List.of(SimulatedNamespace.tree(
                "{manager: '%s', fieldsV1: {'f:spec': {'f:replicas': {}, 'f:suspend': {}}}}".formatted(app.manager)));
    }

    @Override
    public Tree post(String path, Map<String, ?> object) {
        Tree event = SimulatedNamespace.tree(object);
        if (event.text("involvedObject", "name").equals("shop")) {
            simulation.events.add(event.text("reason"));
        }
        return event;
    }

    @Override
    public Tree put(String path, Map<String, ?> object) throws IOException {
        Request request = request("put", path);
        Tree body = SimulatedNamespace.tree(object);
        changeRule(request.name, body);
        statuses.put(request.name, body.at("status").value());
        return written(rule(request.name));
    }

    private Tree rule(String name) {
        return list(SimulatedNamespace.NS, Rule.RESOURCE)
                .filter(each -> each.text("metadata", "name").equals(name))
                .findAny()
                .orElseThrow();
    }

    private void changeRule(String name, Tree body) throws ApiException {
        requireVersion(body, versions.getOrDefault(name, 0));
        versions.merge(name, 1, Integer::sum);
    }

    private static void requireVersion(Tree body, int version) throws ApiException {
        if (!body.at("metadata", "resourceVersion").or("" + version).equals("" + version)) {
            throw new ApiException(409, "the object has been modified");
        }
    }

    @Override
    public Tree patch(String path, Map<String, ?> changes) throws IOException {
        Request request = request("patch", path);
        Tree body = SimulatedNamespace.tree(changes);
        switch (request.resource) {
            case "autostoppingrules" -> {
                changeRule(request.name, body);
                if (body.at("metadata", "finalizers").exists()) {
                    finalizers.put(
                            request.name, body.at("metadata", "finalizers").value());
                } else {
                    simulation.keepAwakeUntil = body.text("metadata", "annotations", Rule.KEEP_AWAKE_UNTIL);
                }
                return written(rule(request.name));
            }
            case "scaledobjects" -> {
                boolean paused = body.is("metadata", "annotations", NamespaceSnapshot.ScaledObject.PAUSED);
                simulation.done.add(request.name + (paused ? " paused" : " resumed"));
                simulation.scalers.put(request.name, paused);
            }
            case "endpoints" -> endpoints.put(request.name, body);
            case "endpointslices" -> {
                simulation.backingOff.remove(request.name);
                if (body.at("endpoints").exists()) {
                    simulation.routed.put(request.name, List.of());
                }
            }
            default -> {
                return written(change(simulation.apps.get(request.name), request.part, body));
            }
        }
        return written(body);
    }

    private Tree change(App app, String part, Tree body) throws ApiException {
        requireVersion(body, app.version);
        if (part.equals("status")) {
            simulation.done.add(app.name + " last ran " + body.text("status", "lastScheduleTime"));
        } else if (body.at("spec").exists()) {
            int replicas =
                    app.isCronJob() ? (body.is("spec", "suspend") ? 0 : 1) : (int) body.number("spec", "replicas");
            simulation.scaling.accept(app, replicas);
            simulation.done.add(app.name + "=" + replicas);
            app.scale(replicas, ApiPaths.MANAGER, simulation.now);
        } else {
            app.annotations.clear();
            app.annotations.putAll(body.labels("metadata", "annotations"));
        }
        app.version++;
        return app.object();
    }

    /** Only a release of fields is made this way. */
    @Override
    public Tree patch(String path, List<? extends Map<String, ?>> steps) throws IOException {
        App app = simulation.apps.get(request("patch", path).name);
        app.manager = "";
        return written(app.object());
    }

    @Override
    public Tree patchStrategically(String path, Map<String, ?> changes) throws IOException {
        String pod = request("patch", path).name;
        App app = simulation.apps.get(pod.substring(0, pod.lastIndexOf('-')));
        simulation.done.add("withdraw " + pod);
        app.withdrawn = true;
        app.withdrawnAt = simulation.now;
        return written(app.object());
    }

    @Override
    public Tree apply(String path, String manager, Map<String, ?> object) throws IOException {
        Request request = request("apply", path);
        Tree body = SimulatedNamespace.tree(object).over(SimulatedNamespace.tree("metadata: {namespace: shop}"));
        made.put(request.resource, request.name, body);
        return written(body);
    }

    @Override
    public void delete(String path) throws IOException {
        Request request = request("delete", path);
        if (made.remove(request.resource, request.name) instanceof Tree gone) {
            written(gone);
        }
    }

    @Override
    public void deleteUnchanged(String path, String uid, String version) {
        simulation.condemnedAt = Objects.requireNonNullElse(simulation.condemnedAt, simulation.now);
        simulation.labelled = false;
    }
}
