package dev.ebb.cli.simulation;

import static dev.ebb.cli.simulation.ObjectStore.merged;
import static dev.ebb.cli.simulation.ObjectStore.tree;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.json.Tree;
import dev.ebb.operator.snapshot.WakerObjects;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The reconcilers' way to the {@link ObjectStore}. A request may be refused, lose its answer, or land after it has failed. */
final class ApiConnection implements ApiClient {
    private static final List<Integer> REFUSALS = List.of(403, 409, 429, 500);
    private static final Map<String, Target> TARGETS = new ConcurrentHashMap<>();

    /** What a path names. The name and the subresource may be empty. */
    record Target(String resource, String name, String subresource) {
        static Target of(String path) {
            List<String> parts = Splitter.on('/')
                    .splitToList(path.replaceFirst("\\?.*", "").replaceFirst(".*/namespaces/shop/", "") + "//");
            return new Target(parts.get(0), parts.get(1), parts.get(2));
        }

        boolean isOfSameObject(Target other) {
            return resource.equals(other.resource) && name.equals(other.name);
        }
    }

    /** A write as it is sent. A JSON patch is its list of steps. */
    record Request(Target target, Tree body) {}

    /** The controller has died with a write on its way. */
    static final class Killed extends RuntimeException {
        Killed() {
            super(null, null, false, false);
        }
    }

    private interface Write {
        Tree land(Target target, Tree body) throws ApiException;
    }

    private record Late(Instant due, Request request, Write write) {}

    private final Schedule schedule;
    private final ObjectStore store;
    private final List<Late> late = new ArrayList<>();
    private Instant troubledUntil = Instant.MIN;
    private Instant landedLateAt = Instant.MIN;

    /** Is shown each write that the reconcilers send. */
    Consumer<Request> observer = _ -> {};

    ApiConnection(Schedule schedule, ObjectStore store) {
        this.schedule = schedule;
        this.store = store;
    }

    void step() {
        if (schedule.isDue(troubledUntil) && schedule.oneIn(30)) {
            troubledUntil = schedule.within(20);
        }
        for (Late each : List.copyOf(late)) {
            if (schedule.isDue(each.due)) {
                late.remove(each);
                try {
                    each.write.land(each.request.target, each.request.body);
                    landedLateAt = schedule.now();
                    schedule.count("writes that landed late");
                } catch (ApiException _) {
                    // Nobody waits for the answer.
                }
            }
        }
    }

    Instant landedLateAt() {
        return landedLateAt;
    }

    private boolean strikes(Fault fault, int chances) {
        return !schedule.isDue(troubledUntil) && schedule.strikes(fault, chances);
    }

    private Target admit(String path, int chances) throws ApiException {
        Target target = TARGETS.computeIfAbsent(path, Target::of);
        if (strikes(Fault.REFUSED_REQUEST, chances)) {
            schedule.count("requests refused");
            ApiException refusal = new ApiException(schedule.oneOf(REFUSALS), "refused");
            // What takes away Ebb's right to an object does so for the writes that are still on their way too.
            late.removeIf(each -> refusal.isForbidden() && each.request.target.isOfSameObject(target));
            throw refusal;
        }
        return target;
    }

    private Tree write(String path, Object body, Write write) throws IOException {
        Request request = new Request(admit(path, 4), tree(body));
        observer.accept(request);
        if (strikes(Fault.LATE_WRITE, 4)) {
            late.add(new Late(schedule.within(10), request, write));
        } else {
            Tree answer = write.land(request.target, request.body);
            if (!strikes(Fault.LOST_ANSWER, 4)) {
                return answer;
            }
        }
        if (schedule.strikes(Fault.CONTROLLER_CRASH, 2)) {
            throw new Killed();
        }
        throw new IOException("the connection broke");
    }

    @Override
    public Tree get(String path) throws IOException {
        Target target = admit(path, 30);
        if (path.endsWith("/namespaces/" + ObjectStore.NAMESPACE)) {
            return ObjectStore.yaml("metadata: {name: shop}");
        }
        if (!target.name.isEmpty()) {
            return store.update(target.resource, target.name, "", object -> object);
        }
        boolean own = path.endsWith(WakerObjects.OWN);
        return new Tree(Map.of(
                "items",
                store.list(target.resource).stream()
                        .filter(each -> !own || WakerObjects.isOurs(each.labels("metadata", "labels")))
                        .map(Tree::value)
                        .toList()));
    }

    @Override
    public List<Tree> listMetadata(String path) throws IOException {
        return get(path).each("items").toList();
    }

    /** The store keeps no managed fields. */
    @Override
    public List<Tree> managers(String path) {
        return List.of();
    }

    /** Only Events are made this way, and nothing reads them. */
    @Override
    public Tree post(String path, Map<String, ?> event) {
        assertThat(path).contains("/events");
        return Tree.ABSENT;
    }

    @Override
    public Tree put(String path, Map<String, ?> object) throws IOException {
        return write(
                path,
                object,
                (target, body) -> store.update(
                        target.resource,
                        target.name,
                        version(body),
                        old -> merged(old.without("status"), tree(Map.of("status", body.at("status"))))));
    }

    @Override
    public Tree patch(String path, Map<String, ?> changes) throws IOException {
        return write(
                path,
                changes,
                (target, body) -> store.update(target.resource, target.name, version(body), old -> merged(old, body)));
    }

    /** Only a rollout is made this way: its first step names the version, and its second the one container's sizes. */
    @Override
    public Tree patch(String path, List<? extends Map<String, ?>> steps) throws IOException {
        return write(path, steps, (target, body) -> {
            List<Tree> all = body.each().toList();
            return store.update(target.resource, target.name, all.getFirst().text("value"), old -> {
                Map<String, Object> pod =
                        resized(old.at("spec", "template"), all.getLast().at("value"));
                return merged(old, tree(Map.of("spec", Map.of("template", pod))));
            });
        });
    }

    private static Map<String, Object> resized(Tree pod, Tree resources) {
        Map<String, Tree> container = new HashMap<>(ActualPod.container(pod).children());
        container.put("resources", resources);
        return Map.of("spec", Map.of("containers", List.of(container)));
    }

    @Override
    public Tree patchStrategically(String path, Map<String, ?> changes) throws IOException {
        return write(
                path,
                changes,
                (target, body) -> store.update(
                        target.resource,
                        target.name,
                        "",
                        old -> merged(
                                old,
                                target.subresource.equals("resize")
                                        ? tree(resized(
                                                old, ActualPod.container(body).at("resources")))
                                        : body)));
    }

    @Override
    public Tree apply(String path, String manager, Map<String, ?> object) throws IOException {
        return write(
                path,
                object,
                (target, body) -> store.find(target.resource, target.name).exists()
                        ? store.update(target.resource, target.name, "", old -> merged(old, body))
                        : store.create(target.resource, target.name, body));
    }

    @Override
    public void delete(String path) throws IOException {
        deleteUnchanged(path, "", "");
    }

    @Override
    public void deleteUnchanged(String path, String uid, String version) throws IOException {
        write(path, Map.of(), (target, _) -> {
            if (store.find(target.resource, target.name).exists()) {
                store.update(target.resource, target.name, version, object -> object);
                store.delete(target.resource, target.name);
            }
            return Tree.ABSENT;
        });
    }

    private static String version(Tree body) {
        return body.text("metadata", "resourceVersion");
    }
}
