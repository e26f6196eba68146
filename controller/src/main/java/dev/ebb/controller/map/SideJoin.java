package dev.ebb.controller.map;

import com.google.common.collect.Iterables;
import dev.ebb.common.Counts;
import dev.ebb.inventory.MeshPorts;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Via;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Joins the halves of a link into edges, in which each connection counts once. The server's count stands where there is
 * one. The client's side adds the Service and the failed attempts, which no server sees.
 */
final class SideJoin {
    private final PeerLink link;
    private final Map<EdgeRow.Key, EdgeRow> rows = new TreeMap<>();

    /** @param candidates the links from a side's client to each backend of the Service that it called, if that has several */
    SideJoin(PeerLink link, Function<SideTotals, List<PeerLink>> candidates) {
        this.link = link;
        for (SideTotals sideTotals : link.own) {
            if (sideTotals.isServerSide()) {
                add(row(EdgeRow.Key.of(sideTotals.side()), true), sideTotals, sideTotals.counts());
            }
        }
        for (SideTotals sideTotals : link.own) {
            if (!sideTotals.isServerSide()) {
                addClientSide(sideTotals, isAnswered(candidates.apply(sideTotals)));
            }
        }
        for (SideTotals sideTotals : link.shared) {
            nameService(sideTotals.side());
        }
    }

    /** Whether some backend of a Service that has several has seen the client. The Service's own edge then has only the failures. */
    static boolean isAnswered(List<PeerLink> candidates) {
        return Iterables.any(candidates, link -> link.served > 0);
    }

    /** New rows, in the order of their keys. */
    List<EdgeRow> rows() {
        List<EdgeRow> all = new ArrayList<>(rows.values());
        all.removeIf(EdgeRow::isEmpty);
        return all;
    }

    /** Moves calls to an edge, which need not be there yet. */
    void add(EdgeRow.Key key, SideTotals sideTotals, Counts part) {
        add(served(key) instanceof EdgeRow row ? row : row(key, false), sideTotals, part);
    }

    /** Moves calls off an edge, which goes with the last of them. */
    void remove(EdgeRow.Key key, Counts part) {
        rows.computeIfPresent(key, (_, row) -> {
            row.set(row.counts().minus(part));
            return row.counts().equals(Counts.ZERO) ? null : row;
        });
    }

    private EdgeRow row(EdgeRow.Key key, boolean served) {
        return rows.computeIfAbsent(key, _ -> new EdgeRow(link, key, served));
    }

    private static void add(EdgeRow row, SideTotals sideTotals, Counts part) {
        row.add(part);
        row.see(sideTotals);
        if (sideTotals.side().via() instanceof Via service) {
            row.addVia(service);
        }
    }

    private void addClientSide(SideTotals sideTotals, boolean answered) {
        EdgeRow.Key key = EdgeRow.Key.of(sideTotals.side());
        Counts failures = Counts.ZERO.withFailed(sideTotals.counts().failed());
        if (served(key) instanceof EdgeRow row) {
            add(row, sideTotals, failures);
        } else if (!answered) {
            add(row(key, false), sideTotals, sideTotals.counts());
        } else if (failures.failed() > 0) {
            add(row(key, false), sideTotals, failures);
        }
    }

    /** The row in which the server counts what a client calls {@code key}. */
    @Nullable
    EdgeRow served(EdgeRow.Key key) {
        if (rows.get(key) instanceof EdgeRow row && row.served) {
            return row;
        }
        for (int port : MeshPorts.INBOUND) {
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
}
