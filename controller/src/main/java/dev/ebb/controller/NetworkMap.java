package dev.ebb.controller;

import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import dev.ebb.v1.WatchResponse;
import dev.ebb.wire.Counts;
import dev.ebb.wire.Peers;
import dev.ebb.wire.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The tallies by server, and the edges last made of them. Only servers whose tallies changed are joined again. */
final class NetworkMap {
    static final Comparator<Edge> ORDER = Comparator.comparing(Edge::getClient, Peers.ORDER)
            .thenComparing(Edge::getServer, Peers.ORDER)
            .thenComparingInt(Edge::getPort)
            .thenComparing(Edge::getProtocol)
            .thenComparing(Edge::getClass_);

    /** Someone who has used a workload, and when last. */
    record Use(Peer client, Instant last) {}

    private static final class Server {
        final Map<Half, Tally> own = new HashMap<>(4);
        final Set<Tally> shared = new HashSet<>(0);
        Map<Join.Key, Edge> edges = Map.of();
        Set<Peer> clientsSeen = Set.of();
        List<Use> uses = List.of();
    }

    private final Changes changes;
    private final Duration nameWait;
    private final Map<Peer, Server> servers = new HashMap<>();
    private Set<Peer> stale = new HashSet<>();
    private long lastId;
    private int size;

    /** A new edge with a bare address is held back for {@code nameWait}, in case the watch names it. */
    NetworkMap(Changes changes, Duration nameWait) {
        this.changes = changes;
        this.nameWait = nameWait;
    }

    int size() {
        return size;
    }

    boolean has(Half half) {
        return servers.get(half.server()) instanceof Server server && server.own.containsKey(half);
    }

    Tally tally(Half half) {
        return servers.get(half.server()) instanceof Server server && server.own.get(half) instanceof Tally known
                ? known
                : add(new Tally(lastId + 1, half));
    }

    void restore(Saved.HalfRow row) {
        Tally tally = add(new Tally(row.id(), row.half()));
        tally.counts = row.counts();
        tally.seen = tally.settled = row.seen();
    }

    private Tally add(Tally tally) {
        lastId = Math.max(lastId, tally.id);
        size++;
        server(tally.half.server()).own.put(tally.half, tally);
        tally.half
                .candidates()
                .forEach(candidate -> server(candidate.workload()).shared.add(tally));
        markStale(tally);
        return tally;
    }

    private Server server(Peer peer) {
        return servers.computeIfAbsent(peer, _ -> new Server());
    }

    void post(Tally tally, Counts change, Span seen) {
        tally.counts = tally.counts.plus(change);
        tally.seen = tally.seen.and(seen);
        changed(tally);
    }

    /** Notes that a tally has changed, and drops it if nothing is left of it. */
    void changed(Tally tally) {
        if (tally.provisional == 0 && !tally.seen.happened() && tally.counts.equals(Counts.ZERO)) {
            remove(tally);
        } else {
            changes.halves.put(tally.id, new Saved.HalfRow(tally.id, tally.half, tally.counts.withOpen(0), tally.seen));
            markStale(tally);
        }
    }

    private void remove(Tally tally) {
        if (server(tally.half.server()).own.remove(tally.half, tally)) {
            size--;
            tally.half
                    .candidates()
                    .forEach(candidate -> server(candidate.workload()).shared.remove(tally));
            changes.halves.remove(tally.id);
        }
        markStale(tally);
    }

    private void markStale(Tally tally) {
        stale.add(tally.half.server());
        tally.half.candidates().forEach(candidate -> stale.add(candidate.workload()));
    }

    /** Drops the edges that were last seen before a time, and have nothing open. */
    void expire(Instant cutoff) {
        List<Tally> expired = new ArrayList<>();
        for (Server server : servers.values()) {
            for (Tally tally : server.own.values()) {
                if (tally.seen.last().isBefore(cutoff) && tally.isAtRest()) {
                    expired.add(tally);
                }
            }
        }
        expired.forEach(this::remove);
    }

