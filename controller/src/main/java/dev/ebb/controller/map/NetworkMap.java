package dev.ebb.controller.map;
import dev.ebb.common.Shared;
import dev.ebb.controller.table.Figures;
import dev.ebb.controller.table.StoredTable;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import dev.ebb.common.Counts;
import dev.ebb.common.Nanos;
import dev.ebb.common.Peers;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Via;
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

/** The sides' totals, as a graph of peers and links. What it shows is as of the last {@link #publish}. */
public final class NetworkMap {
    /** Someone who has used a workload, and when last. */
    public record Use(Peer client, Instant last) {}

    /**
     * Hears of traffic just before it is added, from each side that saw it. If it is later found to be another peer's, it is
     * told again under its new name. It is called tens of thousands of times a second, under the controller's lock.
     */
    public interface Listener {
        void posted(SideTotals before, Counts change, Instant last);
    }

    private final StoredTable<SideTotals> halves;
    private final EdgeRows edges;
    private final SideIndex index = new SideIndex();
    private final Map<Peer, Vertex> vertices = new HashMap<>();
    private final List<Listener> listeners = new ArrayList<>();
    private final Inventory inventory;
    private Predicate<Peer> isGone = _ -> false;
    private int addressHalves;

    public NetworkMap(StoredTable<SideTotals> halves, Inventory inventory, BiConsumer<EdgeRows.Change, EdgeRow> events) {
        this.halves = halves;
        this.inventory = inventory;
        this.edges = new EdgeRows(inventory, this::candidates, events);
    }

    public void listen(Listener listener) {
        listeners.add(listener);
    }

    /** How many halves it has. */
    public int size() {
        return index.size();
    }

    public int addressHalves() {
        return addressHalves;
    }

    public int edgeCount() {
        return edges.size();
    }

    public long serial() {
        return edges.serial();
    }

    public boolean has(EdgeSide side) {
        return index.find(side) != null;
    }

    public SideTotals sideTotals(EdgeSide side) {
        if (index.find(side) instanceof SideTotals known) {
            return known;
        }
        SideTotals added = halves.owner(halves.add(row -> add(row, side)));
        added.forgetSpan();
        added.settle();
        return added;
    }

    /** Its other figures are in the table already. */
    public SideTotals restore(long id, EdgeSide side, long firstNanos) {
        SideTotals restored = halves.owner(halves.restore(id, firstNanos, row -> add(row, side)));
        restored.settle();
        return restored;
    }

    private SideTotals add(int row, EdgeSide side) {
        PeerLink link = link(vertex(side.client()), side.server());
        SideTotals sideTotals = new SideTotals(halves.rows, row, side, link);
        index.add(sideTotals);
        addressHalves += side.hasAddress() ? 1 : 0;
        link.addOwn(sideTotals);
        candidates(sideTotals).forEach(other -> other.addShared(sideTotals));
        countServed(sideTotals, 1);
        markStale(sideTotals);
        return sideTotals;
    }

    private Vertex vertex(Peer named) {
        return vertices.computeIfAbsent(Shared.of(named), peer -> {
            Vertex vertex = new Vertex(peer);
            // The inventory has a new workload a moment before it is listed.
            vertex.gone = isGone.test(peer) && !inventory.hasWorkload(peer);
            return vertex;
        });
    }

    /** Marks every other workload as gone, and tells of the edges that this changes. It keeps the set. */
    public void setExisting(Set<Peer> workloads) {
        isGone = peer -> Peers.isWorkload(peer) && !workloads.contains(peer);
        Set<PeerLink> changed = new HashSet<>();
        for (Vertex vertex : vertices.values()) {
            if (vertex.gone != isGone.test(vertex.peer)) {
                vertex.gone = !vertex.gone;
                changed.addAll(vertex.inbound.values());
                changed.addAll(vertex.outbound);
            }
        }
        changed.forEach(edges::repeat);
    }

    private PeerLink link(Vertex client, Peer to) {
        Vertex server = vertex(to);
        return server.inbound.computeIfAbsent(client, _ -> {
            PeerLink link = new PeerLink(client, server);
            client.outbound.add(link);
            return link;
        });
    }

    /** The links from the side's totals's client to each backend of the Service that it called, if that has several. */
    private List<PeerLink> candidates(SideTotals sideTotals) {
        List<EdgeSide.Candidate> candidates = sideTotals.candidates();
        return candidates.isEmpty()
                ? List.of()
                : candidates.stream()
                        .map(candidate -> link(sideTotals.link.client, candidate.workload()))
                        .distinct()
                        .toList();
    }

    private void countServed(SideTotals sideTotals, int change) {
        if (sideTotals.isServerSide()) {
            sideTotals.link.served += change;
            sideTotals.link.shared.forEach(call -> edges.markStale(call.link));
        }
    }

