package dev.ebb.inventory.kube;

import dev.ebb.v1.Peer;
import dev.ebb.wire.Peers;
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
record Reference(String apiVersion, String kind, String namespace, String name, String uid) {
    static Reference to(Tree object) {
        return new Reference(
                object.text("apiVersion").intern(),
                object.text("kind").intern(),
                object.at("metadata", "namespace").or("default").intern(),
                object.text("metadata", "name"),
                object.text("metadata", "uid"));
    }

    /** The object's controller, or failing that its first owner. */
    static @Nullable Reference toOwnerOf(Tree object, String namespace) {
        List<Tree> owners = object.each("metadata", "ownerReferences").toList();
        return owners.stream()
                .filter(owner -> owner.is("controller"))
                .findFirst()
                .or(() -> owners.stream().findFirst())
                .map(owner -> new Reference(
                        owner.text("apiVersion").intern(),
                        owner.text("kind").intern(),
                        namespace,
                        owner.text("name"),
                        owner.text("uid")))
                .filter(Reference::canRunPods)
                .orElse(null);
    }

    // A Node owns its static pods, and a ConfigMap or a Service may own anything so that it is deleted with them.
    private boolean canRunPods() {
        return !group().isEmpty()
                || !Set.of("Node", "Namespace", "Service", "ServiceAccount", "ConfigMap", "Secret")
                        .contains(kind);
    }

    String group() {
        if (!apiVersion.isEmpty()) {
            return apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/')));
        }
        return Kind.named(kind) instanceof Kind known ? known.group : "";
    }

    Peer peer() {
        return Peers.of(group(), kind, namespace, name);
    }

    /** What tells the object from all others. */
    String key() {
        return uid.isEmpty() ? String.join("/", group(), kind, namespace, name) : uid;
    }

    /** The end of the chain of owners that starts here. A chain that loops ends where it would repeat. */
    Reference top(Function<Reference, @Nullable Reference> ownerOf) {
        Set<Peer> seen = new HashSet<>(Set.of(peer()));
        Reference top = this;
        while (ownerOf.apply(top) instanceof Reference owner && seen.add(owner.peer())) {
            top = owner;
        }
        return top;
    }
}
