package dev.ebb.kube;

import dev.ebb.common.Peers;
import dev.ebb.kube.json.Tree;
import dev.ebb.v1.Peer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Names an object. An owner is taken to be in the namespace of what it owns.
 *
 * @param uid empty if a file leaves it out
 */
public record ObjectReference(String apiVersion, String kind, String namespace, String name, String uid) {
    public static ObjectReference to(Tree object) {
        return new ObjectReference(
                object.text("apiVersion").intern(),
                object.text("kind").intern(),
                object.at("metadata", "namespace").or("default").intern(),
                object.text("metadata", "name"),
                object.text("metadata", "uid"));
    }

    /** The object's controller, or failing that its first owner. */
    public static @Nullable ObjectReference toOwnerOf(Tree object, String namespace) {
        List<Tree> owners = object.each("metadata", "ownerReferences").toList();
        return owners.stream()
                .filter(owner -> owner.is("controller"))
                .findFirst()
                .or(() -> owners.stream().findFirst())
                .map(owner -> new ObjectReference(
                        owner.text("apiVersion").intern(),
                        owner.text("kind").intern(),
                        namespace,
                        owner.text("name"),
                        owner.text("uid")))
                .filter(ObjectReference::canRunPods)
                .orElse(null);
    }

    // A Node owns its static pods, and a ConfigMap or a Service may own anything so that it is deleted with them.
    private boolean canRunPods() {
        return !group().isEmpty()
                || !Set.of("Node", "Namespace", "Service", "ServiceAccount", "ConfigMap", "Secret")
                        .contains(kind);
    }

    public String group() {
        if (!apiVersion.isEmpty()) {
            return Kind.groupOf(apiVersion);
        }
        return Kind.named(kind) instanceof Kind known ? known.group : "";
    }

    public Peer peer() {
        return Peers.of(group(), kind, namespace, name);
    }

    /** What tells the object from all others. */
    public String key() {
        return uid.isEmpty() ? String.join("/", group(), kind, namespace, name) : uid;
    }

    /** The end of the chain of owners that starts here. A chain that loops ends where it would repeat. */
    public ObjectReference top(Function<ObjectReference, @Nullable ObjectReference> ownerOf) {
        Set<Peer> seen = new HashSet<>(Set.of(peer()));
        ObjectReference top = this;
        while (ownerOf.apply(top) instanceof ObjectReference owner && seen.add(owner.peer())) {
            top = owner;
        }
        return top;
    }
}
