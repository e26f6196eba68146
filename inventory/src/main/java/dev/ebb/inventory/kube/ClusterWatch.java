package dev.ebb.inventory.kube;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ebb.inventory.Inventory;
import dev.ebb.wire.SteadyClock;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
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
    private final Feed.Pace pace;
    private final Api api;
    private final Owners owners;
    private final List<Listener> listeners = new CopyOnWriteArrayList<>();

    ClusterWatch(Endpoint cluster, Inventory inventory, Feed.Pace pace) {
        this.inventory = inventory;
        this.pace = pace;
        this.api = new Api(cluster, pace.answer());
        this.owners = new Owners(api, clock);
    }

    /** For an agent: one node and its pods. Their owners are asked for one by one. */
    public static ClusterWatch ofNode(Endpoint cluster, String node, Inventory inventory) {
        return new ClusterWatch(cluster, inventory, Feed.Pace.USUAL).watchNode(node);
    }

    /** For a controller: all pods, workloads, Services, nodes and routes. */
    public static ClusterWatch ofCluster(KubernetesClient client, Inventory inventory) {
        return new ClusterWatch(Endpoint.of(client), inventory, Feed.Pace.USUAL).watchCluster();
    }

    /** Hands over each object of one of Ebb's kinds as it changes, and the UID of each that is deleted. */
    public static ClusterWatch ofOwn(
            KubernetesClient client, String kind, Consumer<Tree> put, Consumer<String> remove) {
        ClusterWatch watch = new ClusterWatch(Endpoint.of(client), Inventory.live(), Feed.Pace.USUAL);
        Feed.Sink sink = new Feed.Sink() {
            @Override
            public void put(Entry entry) {
                if (entry.content() instanceof Tree object) {
                    put.accept(object);
                }
            }

            @Override
            public void remove(String key) {
                remove.accept(key);
            }
        };
        Feed feed = new Feed(watch.api, Objects.requireNonNull(Kind.named(kind)), "", sink, watch.clock, watch.pace);
        watch.start("watch-" + kind, List.of(), feed::run);
        return watch.syncAfter(List.of(feed));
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
                feed(Kind.POD, "fieldSelector=" + Api.escape("spec.nodeName=" + node), List.of()),
                feed(Kind.NODE, "fieldSelector=" + Api.escape("metadata.name=" + node), List.of())));
    }

    // Owners are listed before what they own, so that none needs a request of its own.
    ClusterWatch watchCluster() {
        List<Feed> tops = feeds(List.of(), Kind.DEPLOYMENT, Kind.STATEFUL_SET, Kind.DAEMON_SET, Kind.CRON_JOB);
        List<Feed> all = feeds(feeds(tops, Kind.REPLICA_SET, Kind.JOB), Kind.POD);
        all.addAll(feeds(List.of(), Kind.SERVICE, Kind.NODE, Kind.INGRESS));
        all.addAll(feeds(
                List.of(), Stream.of(Kind.values()).filter(Kind::isGatewayRoute).toArray(Kind[]::new)));
        all.add(feed(Kind.SLICE, "labelSelector=" + Api.escape(WITHOUT_SELECTOR), List.of()));
        return syncAfter(all);
    }

    private List<Feed> feeds(List<Feed> after, Kind... kinds) {
        return new ArrayList<>(
                Stream.of(kinds).map(kind -> feed(kind, "", after)).toList());
    }

    private Feed feed(Kind kind, String selector, List<Feed> after) {
        Feed.Sink sink = new Feed.Sink() {
            @Override
            public void put(Entry entry) {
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
        Feed feed = new Feed(api, kind, selector, sink, clock, pace);
        start("watch-" + kind.plural, after, feed::run);
        return feed;
    }

    private ClusterWatch syncAfter(List<Feed> feeds) {
        start("watch-sync", feeds, inventory::markSynced);
        return this;
    }

    private void start(String name, List<Feed> after, Work work) {
        threads.add(Thread.ofPlatform().daemon().name(name).start(() -> {
            try {
                for (Feed feed : after) {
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
