package dev.ebb.controller;

import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.Via;
import dev.ebb.wire.Counts;
import dev.ebb.wire.Peers;
import dev.ebb.wire.Times;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Joins the halves that lead to one server into edges, in which each connection counts once. The server's count stands
 * where there is one. The client's side adds the Service and the failed attempts, which no server sees.
 */
final class Join {
    /** Where the sidecars of Istio, Linkerd and Consul take a pod's inbound traffic, whatever port was called. */
    private static final List<Integer> SIDECAR_PORTS = List.of(15_006, 15_008, 4_143, 20_000);

    private static final Comparator<Via> VIA_ORDER =
            Comparator.comparing(Via::getNamespace).thenComparing(Via::getName).thenComparingInt(Via::getPort);

    /** Tells apart the edges to one server. */
    record Key(Peer client, int port, Protocol protocol, Edge.Class edgeClass) {
        static Key of(Half half) {
            return new Key(half.client(), half.port(), half.protocol(), half.edgeClass());
        }

        Key on(int otherPort) {
            return new Key(client, otherPort, protocol, edgeClass);
        }
    }

    private static final class Row {
        final boolean served;
        final Set<Via> via = new TreeSet<>(VIA_ORDER);
        Counts counts = Counts.ZERO;
        Span seen = Span.NEVER;

        Row(boolean served) {
            this.served = served;
        }

        void add(Tally tally, Counts part) {
            counts = counts.plus(part);
            seen = seen.and(tally.seen);
            if (tally.half.via() instanceof Via service) {
                via.add(service);
            }
        }
    }

    private final Map<Key, Row> rows = new HashMap<>();

    private Join() {}

    /**
     * The edges to a server.
     *
     * @param own the halves that lead to it
     * @param shared the halves that lead to a Service with this server among its several backends
     * @param answered whether some backend of such a half has seen its client
     */
    static Map<Key, Edge> edges(
            Peer server, Collection<Tally> own, Collection<Tally> shared, Predicate<Half> answered) {
        Join join = new Join();
        own.stream().filter(tally -> tally.half.serverSide()).forEach(join::addServerSide);
        own.stream().filter(tally -> !tally.half.serverSide()).forEach(tally -> join.addClientSide(tally, answered));
        shared.forEach(tally -> join.nameService(server, tally.half));
        join.unmask();

        Map<Key, Edge> edges = new HashMap<>();
        join.rows.forEach((key, row) -> {
            if (row.seen.happened() || !row.counts.equals(Counts.ZERO)) {
                edges.put(key, edge(server, key, row));
            }
        });
        return edges;
    }

    private void addServerSide(Tally tally) {
        rows.computeIfAbsent(Key.of(tally.half), _ -> new Row(true)).add(tally, tally.counts);
    }

    private void addClientSide(Tally tally, Predicate<Half> answered) {
        Key key = Key.of(tally.half);
        Counts failures = Counts.ZERO.withFailed(tally.counts.failed());
        if (served(key) instanceof Row row) {
            row.add(tally, failures);
        } else if (tally.half.candidates().isEmpty() || !answered.test(tally.half)) {
            rows.computeIfAbsent(key, _ -> new Row(false)).add(tally, tally.counts);
        } else if (failures.failed() > 0) {
            rows.computeIfAbsent(key, _ -> new Row(false)).add(tally, failures);
        }
    }

    /** The row in which the server counts what a client calls {@code key}. */
    private @Nullable Row served(Key key) {
        if (rows.get(key) instanceof Row row && row.served) {
            return row;
        }
        for (int port : SIDECAR_PORTS) {
            if (rows.get(key.on(port)) instanceof Row row && row.served) {
                return row;
            }
        }
        // A pod that calls its own Service may be sent to itself, which only the server's side can tell.
        Key local = new Key(key.client, key.port, key.protocol, Edge.Class.LOCAL);
        return rows.get(local) instanceof Row row && row.served ? row : null;
    }

    private void nameService(Peer server, Half half) {
        for (Half.Candidate candidate : half.candidates()) {
            if (candidate.workload().equals(server)
                    && served(Key.of(half).on(candidate.port())) instanceof Row row
                    && half.via() instanceof Via service) {
                row.via.add(service);
            }
        }
    }

    // Source NAT, a hostNetwork client and a full table each hide a client from the server, which counts it under a
    // node
    // or among the folded. What clients alone account for is therefore taken out of those rows.
    private void unmask() {
        List<Key> masks = new ArrayList<>();
        Map<Key, Counts> hidden = new HashMap<>();
        rows.forEach((key, row) -> {
            if (row.served && (Peers.is(key.client, "Node") || key.client.equals(Peers.FOLDED))) {
                masks.add(key);
            } else if (!row.served && key.edgeClass != Edge.Class.PROBE && key.edgeClass != Edge.Class.LOCAL) {
                hidden.merge(portOf(key), row.counts.withFailed(0), Counts::plus);
            }
        });
        if (hidden.isEmpty()) {
            return;
        }
        masks.sort(Comparator.comparing(Key::client, Peers.ORDER));
        for (Key mask : masks) {
            if (mask.edgeClass == Edge.Class.USE
                    && rows.get(mask) instanceof Row row
                    && hidden.get(portOf(mask)) instanceof Counts clients) {
                Counts explained = row.counts.min(clients);
                hidden.put(portOf(mask), clients.minus(explained));
                row.counts = row.counts.minus(explained);
                if (row.counts.equals(Counts.ZERO) && !explained.equals(Counts.ZERO)) {
                    rows.remove(mask);
                }
            }
        }
    }

    private static Key portOf(Key key) {
        return new Key(Peer.getDefaultInstance(), key.port, key.protocol, Edge.Class.USE);
    }

    private static Edge edge(Peer server, Key key, Row row) {
        Edge.Builder edge = Edge.newBuilder()
                .setClient(key.client)
                .setServer(server)
                .setPort(key.port)
                .setProtocol(key.protocol)
                .addAllVia(row.via)
                .setClass_(key.edgeClass)
                .setConnections(row.counts.connections())
                .setFailed(row.counts.failed())
                .setOpen(row.counts.open())
                .setBytesToServer(row.counts.bytesToServer())
                .setBytesToClient(row.counts.bytesToClient());
        if (row.seen.happened()) {
            edge.setFirstSeen(Times.proto(row.seen.first())).setLastSeen(Times.proto(row.seen.last()));
        }
        return edge.build();
    }
}
