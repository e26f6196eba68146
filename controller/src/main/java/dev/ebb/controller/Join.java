package dev.ebb.controller;

import dev.ebb.v1.Edge;
import dev.ebb.v1.Via;
import dev.ebb.wire.Counts;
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
final class Join {
    /** Where the sidecars of Istio, Linkerd and Consul take a pod's inbound traffic, whatever port was called. */
    private static final List<Integer> SIDECAR_PORTS = List.of(15_006, 15_008, 4_143, 20_000);

    private final Link link;
    private final Map<Row.Key, Row> rows = new TreeMap<>();

    private Join(Link link) {
        this.link = link;
    }

    /**
     * New rows for a link, in the order of their keys.
     *
     * @param answered whether some backend of a Service that has several has seen the tally's client
     */
    static List<Row> rows(Link link, Predicate<Tally> answered) {
        Join join = new Join(link);
        for (Tally tally : link.own) {
            if (tally.half.serverSide()) {
                add(join.row(Row.Key.of(tally.half), true), tally, tally.counts());
            }
        }
        for (Tally tally : link.own) {
            if (!tally.half.serverSide()) {
                join.addClientSide(tally, answered);
            }
        }
        for (Tally tally : link.shared) {
            join.nameService(tally.half);
        }
        List<Row> rows = new ArrayList<>(join.rows.values());
        rows.removeIf(Row::isEmpty);
        return rows;
    }

    private Row row(Row.Key key, boolean served) {
        return rows.computeIfAbsent(key, _ -> new Row(link, key, served));
    }

    private static void add(Row row, Tally tally, Counts part) {
        row.add(part);
        row.see(tally);
        if (tally.half.via() instanceof Via service) {
            row.addVia(service);
        }
    }

    private void addClientSide(Tally tally, Predicate<Tally> answered) {
        Row.Key key = Row.Key.of(tally.half);
        Counts failures = Counts.ZERO.withFailed(tally.counts().failed());
        if (served(key) instanceof Row row) {
            add(row, tally, failures);
        } else if (!answered.test(tally)) {
            add(row(key, false), tally, tally.counts());
        } else if (failures.failed() > 0) {
            add(row(key, false), tally, failures);
        }
    }

    /** The row in which the server counts what a client calls {@code key}. */
    private @Nullable Row served(Row.Key key) {
        if (rows.get(key) instanceof Row row && row.served) {
            return row;
        }
        for (int port : SIDECAR_PORTS) {
            if (rows.get(key.on(port)) instanceof Row row && row.served) {
                return row;
            }
        }
        // A pod that calls its own Service may be sent to itself, which only the server's side can tell.
        return rows.get(key.as(Edge.Class.LOCAL)) instanceof Row row && row.served ? row : null;
    }

    private void nameService(Half half) {
        for (Half.Candidate candidate : half.candidates()) {
            if (candidate.workload().equals(link.server.peer)
                    && served(Row.Key.of(half).on(candidate.port())) instanceof Row row
                    && half.via() instanceof Via service) {
                row.addVia(service);
            }
        }
    }

    /**
     * Takes what clients alone account for out of the rows of one server's {@linkplain Link#isMask masks}, which count
     * the same calls.
     *
     * @param masks the new rows of each mask, in the order of their clients
     * @param others the rows of the server's other links
     */
    static void unmask(Collection<List<Row>> masks, Stream<Row> others) {
        Map<Row.Key, Counts> hidden = new HashMap<>();
        Stream.concat(others, masks.stream().flatMap(List::stream))
                .filter(row -> !row.served)
                .filter(row -> row.key.edgeClass() != Edge.Class.PROBE && row.key.edgeClass() != Edge.Class.LOCAL)
                .forEach(row ->
                        hidden.merge(row.key.as(Edge.Class.USE), row.counts().withFailed(0), Counts::plus));
        for (List<Row> rows : masks) {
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
