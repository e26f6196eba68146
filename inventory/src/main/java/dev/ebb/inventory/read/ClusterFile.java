package dev.ebb.inventory.read;

import dev.ebb.common.Address;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Lifetime;
import dev.ebb.inventory.Node;
import dev.ebb.inventory.Pod;
import dev.ebb.kube.ObjectReference;
import dev.ebb.kube.json.Tree;
import dev.ebb.v1.Peer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads what {@code kubectl get -o yaml} or {@code -o json} printed, or what someone wrote in its likeness. */
public final class ClusterFile {
    private static final String CURE = "; save it with: kubectl get pods,services,nodes,replicasets,jobs -A -o yaml";

    private final Map<String, InventoryEntry> entries = new LinkedHashMap<>();
    private final Map<Peer, InventoryEntry> byName = new HashMap<>();
    private final Map<String, List<Address>> hosts = new HashMap<>();

    private ClusterFile() {}

    /** Throws a {@code Failure} that names the file and what is wrong with it. */
    public static Inventory read(List<Path> files, Consumer<String> warnings) {
        ClusterFile cluster = new ClusterFile();
        new ObjectFiles(files, "the cluster file", CURE, warnings).read(cluster::add);
        return cluster.inventory();
    }

    private void add(Tree object, InventoryEntry entry) {
        if (entry.content() instanceof Pod pod && !pod.node().isEmpty()) {
            List<Address> addresses = pod.hostNetwork() ? pod.addresses() : PodReader.addresses(object, "hostIP");
            hosts.merge(pod.node(), addresses, (a, b) -> a.size() < b.size() ? b : a);
        }
        byName.put(entry.self().peer(), entries.merge(entry.key(), entry, ClusterFile::merge));
    }

    // Files that were saved at different times come in any order, but a pod that has ended does not start again.
    private static InventoryEntry merge(InventoryEntry first, InventoryEntry second) {
        if (first.content() instanceof Pod a && second.content() instanceof Pod b) {
            return new InventoryEntry(
                    second.self(), second.owner(), a.life().ended() ? a.after(b) : b.after(a), second.labels());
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
