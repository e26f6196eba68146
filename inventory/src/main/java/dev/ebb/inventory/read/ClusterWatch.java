package dev.ebb.inventory.read;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ebb.common.SteadyClock;
import dev.ebb.inventory.Inventory;
import dev.ebb.kube.ApiEndpoint;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Kind;
import dev.ebb.kube.ListWatch;
import dev.ebb.kube.json.Tree;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/**
 * Keeps an inventory up with a cluster. It works in the background, outlasts any outage of the API server, and marks
 * the inventory as synced once the first listings and their owners are in. Closing it leaves the client open.
 */
public final class ClusterWatch implements AutoCloseable {
    /** The slices that this controller makes are those of Services with a selector, whose pods are known already. */
    private static final String WITHOUT_SELECTOR =
            "endpointslice.kubernetes.io/managed-by!=endpointslice-controller.k8s.io";

    /** Hears of each object that changes, on a thread of the watch, so it must not block. */
    public interface Listener {
        /** {@code resource} is a plural such as {@code pods}. */
        void changed(String resource, String namespace);
    }

    private interface Work {
        void run() throws InterruptedException;
    }

    private final InstantSource clock = new SteadyClock();
    private final List<Thread> threads = new ArrayList<>();
    private final Inventory inventory;
    private final ListWatch.Pace pace;
    private final ApiTransport api;
    private final Owners owners;
    private final List<Listener> listeners = new CopyOnWriteArrayList<>();

    ClusterWatch(ApiEndpoint cluster, Inventory inventory, ListWatch.Pace pace) {
        this.inventory = inventory;
        this.pace = pace;
        this.api = new ApiTransport(cluster, pace.answer());
        this.owners = new Owners(api, clock);
    }

    /** For an agent: one node and its pods. Their owners are asked for one by one. */
    public static ClusterWatch ofNode(ApiEndpoint cluster, String node, Inventory inventory) {
        return new ClusterWatch(cluster, inventory, ListWatch.Pace.USUAL).watchNode(node);
    }

    /** For a controller: all pods, workloads, Services, nodes and routes. */
    public static ClusterWatch ofCluster(KubernetesClient client, Inventory inventory) {
        return new ClusterWatch(ApiEndpoint.of(client), inventory, ListWatch.Pace.USUAL).watchCluster();
    }

    /** Whether the first listings are in. */
    public boolean isSynced() {
        return inventory.isSynced();
    }

    public void tell(Listener listener) {
        listeners.add(listener);
    }

    ClusterWatch watchNode(String node) {
        return syncAfter(List.of(
                feed(Kind.POD, "fieldSelector=" + ApiPaths.escape("spec.nodeName=" + node), List.of()),
                feed(Kind.NODE, "fieldSelector=" + ApiPaths.escape("metadata.name=" + node), List.of())));
    }

    // Owners are listed before what they own, so that none needs a request of its own.
    ClusterWatch watchCluster() {
        List<ListWatch<?>> tops = feeds(List.of(), Kind.DEPLOYMENT, Kind.STATEFUL_SET, Kind.DAEMON_SET, Kind.CRON_JOB);
        List<ListWatch<?>> all = feeds(feeds(tops, Kind.REPLICA_SET, Kind.JOB), Kind.POD);
        all.addAll(feeds(List.of(), Kind.SERVICE, Kind.NODE, Kind.INGRESS));
        all.addAll(feeds(
                List.of(), Stream.of(Kind.values()).filter(Kind::isGatewayRoute).toArray(Kind[]::new)));
        all.add(feed(Kind.SLICE, "labelSelector=" + ApiPaths.escape(WITHOUT_SELECTOR), List.of()));
        return syncAfter(all);
    }

    private List<ListWatch<?>> feeds(List<ListWatch<?>> after, Kind... kinds) {
        return new ArrayList<>(
                Stream.of(kinds).map(kind -> feed(kind, "", after)).toList());
    }

    private ListWatch<?> feed(Kind kind, String selector, List<ListWatch<?>> after) {
        var sink = new ListWatch.Sink<InventoryEntry>() {
            @Override
            public InventoryEntry read(Tree object) {
                return InventoryEntry.read(object, clock.instant(), api.serverTime());
            }

            @Override
            public String key(InventoryEntry entry) {
                return entry.key();
            }

            @Override
            public void put(InventoryEntry entry) {
                if (kind.makesPods()) {
                    owners.note(entry);
                }
                entry.addTo(inventory, owners::of);
                listeners.forEach(each -> each.changed(kind.plural, entry.self().namespace()));
            }

            @Override
            public void remove(String key) {
                owners.noteGone(key);
                inventory.remove(key, clock.instant());
            }
        };
        ListWatch<?> feed = new ListWatch<>(api, kind, selector, sink, pace);
        start("watch-" + kind.plural, after, feed::run);
        return feed;
    }

    private ClusterWatch syncAfter(List<ListWatch<?>> feeds) {
        start("watch-sync", feeds, inventory::markSynced);
        return this;
    }

    private void start(String name, List<ListWatch<?>> after, Work work) {
        threads.add(Thread.ofPlatform().daemon().name(name).start(() -> {
            try {
                for (ListWatch<?> feed : after) {
                    feed.awaitSettled();
                }
                work.run();
            } catch (InterruptedException _) {
                // The watch was closed.
            }
        }));
    }

    @Override
    public void close() {
        threads.forEach(Thread::interrupt);
        threads.forEach(thread -> Uninterruptibles.joinUninterruptibly(thread, pace.retry()));
    }
}