    private void markStale(SideTotals sideTotals) {
        edges.markStale(sideTotals.link);
        candidates(sideTotals).forEach(edges::markStale);
    }

    /** Adds traffic to a side's totals. */
    public void post(SideTotals sideTotals, Figures traffic) {
        if (traffic.wasSeen()) {
            for (Listener listener : listeners) {
                listener.posted(sideTotals, traffic.counts(), Nanos.time(traffic.lastNanos()));
            }
        }
        if (traffic.firstNanos() < sideTotals.firstNanos()) {
            halves.renamed(sideTotals.id());
        }
        sideTotals.add(traffic.counts());
        sideTotals.see(traffic);
        changed(sideTotals);
    }

    /** Cuts a half's span down to what no correction can take back. The caller adds the rest again, and says that it has changed. */
    public void unsee(SideTotals sideTotals) {
        sideTotals.set(sideTotals.settled());
        halves.renamed(sideTotals.id());
    }

    /** Notes that a side's totals has changed, and drops it if nothing is left of it. */
    public void changed(SideTotals sideTotals) {
        if (sideTotals.provisional == 0 && sideTotals.isEmpty()) {
            remove(List.of(sideTotals));
        } else {
            halves.changed(sideTotals.id());
            markStale(sideTotals);
        }
    }

    // Together, as one link may have 65,535 ports.
    private void remove(List<SideTotals> doomed) {
        Set<PeerLink> links = new HashSet<>();
        for (SideTotals sideTotals : doomed) {
            if (!sideTotals.isRemoved()) {
                int row = sideTotals.id();
                index.remove(sideTotals);
                sideTotals.remove();
                halves.remove(row);
                halves.free(row);
                addressHalves -= sideTotals.side().hasAddress() ? 1 : 0;
                countServed(sideTotals, -1);
                links.add(sideTotals.link);
                links.addAll(candidates(sideTotals));
            }
        }
        for (PeerLink link : links) {
            link.dropRemoved();
            edges.markStale(link);
        }
    }

    /** Drops the edges that were last seen before a time, and have nothing open. */
    public void expire(Instant cutoff) {
        long nanos = Nanos.of(cutoff);
        remove(halves.owners()
                .filter(sideTotals -> sideTotals.lastNanos() < nanos && sideTotals.isAtRest())
                .toList());
    }

    /**
     * Drops up to {@code count} of the oldest halves, and says how many went. The last use of a workload that exists is
     * never among them.
     */
    public int dropOldest(int count, Predicate<EdgeSide> among, Set<Peer> workloads) {
        List<SideTotals> oldest = halves.owners()
                .filter(sideTotals -> among.test(sideTotals.side()))
                .filter(sideTotals -> sideTotals.isAtRest()
                        && !sideTotals.isFailedCallToSeveral()
                        && !isLastUse(sideTotals, workloads))
                .sorted(Comparator.comparingLong(SideTotals::lastNanos))
                .limit(count)
                .toList();
        remove(oldest);
        return oldest.size();
    }

    private static boolean isLastUse(SideTotals sideTotals, Set<Peer> workloads) {
        Vertex server = sideTotals.link.server;
        return sideTotals.edgeClass() == Edge.Class.USE
                && sideTotals.wasSeen()
                && sideTotals.lastNanos() == server.lastUse
                && workloads.contains(server.peer);
    }

    /** Brings the edges up to date, and tells of each that differs. */
    public void publish(Instant now) {
        for (PeerLink link : edges.publish(now)) {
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
    public List<EdgeRow> rows(EdgeFilter selection) {
        List<EdgeRow> rows = new ArrayList<>();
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

    public @Nullable Vertex find(Peer peer) {
        return vertices.get(peer);
    }

    /** In no order. */
    public List<Peer> peers() {
        return new ArrayList<>(vertices.keySet());
    }

    /** Visits each peer that has used this one. */
    public void forEachUser(Peer server, Consumer<Peer> visitor) {
        if (vertices.get(server) instanceof Vertex vertex) {
            for (PeerLink link : vertex.inbound.values()) {
                if (link.lastUse != Long.MIN_VALUE) {
                    visitor.accept(link.client.peer);
                }
            }
        }
    }

    /** The latest users of a workload, other than itself, the latest first. */
    public List<Use> uses(Peer workload) {
        return vertices.get(workload) instanceof Vertex vertex ? vertex.uses() : List.of();
    }

    /** {@link Instant#MIN} if it was never used. */
    public Instant lastUsed(Peer workload) {
        return vertices.get(workload) instanceof Vertex vertex ? Nanos.time(vertex.lastUse) : Instant.MIN;
    }

    public Stream<Peer> calledWorkloads() {
        return vertices.values().stream()
                .filter(vertex -> !vertex.inbound.isEmpty())
                .map(vertex -> vertex.peer)
                .filter(Peers::isWorkload);
    }
}
