package dev.ebb.kube.meta;

import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Tree;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An object of one of Ebb's kinds, as the owner of what is made for it. Kubernetes deletes that with it. */
public record Owner(Kind kind, String name, String uid) {
    /** Null if the object has no owner of this kind. */
    public static @Nullable Owner of(Tree object, Kind kind) {
        return object.each("metadata", "ownerReferences")
                .filter(each -> each.text("kind").equals(kind.title))
                .map(each -> new Owner(kind, each.text("name"), each.text("uid")))
                .findFirst()
                .orElse(null);
    }

    public List<Map<String, String>> references() {
        return List.of(Map.of("apiVersion", kind.apiVersion(), "kind", kind.title, "name", name, "uid", uid));
    }

    /** Makes an object that it owns. That one of this name exists is no failure, as a watch may be yet to tell of it. */
    public void create(
            ApiClient api,
            Kind child,
            String namespace,
            String childName,
            Map<String, ?> annotations,
            Map<String, ?> spec)
            throws IOException {
        Map<String, Object> metadata =
                Map.of("name", childName, "annotations", annotations, "ownerReferences", references());
        try {
            api.post(
                    child.path(namespace, "") + ApiPaths.AS_EBB,
                    Map.of("apiVersion", child.apiVersion(), "kind", child.title, "metadata", metadata, "spec", spec));
        } catch (ApiException e) {
            if (!e.isConflict()) {
                throw e;
            }
        }
    }
}
