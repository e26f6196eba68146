package dev.ebb.controller.rules;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import com.google.common.collect.Table;
import com.google.common.collect.TreeBasedTable;
import dev.ebb.controller.kube.Paths;
import dev.ebb.inventory.kube.ApiClient;
import dev.ebb.inventory.kube.Refusal;
import dev.ebb.inventory.kube.Tree;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Serves a {@link Stage}'s objects, and takes the reconciler's writes. Everything goes through JSON's plain values. */
final class FakeApiServer implements ApiClient {
    private static final Pattern PATH = Pattern.compile(
            "/apis?/.*?v[12](?:alpha1)?/namespaces/([^/?]+)(?:/([a-z]+)(?:/([^/?]+))?(?:/([a-z]+))?)?(?:\\?.*)?");

    /** Is asked before each request, and after each write that has landed. */
    interface Faults {
        default void before(String verb, String path) throws IOException {}

        default void after() throws IOException {}
    }

    private record Request(String namespace, String resource, String name, String part) {}

    private final Stage stage;

    /** What Ebb has made, by resource and name. */
    final Table<String, String, Tree> made = TreeBasedTable.create();

    final Map<String, Object> statuses = new HashMap<>();
    final Map<String, Object> finalizers = new HashMap<>();
    private final Map<String, Integer> versions = new HashMap<>();
    Faults faults = new Faults() {};
    int writes;

