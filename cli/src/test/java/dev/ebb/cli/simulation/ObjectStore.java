package dev.ebb.cli.simulation;

import static java.time.temporal.ChronoUnit.SECONDS;

import dev.ebb.kube.ApiException;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** The objects of one namespace as an API server keeps them, with their versions, and the log from which watches read. */
final class ObjectStore {
    static final String NAMESPACE = "shop";

    private static final Map<String, Tree> PARSED = new ConcurrentHashMap<>();

    /** {@code object} is the last state of one that was deleted. */
    record Change(String resource, Tree object, boolean deleted, Instant time) {
        @Override
        public String toString() {
            return "%s %s/%s %s"
                    .formatted(
                            time,
                            resource,
                            object.text("metadata", "name"),
                            deleted ? "deleted" : KubeJson.canonical(object.value()));
        }
    }

    final List<Change> log = new ArrayList<>();

    private final Schedule schedule;
    private final Map<String, Map<String, Tree>> objects = new HashMap<>();

    ObjectStore(Schedule schedule) {
        this.schedule = schedule;
    }

    /** For the few texts that all schedules share. */
    static Tree yaml(String text) {
        return PARSED.computeIfAbsent(text, _ -> tree(YAMLMapper.shared().readValue(text, Object.class)));
    }

    /** With each scalar as text, as a client reads it. A null stays, since it means something in a patch. */
    static Tree tree(Object value) {
        return new Tree(texts(value));
    }

    private static @Nullable Object texts(@Nullable Object value) {
        return switch (value) {
            case null -> null;
            case Tree tree -> tree.value();
            case Map<?, ?> fields -> {
                Map<Object, @Nullable Object> copy = HashMap.newHashMap(fields.size());
                fields.forEach((name, field) -> copy.put(name, texts(field)));
                yield copy;
            }
            case Collection<?> items -> items.stream().map(ObjectStore::texts).toList();
            default -> value.toString();
        };
    }

    /** Applies a JSON merge patch. */
    static Tree merged(Tree object, Tree patch) {
        if (!(patch.value() instanceof Map<?, ?> changes)) {
            return patch;
        }
        Map<Object, Object> fields = object.value() instanceof Map<?, ?> own ? new HashMap<>(own) : new HashMap<>();
        changes.forEach((name, change) -> fields.compute(
                name, (_, old) -> merged(new Tree(old), new Tree(change)).value()));
        return new Tree(fields);
    }

    Collection<Tree> list(String resource) {
        return named(resource).values();
    }

    Tree find(String resource, String name) {
        return named(resource).getOrDefault(name, Tree.ABSENT);
    }

    private Map<String, Tree> named(String resource) {
        return objects.computeIfAbsent(resource, _ -> new TreeMap<>());
    }

    Tree create(String resource, String name, Tree object) {
        Map<String, Object> metadata = Map.of(
                "namespace",
                NAMESPACE,
                "name",
                name,
                "uid",
                "uid" + log.size(),
                "generation",
                1,
                "creationTimestamp",
                schedule.now().truncatedTo(SECONDS));
        return put(resource, name, merged(tree(Map.of("metadata", metadata)), object));
    }

    /** A write of Kubernetes' own, or of a user's. */
    void patch(String resource, String name, Map<String, ?> patch) {
        replace(resource, name, merged(find(resource, name), tree(patch)));
    }

    /** A write of Ebb's. {@code version} is the one that the object must have, or empty for any. */
    Tree update(String resource, String name, String version, UnaryOperator<Tree> change) throws ApiException {
        Tree object = find(resource, name);
        if (!object.exists()) {
            throw new ApiException(404, resource + "/" + name);
        }
        if (!version.isEmpty() && !version.equals(object.text("metadata", "resourceVersion"))) {
            throw new ApiException(409, "the object has been modified");
        }
        return replace(resource, name, change.apply(object));
    }

    private Tree replace(String resource, String name, Tree next) {
        Tree old = find(resource, name);
        if (next.equals(old)) {
            return old;
        }
        if (next.at("metadata", "deletionTimestamp").exists()
                && next.texts("metadata", "finalizers").isEmpty()) {
            remove(resource, name);
            return next;
        }
        if (!Objects.equals(next.at("spec"), old.at("spec"))) {
            long generation = (long) old.number("metadata", "generation") + 1;
            return put(resource, name, merged(next, tree(Map.of("metadata", Map.of("generation", generation)))));
        }
        return put(resource, name, next);
    }

    private Tree put(String resource, String name, Tree object) {
        Tree stored = merged(object, tree(Map.of("metadata", Map.of("resourceVersion", log.size()))));
        named(resource).put(name, stored);
        log.add(new Change(resource, stored, false, schedule.now()));
        return stored;
    }

    /** An object with a finalizer stays until that is taken away. */
    void delete(String resource, String name) {
        if (find(resource, name).exists()) {
            patch(
                    resource,
                    name,
                    Map.of(
                            "metadata",
                            Map.of("deletionTimestamp", schedule.now().truncatedTo(SECONDS))));
        }
    }

    private void remove(String resource, String name) {
        log.add(new Change(resource, named(resource).remove(name), true, schedule.now()));
    }
}
