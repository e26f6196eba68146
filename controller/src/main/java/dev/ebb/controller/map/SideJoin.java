package dev.ebb.controller.map;

import dev.ebb.common.Counts;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Via;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Joins the halves of a link into edges, in which each connection counts once. The server's count stands where there is
 * one. The client's side adds the Service and the failed attempts, which no server sees.
 */
final class SideJoin {
    /** Where the sidecars of Istio, Linkerd and Consul take a pod's inbound traffic, whatever port was called. */
    private static final List<Integer> SIDECAR_PORTS = List.of(15_006, 15_008, 4_143, 20_000);

    private final PeerLink link;
    private final Map<EdgeRow.Key, EdgeRow> rows = new TreeMap<>();

    private SideJoin(PeerLink link) {
        this.link = link;
    }

    /**
     * New rows for a link, in the order of their keys.
     *
     * @param answered whether some backend of a Service that has several has seen the side's totals's client
     */
    static List<EdgeRow> rows(PeerLink link, Predicate<SideTotals> answered) {
        SideJoin join = new SideJoin(link);
        for (SideTotals sideTotals : link.own) {
            if (sideTotals.side.serverSide()) {
                add(join.row(EdgeRow.Key.of(sideTotals.side), true), sideTotals, sideTotals.counts());
            }
        }
        for (SideTotals sideTotals : link.own) {
            if (!sideTotals.side.serverSide()) {
                join.addClientSide(sideTotals, answered);
            }
        }
        for (SideTotals sideTotals : link.shared) {
            join.nameService(sideTotals.side);
        }
        List<EdgeRow> rows = new ArrayList<>(join.rows.values());
        rows.removeIf(EdgeRow::isEmpty);
        return rows;
    }

    private EdgeRow row(EdgeRow.Key key, boolean served) {
        return rows.computeIfAbsent(key, _ -> new EdgeRow(link, key, served));
    }

    private static void add(EdgeRow row, SideTotals sideTotals, Counts part) {
        row.add(part);
        row.see(sideTotals);
        if (sideTotals.side.via() instanceof Via service) {
            row.addVia(service);
        }
    }

    private void addClientSide(SideTotals sideTotals, Predicate<SideTotals> answered) {
        EdgeRow.Key key = EdgeRow.Key.of(sideTotals.side);
        Counts failures = Counts.ZERO.withFailed(sideTotals.counts().failed());
        if (served(key) instanceof EdgeRow row) {
            add(row, sideTotals, failures);
        } else if (!answered.test(sideTotals)) {
            add(row(key, false), sideTotals, sideTotals.counts());
        } else if (failures.failed() > 0) {
            add(row(key, false), sideTotals, failures);
        }
    }

    /** The row in which the server counts what a client calls {@code key}. */
    private @Nullable EdgeRow served(EdgeRow.Key key) {
        if (rows.get(key) instanceof EdgeRow row && row.served) {
            return row;
        }
        for (int port : SIDECAR_PORTS) {
            if (rows.get(key.on(port)) instanceof EdgeRow row && row.served) {
                return row;
            }
        }
        // A pod that calls its own Service may be sent to itself, which only the server's side can tell.
        return rows.get(key.as(Edge.Class.LOCAL)) instanceof EdgeRow row && row.served ? row : null;
    }

    private void nameService(EdgeSide side) {
        for (EdgeSide.Candidate candidate : side.candidates()) {
            if (candidate.workload().equals(link.server.peer)
                    && served(EdgeRow.Key.of(side).on(candidate.port())) instanceof EdgeRow row
                    && side.via() instanceof Via service) {
                row.addVia(service);
            }
        }
    }

    /**
     * Takes what clients alone account for out of the rows of one server's {@linkplain PeerLink#isMask masks}, which count
     * the same calls.
     *
     * @param masks the new rows of each mask, in the order of their clients
     * @param others the rows of the server's other links
     */
    static void unmask(Collection<List<EdgeRow>> masks, Stream<EdgeRow> others) {
        Map<EdgeRow.Key, Counts> hidden = new HashMap<>();
        Stream.concat(others, masks.stream().flatMap(List::stream))
                .filter(row -> !row.served)
                .filter(row -> row.key.edgeClass() != Edge.Class.PROBE && row.key.edgeClass() != Edge.Class.LOCAL)
                .forEach(row ->
                        hidden.merge(row.key.as(Edge.Class.USE), row.counts().withFailed(0), Counts::plus));
        for (List<EdgeRow> rows : masks) {
            rows.removeIf(row -> {
                if (!(row.served && hidden.get(row.key) instanceof Counts clients)) {
                    return false;
                }
                Counts explained = row.counts().min(clients);
                hidden.put(row.key, clients.minus(explained));
                row.set(row.counts().minus(explained));
                return row.counts().equals(Counts.ZERO) && !explained.equals(Counts.ZERO);
            });
        }
    }
}
