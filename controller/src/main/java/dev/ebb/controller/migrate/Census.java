package dev.ebb.controller.migrate;

import dev.ebb.controller.kube.Paths;
import dev.ebb.inventory.kube.Api;
import dev.ebb.inventory.kube.ClusterFile;
import dev.ebb.inventory.kube.Kube;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The objects of a cluster, from its API server or from files. */
public interface Census {
    /** With an empty namespace, those of all. Throws a {@link Failure} if they can't be read. */
    List<Tree> list(String apiVersion, String kind, String namespace);

    /** It asks for each list once. A kind that the cluster lacks has no objects. */
    static Census of(Api api) {
        Map<String, List<Tree>> lists = new HashMap<>();
        return (apiVersion, kind, namespace) -> {
            String resource = kind.toLowerCase(Locale.ROOT) + (kind.endsWith("s") ? "es" : "s");
            return lists.computeIfAbsent(Paths.of(apiVersion, namespace, resource, ""), path -> {
                try {
                    return api.find(path).each("items").toList();
                } catch (IOException e) {
                    throw new Failure("can't list the " + resource + " of " + apiVersion + ": " + Kube.cause(e), e);
                }
            });
        };
    }

    /** An object with no namespace is in {@code fallback}. */
    static Census of(List<Tree> objects, String fallback) {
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
