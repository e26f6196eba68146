package dev.ebb.operator.admin.migrate;

import dev.ebb.api.rule.Rule;
import dev.ebb.inventory.read.ObjectFiles;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Kind;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.ObjectReference;
import dev.ebb.kube.json.Tree;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The objects that a migration reads, from a cluster's API server or from files. Each look-up may throw a {@link Failure}. */
public final class ClusterObjects {
    private static final List<Kind> KINDS =
            List.of(Kind.DEPLOYMENT, Kind.STATEFUL_SET, Kind.SERVICE, Kind.INGRESS, Kind.RULE);

    /** An empty namespace stands for all. */
    private record Listing(String apiVersion, String plural, String namespace) {}

    /** The objects of each listing, by {@link #key}. */
    private final Map<Listing, Map<String, Tree>> listings = new HashMap<>();

    private final Function<Listing, Map<String, Tree>> source;

    private ClusterObjects(Function<Listing, Map<String, Tree>> source) {
        this.source = source;
    }

    /** It asks for each list once. A kind that the cluster lacks has no objects. */
    public static ClusterObjects of(ApiTransport api) {
        return new ClusterObjects(listing -> {
            Map<String, Tree> objects = new LinkedHashMap<>();
            try {
                api.find(ApiPaths.of(listing.apiVersion, listing.namespace, listing.plural, ""))
                        .each("items")
                        .forEach(each -> objects.put(key(each, listing.namespace), trimmed(each)));
            } catch (IOException e) {
                throw new Failure(
                        "can't list the " + listing.plural + " of " + listing.apiVersion + ": " + KubeClients.cause(e),
                        e);
            }
            return objects;
        });
    }

    /** An object with no namespace is in {@code fallback}. Of two with one name, the later counts. */
    public static ClusterObjects of(ObjectFiles files, String fallback) {
        ClusterObjects objects = new ClusterObjects(_ -> new LinkedHashMap<>());
        files.read((written, _) -> {
            Tree object = OldRule.recognize(written);
            ObjectReference self = ObjectReference.to(object);
            String namespace = object.at("metadata", "namespace").or(fallback);
            if (Kind.of(self) instanceof Kind kind && KINDS.contains(kind)) {
                objects.listing(kind, namespace).put(key(object, namespace), trimmed(object));
            } else if (self.kind().equals(Rule.KIND) && self.group().equals(Kind.groupOf(OldRule.API_VERSION))) {
                objects.oldListing(namespace).put(key(object, namespace), object);
                objects.oldListing("").put(key(object, namespace), object);
            }
        });
        return objects;
    }

    /** A pod's spec is most of a workload. */
    private static Tree trimmed(Tree object) {
        return object.without("spec", "template", "spec")
                .without("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration");
    }

    private static String key(Tree object, String fallbackNamespace) {
        return key(object.at("metadata", "namespace").or(fallbackNamespace), object.text("metadata", "name"));
    }

    private static String key(String namespace, String name) {
        return namespace + "/" + name;
    }

    private Map<String, Tree> listing(Kind kind, String namespace) {
        return listings.computeIfAbsent(new Listing(kind.apiVersion(), kind.plural, namespace), source);
    }

    private Map<String, Tree> oldListing(String namespace) {
        return listings.computeIfAbsent(new Listing(OldRule.API_VERSION, Kind.RULE.plural, namespace), source);
    }

    /** The old rules in one namespace or, if that is empty, in all. */
    public List<Tree> oldRules(String namespace) {
        return List.copyOf(oldListing(namespace).values());
    }

    Collection<Tree> list(Kind kind, String namespace) {
        return listing(kind, namespace).values();
    }

    @Nullable
    Tree find(Kind kind, String namespace, String name) {
        return listing(kind, namespace).get(key(namespace, name));
    }
}
