package dev.ebb.wire;

import com.google.common.collect.Sets;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.v1.Peer;
import dev.ebb.v1.WatchRequest;
import dev.ebb.v1.WatchResponse;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A copy of a controller's map and timers, which a thread of its own keeps current across lost streams, expired tokens
 * and lost replicas. Any thread may read it. Closing it leaves the channel open.
 */
public final class LiveMap implements AutoCloseable {
    private static final Duration FIRST_WAIT = Duration.ofMillis(100);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);
    private static final Logger LOG = Logger.getLogger(LiveMap.class.getName());

    /** Hears of each change once the copy has it, on the copy's thread. After a reconnect, it hears only of what differs. */
    public interface Listener {
        /** {@code before} is null for a new edge, and {@code after} for one that is removed. */
        default void edgeChanged(@Nullable Edge before, @Nullable Edge after) {}

        /** The same for a workload whose state has changed. */
        default void workloadChanged(@Nullable Idleness before, @Nullable Idleness after) {}

        /** The stream has ended, or could not be opened. Another is tried, whatever the reason. */
        default void disconnected(Status why) {}
    }

    private record EdgeKey(Peer client, Peer server, int port, int protocol, int edgeClass) {
        EdgeKey(Edge edge) {
            this(edge.getClient(), edge.getServer(), edge.getPort(), edge.getProtocolValue(), edge.getClass_Value());
        }
    }

    private final ManagedChannel channel;
    private final WatchRequest request;
    private final Listener listener;
    private final Thread thread =
            Thread.ofPlatform().daemon().name("ebb-live-map").unstarted(this::run);
    private final CountDownLatch filled = new CountDownLatch(1);
    private volatile Map<EdgeKey, Edge> edges = new ConcurrentHashMap<>();
    private volatile Map<Peer, Idleness> workloads = new ConcurrentHashMap<>();
    private volatile boolean current;

    private LiveMap(ManagedChannel channel, WatchRequest request, Listener listener) {
        this.channel = channel;
        this.request = request;
        this.listener = listener;
    }

    /** Returns at once, with a copy that is empty until it is {@linkplain #isCurrent current}. */
    public static LiveMap follow(ManagedChannel channel, WatchRequest request, Listener listener) {
        LiveMap map = new LiveMap(channel, request, listener);
        map.thread.start();
        return map;
    }

    /** Says whether a whole snapshot has come within that time. */
    public boolean awaitSnapshot(Duration limit) throws InterruptedException {
        return filled.await(limit.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Whether a stream is keeping it up to date. */
    public boolean isCurrent() {
        return current;
    }

    /** In no order. While it is not current, they are as they last were. */
    public List<Edge> edges() {
        return List.copyOf(edges.values());
    }

    /** In no order. While it is not current, each is {@code UNKNOWN}, since it may have been used meanwhile. */
    public List<Idleness> workloads() {
        boolean trusted = current;
        return workloads.values().stream()
                .map(each -> trusted
                        ? each
                        : each.toBuilder()
                                .setState(Idleness.State.UNKNOWN)
                                .setReason("no controller is connected")
                                .clearUnusedSince()
                                .build())
                .toList();
    }

    private void run() {
        Duration wait = FIRST_WAIT;
        try {
            while (true) {
                Status why = watch();
                wait = current ? FIRST_WAIT : Collections.min(List.of(wait.multipliedBy(2), LONGEST_WAIT));
                current = false;
                if (Thread.currentThread().isInterrupted()) {
                    return;
                }
                tell(() -> listener.disconnected(why));
                Thread.sleep(wait);
                channel.resetConnectBackoff();
            }
        } catch (InterruptedException _) {
            // It was closed.
        }
    }

    private Status watch() {
        Map<EdgeKey, Edge> arrivingEdges = new HashMap<>();
        Map<Peer, Idleness> arrivingWorkloads = new HashMap<>();
        try {
            MapServiceGrpc.newBlockingStub(channel).watch(request).forEachRemaining(event -> {
                WatchResponse.Snapshot part = event.getSnapshot();
                if (part.getFirst()) {
                    current = false;
                    arrivingEdges.clear();
                    arrivingWorkloads.clear();
                }
                part.getEdgesList().forEach(edge -> arrivingEdges.put(new EdgeKey(edge), edge));
                part.getWorkloadsList().forEach(workload -> arrivingWorkloads.put(peer(workload), workload));
                if (part.getLast()) {
                    replace(arrivingEdges, arrivingWorkloads);
                }
                apply(event);
            });
            return Status.UNAVAILABLE.withDescription("the stream ended");
        } catch (StatusRuntimeException e) {
            return e.getStatus();
        }
    }

    /** Takes what these hold, all at once. */
    private void replace(Map<EdgeKey, Edge> newEdges, Map<Peer, Idleness> newWorkloads) {
        Map<EdgeKey, Edge> oldEdges = edges;
        Map<Peer, Idleness> oldWorkloads = workloads;
        edges = new ConcurrentHashMap<>(newEdges);
        workloads = new ConcurrentHashMap<>(newWorkloads);
        current = true;
        filled.countDown();
        Sets.union(oldEdges.keySet(), newEdges.keySet()).forEach(key -> changed(oldEdges.get(key), newEdges.get(key)));
        Sets.union(oldWorkloads.keySet(), newWorkloads.keySet())
                .forEach(key -> changed(oldWorkloads.get(key), newWorkloads.get(key)));
        newEdges.clear();
        newWorkloads.clear();
    }

    private void apply(WatchResponse event) {
        switch (event.getEventCase()) {
            case EDGE_NEW -> put(event.getEdgeNew());
            case EDGE_UPDATED -> put(event.getEdgeUpdated());
            case EDGE_REMOVED -> changed(edges.remove(new EdgeKey(event.getEdgeRemoved())), null);
            case WORKLOAD_IDLE -> put(event.getWorkloadIdle());
            case WORKLOAD_ACTIVE -> put(event.getWorkloadActive());
            case WORKLOAD_UNKNOWN -> put(event.getWorkloadUnknown());
            case WORKLOAD_REMOVED -> changed(workloads.remove(event.getWorkloadRemoved()), null);
            case SNAPSHOT, GAP, EVENT_NOT_SET -> {}
        }
    }

    private void put(Edge edge) {
        changed(edges.put(new EdgeKey(edge), edge), edge);
    }

    private void put(Idleness workload) {
        changed(workloads.put(peer(workload), workload), workload);
    }

    private void changed(@Nullable Edge before, @Nullable Edge after) {
        if (!Objects.equals(before, after)) {
            tell(() -> listener.edgeChanged(before, after));
        }
    }

    private void changed(@Nullable Idleness before, @Nullable Idleness after) {
        if ((before == null ? null : before.getState()) != (after == null ? null : after.getState())) {
            tell(() -> listener.workloadChanged(before, after));
        }
    }

    private static void tell(Runnable news) {
        try {
            news.run();
        } catch (RuntimeException e) {
            LOG.log(Level.WARNING, "a listener failed", e);
        }
    }

    private static Peer peer(Idleness workload) {
        return Peer.newBuilder()
                .setGroup(workload.getGroup())
                .setKind(workload.getKind())
                .setNamespace(workload.getNamespace())
                .setName(workload.getName())
                .build();
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
