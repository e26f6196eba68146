package dev.ebb.kube;

import dev.ebb.kube.json.Tree;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Reads and writes Kubernetes objects. Each call ends, with an {@link ApiException} if the server said no. */
public interface ApiClient {
    Tree get(String path) throws IOException;

    /** What is not there reads as absent. */
    default Tree find(String path) throws IOException {
        try {
            return get(path);
        } catch (ApiException e) {
            if (e.isNotFound()) {
                return Tree.ABSENT;
            }
            throw e;
        }
    }

    /** Visits the objects of a collection, which need never be held all at once. One that is not there has none. */
    default void forEachItem(String path, Consumer<Tree> visitor) throws IOException {
        find(path).each("items").forEach(visitor);
    }

    /** The objects of a collection, with nothing but their metadata. */
    List<Tree> listMetadata(String path) throws IOException;

    /** The items of an object's {@code managedFields}. */
    List<Tree> managers(String path) throws IOException;

    Tree post(String path, Map<String, ?> object) throws IOException;

    Tree put(String path, Map<String, ?> object) throws IOException;

    /** A merge patch. */
    Tree patch(String path, Map<String, ?> changes) throws IOException;

    /** A JSON patch. */
    Tree patch(String path, List<? extends Map<String, ?>> steps) throws IOException;

    /** A patch that merges lists by their keys. Only built-in kinds take one. */
    Tree patchStrategically(String path, Map<String, ?> changes) throws IOException;

    /** Server-side apply, which takes over the fields from any other manager. */
    Tree apply(String path, String manager, Map<String, ?> object) throws IOException;

    /** What is gone already is no failure. */
    void delete(String path) throws IOException;

    /** Only if the object is still as it was read. */
    void deleteUnchanged(String path, String uid, String version) throws IOException;
}