    /**
     * Drops the oldest edges until at most {@code goal} halves are left, and says how many went. The last use of a
     * workload that exists is never among them.
     */
    int shrink(int goal, Set<Peer> workloads) {
        List<Tally> spare = new ArrayList<>();
        servers.forEach((peer, server) -> {
            Instant lastUse =
                    workloads.contains(peer) && !server.uses.isEmpty() ? server.uses.getFirst().last : Instant.MAX;
            for (Tally tally : server.own.values()) {
                if (tally.seen.last().isBefore(lastUse) && tally.isAtRest() && !tally.isFailedCallToSeveral()) {
                    spare.add(tally);
                }
            }
        });
        spare.sort(Comparator.comparing(tally -> tally.seen.last()));
        List<Tally> oldest = spare.subList(0, Math.clamp(size - goal, 0, spare.size()));
        oldest.forEach(this::remove);
        return oldest.size();
    }

    /** Brings the edges up to date, and tells of each that differs. */
    void publish(Instant now, Consumer<WatchResponse.Builder> events) {
        Set<Peer> batch = stale;
        stale = new HashSet<>();
        for (Peer peer : List.copyOf(batch)) {
            Server server = server(peer);
            Set<Peer> seen = new HashSet<>();
            server.own.keySet().stream().filter(Half::serverSide).forEach(half -> seen.add(half.client()));
            if (!seen.equals(server.clientsSeen)) {
                server.clientsSeen = Set.copyOf(seen);
                server.shared.forEach(tally -> batch.add(tally.half.server()));
            }
        }
        batch.forEach(peer -> publish(peer, server(peer), now, events));
    }

    private void publish(Peer peer, Server server, Instant now, Consumer<WatchResponse.Builder> events) {
        Map<Join.Key, Edge> before = server.edges;
        Map<Join.Key, Edge> after = Join.edges(peer, server.own.values(), server.shared, this::answered);
        if (after.entrySet().removeIf(edge -> !before.containsKey(edge.getKey()) && awaitsName(edge.getValue(), now))) {
            stale.add(peer);
        }
        before.forEach((key, edge) -> {
            if (!after.containsKey(key)) {
                events.accept(WatchResponse.newBuilder().setEdgeRemoved(edge));
            }
        });
        after.forEach((key, edge) -> {
            if (!before.containsKey(key)) {
                events.accept(WatchResponse.newBuilder().setEdgeNew(edge));
            } else if (!edge.equals(before.get(key))) {
                events.accept(WatchResponse.newBuilder().setEdgeUpdated(edge));
            }
        });
        server.edges = after;
        server.uses = Peers.isWorkload(peer) ? uses(peer, server) : List.of();
        if (server.own.isEmpty() && server.shared.isEmpty()) {
            servers.remove(peer);
        }
    }

    private boolean answered(Half half) {
        return half.candidates().stream()
                .anyMatch(candidate -> servers.get(candidate.workload()) instanceof Server backend
                        && backend.clientsSeen.contains(half.client()));
    }

    private boolean awaitsName(Edge edge, Instant now) {
        return (Peers.is(edge.getClient(), "Address") || Peers.is(edge.getServer(), "Address"))
                && Times.instant(edge.getFirstSeen()).plus(nameWait).isAfter(now)
                && !nameWait.isZero();
    }

    // From the tallies, not the edges: what a join leaves out or holds back must still keep a workload awake.
    // A Service's other backends are not used by a call that one of them answers, but a failed call was meant for any.
    private static List<Use> uses(Peer peer, Server server) {
        Map<Peer, Instant> last = new HashMap<>();
        Stream.concat(server.own.values().stream(), server.shared.stream().filter(Tally::isFailedCallToSeveral))
                .filter(tally -> tally.half.edgeClass() == Edge.Class.USE && tally.seen.happened())
                .filter(tally -> !tally.half.client().equals(peer))
                .forEach(tally -> last.merge(tally.half.client(), tally.seen.last(), Times::later));
        return last.entrySet().stream()
                .map(use -> new Use(use.getKey(), use.getValue()))
                .sorted(Comparator.comparing(Use::last).reversed().thenComparing(Use::client, Peers.ORDER))
                .limit(Verdict.MAX_CALLERS)
                .toList();
    }

    /** The published edges, in no order. */
    List<Edge> edges(Predicate<Edge> wanted) {
        List<Edge> edges = new ArrayList<>();
        servers.values()
                .forEach(server -> server.edges.values().stream().filter(wanted).forEach(edges::add));
        return edges;
    }

    /** The latest users of a workload, other than itself, the latest first. */
    List<Use> uses(Peer workload) {
        return servers.get(workload) instanceof Server server ? server.uses : List.of();
    }

    Stream<Peer> calledWorkloads() {
        return servers.keySet().stream().filter(Peers::isWorkload);
    }
}
