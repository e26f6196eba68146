package dev.ebb.controller;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Via;
import dev.ebb.wire.Counts;
import dev.ebb.wire.Nanos;
import dev.ebb.wire.Peers;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tallies, as a graph of peers and links. What it shows is as of the last {@link #publish}. */
final class NetworkMap {
    /** Someone who has used a workload, and when last. */
    record Use(Peer client, Instant last) {}

    /**
     * Hears of traffic as it is posted, from each side that saw it. If it is later found to be another peer's, it is
     * told again under its new name. It is called tens of thousands of times a second, under the controller's lock.
     */
    interface Listener {
        void posted(Half half, Counts change, Instant last);
    }

    private static final Interner<Via> VIAS = Interners.newWeakInterner();

    private final Sheet<Tally> changes;
    private final Edges edges;
    private final Map<Half, Tally> tallies = new HashMap<>();
    private final Map<Peer, Vertex> vertices = new HashMap<>();
    private final List<Listener> listeners = new ArrayList<>();
    private long lastId;
    private int addressHalves;

    NetworkMap(Sheet<Tally> changes, Inventory inventory, BiConsumer<Edges.Change, Row> events) {
        this.changes = changes;
        this.edges = new Edges(inventory, this::isAnswered, events);
    }

    void listen(Listener listener) {
        listeners.add(listener);
    }

    /** How many halves it has. */
    int size() {
        return tallies.size();
    }

    int addressHalves() {
        return addressHalves;
    }

    int edgeCount() {
        return edges.size();
    }

    long serial() {
        return edges.serial();
    }

    boolean has(Half half) {
        return tallies.containsKey(half);
    }

    Tally tally(Half half) {
        return tallies.get(half) instanceof Tally known ? known : add(lastId + 1, half);
    }

    void storeAllAgain() {
        tallies.values().forEach(changes::putAgain);
    }

    void restore(Saved.HalfRow row) {
        Tally tally = add(row.id(), row.half());
        tally.set(row.counts());
        tally.set(row.seen());
        tally.settle(row.seen());
        tally.hasRow = true;
    }

    private Tally add(long id, Half named) {
        lastId = Math.max(lastId, id);
        Link link = link(vertex(named.client()), named.server());
        // All halves share one copy of each name.
        Half half = new Half(
                named.serverSide(),
                link.client.peer,
                link.server.peer,
                named.port(),
                named.protocol(),
                named.edgeClass(),
                named.via() instanceof Via via ? VIAS.intern(via) : null,
                List.copyOf(named.candidates()));
        Tally tally = new Tally(id, half, link);
        tallies.put(half, tally);
        addressHalves += half.hasAddress() ? 1 : 0;
        link.own.add(tally);
        candidates(tally).forEach(other -> other.shared.add(tally));
        countServed(tally, 1);
        markStale(tally);
        return tally;
    }

    private Vertex vertex(Peer peer) {
        return vertices.computeIfAbsent(peer, Vertex::new);
    }

    private Link link(Vertex client, Peer to) {
        Vertex server = vertex(to);
        return server.inbound.computeIfAbsent(client, _ -> {
            Link link = new Link(client, server);
            client.outbound.add(link);
            return link;
        });
    }

    /** The links from the tally's client to each backend of the Service that it called, if that has several. */
    private List<Link> candidates(Tally tally) {
        List<Half.Candidate> candidates = tally.half.candidates();
        return candidates.isEmpty()
                ? List.of()
                : candidates.stream()
                        .map(candidate -> link(tally.link.client, candidate.workload()))
                        .distinct()
                        .toList();
    }

    private boolean isAnswered(Tally tally) {
        return candidates(tally).stream().anyMatch(link -> link.served > 0);
    }

    private void countServed(Tally tally, int change) {
        if (tally.half.serverSide()) {
            tally.link.served += change;
            tally.link.shared.forEach(call -> edges.markStale(call.link));
        }
    }

    private void markStale(Tally tally) {
        edges.markStale(tally.link);
        candidates(tally).forEach(edges::markStale);
    }

    /** Adds traffic to a tally. */
    void post(Tally tally, Figures traffic) {
        tally.add(traffic.counts());
        tally.see(traffic);
        changed(tally);
        if (traffic.wasSeen()) {
            for (Listener listener : listeners) {
                listener.posted(tally.half, traffic.counts(), Nanos.time(traffic.lastNanos()));
            }
        }
    }

    /** Notes that a tally has changed, and drops it if nothing is left of it. */
    void changed(Tally tally) {
        if (tally.provisional == 0 && tally.isEmpty()) {
            remove(List.of(tally));
        } else {
            changes.put(tally);
            markStale(tally);
        }
    }

    // Together, as one link may have 65,535 ports.
    private void remove(List<Tally> doomed) {
        Set<Link> links = new HashSet<>();
        for (Tally tally : doomed) {
            if (tallies.remove(tally.half, tally)) {
                changes.remove(tally);
                addressHalves -= tally.half.hasAddress() ? 1 : 0;
                countServed(tally, -1);
                links.add(tally.link);
                links.addAll(candidates(tally));
            }
        }
        for (Link link : links) {
            link.own.removeIf(tally -> tally.removed);
            link.shared.removeIf(tally -> tally.removed);
            edges.markStale(link);
        }
    }

    /** Drops the edges that were last seen before a time, and have nothing open. */
    void expire(Instant cutoff) {
        long nanos = Nanos.of(cutoff);
        remove(tallies.values().stream()
                .filter(tally -> tally.lastNanos() < nanos && tally.isAtRest())
                .toList());
    }

    /**
     * Drops up to {@code count} of the oldest halves, and says how many went. The last use of a workload that exists is
     * never among them.
     */
    int dropOldest(int count, Predicate<Half> among, Set<Peer> workloads) {
        List<Tally> oldest = tallies.values().stream()
                .filter(tally -> among.test(tally.half))
                .filter(tally -> tally.isAtRest() && !tally.isFailedCallToSeveral() && !isLastUse(tally, workloads))
                .sorted(Comparator.comparingLong(Tally::lastNanos))
                .limit(count)
                .toList();
        remove(oldest);
        return oldest.size();
    }

    private static boolean isLastUse(Tally tally, Set<Peer> workloads) {
        Vertex server = tally.link.server;
        return tally.half.edgeClass() == Edge.Class.USE
                && tally.wasSeen()
                && tally.lastNanos() == server.lastUse
                && workloads.contains(server.peer);
    }

    /** Brings the edges up to date, and tells of each that differs. */
    void publish(Instant now) {
        for (Link link : edges.publish(now)) {
            if (link.own.isEmpty() && link.shared.isEmpty()) {
                link.server.inbound.remove(link.client);
                link.client.outbound.remove(link);
                dropIfBare(link.client);
                dropIfBare(link.server);
            }
        }
    }

    private void dropIfBare(Vertex vertex) {
        if (vertex.inbound.isEmpty() && vertex.outbound.isEmpty()) {
            vertices.remove(vertex.peer);
        }
    }

    /** The rows with either end selected, in no order. */
    List<Row> rows(Selection selection) {
        List<Row> rows = new ArrayList<>();
        for (Vertex vertex : vertices.values()) {
            if (selection.has(vertex.peer)) {
                vertex.inbound.values().forEach(link -> rows.addAll(link.rows));
                if (!selection.hasAll()) {
                    vertex.outbound.stream()
                            .filter(link -> !selection.has(link.server.peer))
                            .forEach(link -> rows.addAll(link.rows));
                }
            }
        }
        rows.removeIf(row -> !row.isShown());
        return rows;
    }

    @Nullable
    Vertex find(Peer peer) {
        return vertices.get(peer);
    }

    /** In no order. */
    List<Peer> peers() {
        return new ArrayList<>(vertices.keySet());
    }

    /** Visits each peer that has used this one. */
    void forEachUser(Peer server, Consumer<Peer> visitor) {
        if (vertices.get(server) instanceof Vertex vertex) {
            for (Link link : vertex.inbound.values()) {
                if (link.lastUse != Long.MIN_VALUE) {
                    visitor.accept(link.client.peer);
                }
            }
        }
    }

    /** The latest users of a workload, other than itself, the latest first. */
    List<Use> uses(Peer workload) {
        return vertices.get(workload) instanceof Vertex vertex ? vertex.uses() : List.of();
    }

    /** {@link Instant#MIN} if it was never used. */
    Instant lastUsed(Peer workload) {
        return vertices.get(workload) instanceof Vertex vertex ? Nanos.time(vertex.lastUse) : Instant.MIN;
    }

    Stream<Peer> calledWorkloads() {
        return vertices.values().stream()
                .filter(vertex -> !vertex.inbound.isEmpty())
                .map(vertex -> vertex.peer)
                .filter(Peers::isWorkload);
    }
}
