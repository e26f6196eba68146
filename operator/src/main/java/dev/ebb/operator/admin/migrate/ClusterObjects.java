package dev.ebb.operator.admin.migrate;

import dev.ebb.inventory.read.ClusterFile;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.Tree;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The objects of a cluster, from its API server or from files. */
public interface ClusterObjects {
    /** With an empty namespace, those of all. Throws a {@link Failure} if they can't be read. */
    List<Tree> list(String apiVersion, String kind, String namespace);

    /** It asks for each list once. A kind that the cluster lacks has no objects. */
    static ClusterObjects of(ApiTransport api) {
        Map<String, List<Tree>> lists = new HashMap<>();
        return (apiVersion, kind, namespace) -> {
            String resource = kind.toLowerCase(Locale.ROOT) + (kind.endsWith("s") ? "es" : "s");
            return lists.computeIfAbsent(ApiPaths.of(apiVersion, namespace, resource, ""), path -> {
                try {
                    return api.find(path).each("items").toList();
                } catch (IOException e) {
                    throw new Failure(
                            "can't list the " + resource + " of " + apiVersion + ": " + KubeClients.cause(e), e);
                }
            });
        };
    }

    /** An object with no namespace is in {@code fallback}. */
    static ClusterObjects of(List<Tree> objects, String fallback) {
        List<Tree> typed = objects.stream().map(OldRule::recognize).toList();
        return (apiVersion, kind, namespace) -> typed.stream()
                .filter(each -> ClusterFile.isOfKind(each, apiVersion, kind))
                .filter(each -> namespace.isEmpty()
                        || each.at("metadata", "namespace").or(fallback).equals(namespace))
                .toList();
    }

    default @Nullable Tree find(String apiVersion, String kind, String namespace, String name) {
        return list(apiVersion, kind, namespace).stream()
                .filter(each -> each.text("metadata", "name").equals(name))
                .findFirst()
                .orElse(null);
    }
}