    FakeApiServer(Stage stage) {
        this.stage = stage;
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
            return Stage.tree(
                    "{versions: [{groupVersion: example.com/v1}], resources: [{name: herds, kind: Herd, namespaced: true}, {name: herds/scale}]}");
        }
        Request request = request("get", path);
        if (request.resource.isEmpty()) {
            return Stage.tree("metadata: {labels: {kubernetes.io/metadata.name: shop, ebb.dev/auto-delete: %b}}"
                    .formatted(stage.labelled));
        }
        List<Tree> all = path.contains("labelSelector")
                ? List.copyOf(made.row(request.resource).values())
                : list(request.namespace, request.resource).toList();
        return request.name.isEmpty()
                ? new Tree(Map.of("items", all.stream().map(Tree::value).toList()))
                : all.stream()
                        .filter(each -> each.text("metadata", "name").equals(request.name))
                        .findAny()
                        .orElseThrow(() -> new Refusal(404, path));
    }

    private Stream<Tree> list(String namespace, String resource) {
        if (!namespace.equals(Stage.NS)) {
            return stage.foreign.get(resource).stream().map(Stage::tree);
        }
        Stream<Tree> theirs = switch (resource) {
            case Rule.RESOURCE ->
                Stream.concat(Stream.of(stage.ruleObject()), stage.others.stream())
                        .filter(each -> each.text("metadata", "namespace").equals(Stage.NS))
                        .map(this::current);
            case "pods" ->
                Stream.concat(
                        stage.waker.pod().stream(),
                        stage.apps.values().stream()
                                .flatMap(app ->
                                        IntStream.range(0, app.pods).mapToObj(index -> app.pod(index, stage.now))));
            case "services" -> stage.services.keySet().stream().map(stage::service);
            case "endpointslices" ->
                stage.routed.entrySet().stream()
                        .map(each -> Stage.tree(
                                "{metadata: {name: %s, labels: {kubernetes.io/service-name: %1$s}}, ports: [{name: '%s'}], endpoints: [{addresses: %s}]}"
                                        .formatted(
                                                each.getKey(),
                                                Exposure.read(stage.service(each.getKey()))
                                                        .ports()
                                                        .getFirst()
                                                        .name(),
                                                each.getValue())));
            case "networkpolicies" -> stage.policies.stream().map(Stage::tree);
            case "scaledobjects" ->
                stage.scalers.entrySet().stream()
                        .map(each -> Stage.tree(
                                "{metadata: {name: %s, annotations: {autoscaling.keda.sh/paused: %b}}, spec: {scaleTargetRef: {name: %1$s}}}"
                                        .formatted(each.getKey(), each.getValue())));
            default ->
                Stream.concat(
                        stage.objects.get(resource).stream().map(Stage::tree),
                        stage.apps.values().stream()
                                .filter(app -> app.resource().equals(resource))
                                .map(App::object));
        };
        return Stream.concat(
                theirs,
                made.row(resource).values().stream()
                        .map(each -> resource.equals("deployments") ? stage.waker.withStatus(each) : each));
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
        App app = stage.apps.get(request("get", path).name);
        return List.of(Stage.tree(
                "{manager: '%s', fieldsV1: {'f:spec': {'f:replicas': {}, 'f:suspend': {}}}}".formatted(app.manager)));
    }

    @Override
    public Tree post(String path, Map<String, ?> object) {
        Tree event = Stage.tree(object);
        if (event.text("involvedObject", "name").equals("shop")) {
            stage.events.add(event.text("reason"));
        }
        return event;
    }

    @Override
    public Tree put(String path, Map<String, ?> object) throws IOException {
        Request request = request("put", path);
        Tree body = Stage.tree(object);
        changeRule(request.name, body);
        statuses.put(request.name, body.at("status").value());
        return written(rule(request.name));
    }

    private Tree rule(String name) {
        return list(Stage.NS, Rule.RESOURCE)
                .filter(each -> each.text("metadata", "name").equals(name))
                .findAny()
                .orElseThrow();
    }

    private void changeRule(String name, Tree body) throws Refusal {
        requireVersion(body, versions.getOrDefault(name, 0));
        versions.merge(name, 1, Integer::sum);
    }

    private static void requireVersion(Tree body, int version) throws Refusal {
        if (!body.at("metadata", "resourceVersion").or("" + version).equals("" + version)) {
            throw new Refusal(409, "the object has been modified");
        }
    }

    @Override
    public Tree patch(String path, Map<String, ?> changes) throws IOException {
        Request request = request("patch", path);
        Tree body = Stage.tree(changes);
        switch (request.resource) {
            case Rule.RESOURCE -> {
                changeRule(request.name, body);
                if (body.at("metadata", "finalizers").exists()) {
                    finalizers.put(
                            request.name, body.at("metadata", "finalizers").value());
                } else {
                    stage.keepAwakeUntil = body.text("metadata", "annotations", Rule.KEEP_AWAKE_UNTIL);
                }
                return written(rule(request.name));
            }
            case "scaledobjects" -> {
                boolean paused = body.is("metadata", "annotations", Holdings.Scaler.PAUSED);
                stage.done.add(request.name + (paused ? " paused" : " resumed"));
                stage.scalers.put(request.name, paused);
            }
            case "endpointslices" -> {
                stage.backingOff.remove(request.name);
                if (body.at("endpoints").exists()) {
                    stage.routed.put(request.name, List.of());
                }
            }
            default -> {
                return written(change(stage.apps.get(request.name), request.part, body));
            }
        }
        return written(body);
    }

    private Tree change(App app, String part, Tree body) throws Refusal {
        requireVersion(body, app.version);
        if (part.equals("status")) {
            stage.done.add(app.name + " last ran " + body.text("status", "lastScheduleTime"));
        } else if (body.at("spec").exists()) {
            int replicas =
                    app.isCronJob() ? (body.is("spec", "suspend") ? 0 : 1) : (int) body.number("spec", "replicas");
            stage.scaling.accept(app, replicas);
            stage.done.add(app.name + "=" + replicas);
            app.scale(replicas, Paths.MANAGER, stage.now);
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
        App app = stage.apps.get(request("patch", path).name);
        app.manager = "";
        return written(app.object());
    }

    @Override
    public Tree patchStrategically(String path, Map<String, ?> changes) throws IOException {
        String pod = request("patch", path).name;
        App app = stage.apps.get(pod.substring(0, pod.lastIndexOf('-')));
        stage.done.add("withdraw " + pod);
        app.withdrawn = true;
        app.withdrawnAt = stage.now;
        return written(app.object());
    }

    @Override
    public Tree apply(String path, String manager, Map<String, ?> object) throws IOException {
        Request request = request("apply", path);
        Tree body = Stage.tree(object).over(Stage.tree("metadata: {namespace: shop}"));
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
    public void deleteUnchanged(String path, Tree object) {
        stage.condemnedAt = Objects.requireNonNullElse(stage.condemnedAt, stage.now);
        stage.labelled = false;
    }
}
