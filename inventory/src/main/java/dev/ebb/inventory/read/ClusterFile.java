package dev.ebb.inventory.read;

import dev.ebb.common.Address;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Lifetime;
import dev.ebb.inventory.Node;
import dev.ebb.inventory.Pod;
import dev.ebb.kube.Kind;
import dev.ebb.kube.ManifestFile;
import dev.ebb.kube.ObjectReference;
import dev.ebb.kube.Tree;
import dev.ebb.v1.Peer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads what {@code kubectl get -o yaml} or {@code -o json} printed, or what someone wrote in its likeness. */
public final class ClusterFile {
    /** A file does not say when it was saved, so no time in it is too late. */
    private static final Instant SAVED = Instant.parse("9999-01-01T00:00:00Z");

    private static final String CURE = "; save it with: kubectl get pods,services,nodes,replicasets,jobs -A -o yaml";

    private final Map<String, InventoryEntry> entries = new LinkedHashMap<>();
    private final Map<Peer, InventoryEntry> byName = new HashMap<>();
    private final Map<String, List<Address>> hosts = new HashMap<>();

    private ClusterFile() {}

    /** Throws a {@code Failure} that names the file and what is wrong with it. */
    public static Inventory read(List<Path> files) {
        ClusterFile cluster = new ClusterFile();
        files.forEach(file -> new ManifestFile(file, "the cluster file", CURE).read(cluster::add));
        return cluster.inventory();
    }

    /** Whether an object in a file is of this kind, in any version. With no apiVersion, its kind tells its group. */
    public static boolean isOfKind(Tree object, String apiVersion, String kind) {
        ObjectReference self = ObjectReference.to(object);
        return self.kind().equals(kind)
                && self.group().equals(new ObjectReference(apiVersion, kind, "", "", "").group());
    }

    /** Refuses an object that would be overlooked or misnamed, with a message that completes "the file has". */
    public static void requireKindAndName(Tree object) {
        String kind = object.text("kind");
        String name = object.text("metadata", "name");
        if (kind.isEmpty()) {
            throw new IllegalArgumentException("an object with no kind, named '" + name + "'; is it cut short?");
        }
        for (Kind known : Kind.values()) {
            if (!kind.equals(known.title) && kind.equalsIgnoreCase(known.title)) {
                throw new IllegalArgumentException("the kind '" + kind + "'; write it as " + known.title);
            }
        }
        if (name.isEmpty() && Kind.of(ObjectReference.to(object)) != null) {
            throw new IllegalArgumentException("a " + kind + " with no metadata.name");
        }
    }

    private void add(Tree object) {
        requireKindAndName(object);
        String kind = object.text("kind");
        String name = object.text("metadata", "name");
        InventoryEntry entry;
        try {
            entry = InventoryEntry.read(object, SAVED);
            if (entry.content() instanceof Pod pod && !pod.node().isEmpty()) {
                List<Address> addresses = pod.hostNetwork() ? pod.addresses() : PodReader.addresses(object, "hostIP");
                hosts.merge(pod.node(), addresses, (a, b) -> a.size() < b.size() ? b : a);
            }
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("a bad " + kind + " '" + name + "': " + e.getMessage(), e);
        }
        byName.put(entry.self().peer(), entries.merge(entry.key(), entry, ClusterFile::merge));
    }

    // Files that were saved at different times come in any order, but a pod that has ended does not start again.
    private static InventoryEntry merge(InventoryEntry first, InventoryEntry second) {
        if (first.content() instanceof Pod a && second.content() instanceof Pod b) {
            return new InventoryEntry(second.self(), second.owner(), a.life().ended() ? a.after(b) : b.after(a));
        }
        return second;
    }

    private @Nullable ObjectReference ownerOf(ObjectReference reference) {
        InventoryEntry entry = entries.get(reference.key());
        if (entry == null
                && byName.get(reference.peer()) instanceof InventoryEntry namesake
                && (reference.uid().isEmpty() || namesake.self().uid().isEmpty())) {
            entry = namesake;
        }
        return entry == null ? null : entry.owner();
    }

    private Inventory inventory() {
        Inventory inventory = Inventory.fixed();
        entries.values().forEach(entry -> entry.addTo(inventory, this::ownerOf));
        // Where the nodes were not saved, their pods still tell their addresses.
        hosts.keySet().removeAll(inventory.nodeNames());
        hosts.forEach((name, addresses) ->
                inventory.put(new Node("Node/" + name, name, addresses, Lifetime.since(Instant.EPOCH))));
        return inventory;
    }
}
