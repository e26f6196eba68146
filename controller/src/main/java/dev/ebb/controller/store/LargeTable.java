package dev.ebb.controller.store;

import static dev.ebb.controller.store.Columns.text;

import dev.ebb.common.Peers;
import dev.ebb.controller.changes.DirtyRows;
import dev.ebb.controller.changes.TrackedRow;
import dev.ebb.controller.ingest.AgentTotals;
import dev.ebb.controller.map.EdgeSide;
import dev.ebb.controller.map.SideTotals;
import dev.ebb.v1.Via;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/**
 * Writes a {@link DirtyRows}. Most changes are to the numbers of a row that is there, so only those are written, and in the
 * order in which the rows lie on disk.
 *
 * @param key the columns that identify a row
 * @param fixed the other columns that never change
 * @param numbers the columns of {@code Figures#copyTo}, as far as the table has them
 */
record LargeTable<T extends TrackedRow>(
        String name,
        List<String> key,
        Function<T, List<?>> keyValues,
        List<String> fixed,
        Function<T, List<?>> fixedValues,
        List<String> numbers,
        ToIntFunction<T> place) {
    static final LargeTable<SideTotals> HALF = new LargeTable<>(
            "half",
            List.of("id"),
            sideTotals -> List.of(sideTotals.id),
            List.of("server_side", "client", "server", "port", "protocol", "class", "via", "candidates", "source_nat"),
            sideTotals -> values(sideTotals.side),
            List.of("connections", "failed", "bytes_to_server", "bytes_to_client", "last_seen", "first_seen"),
            sideTotals -> (int) sideTotals.id);

    static final LargeTable<AgentTotals.Entry> LEDGER = new LargeTable<>(
            "ledger",
            List.of("node", "edge"),
            entry -> List.of(entry.node, entry.id),
            List.of(),
            _ -> List.of(),
            List.of("connections", "failed", "bytes_to_server", "bytes_to_client", "last_seen"),
            entry -> entry.node.hashCode());

    private static List<?> values(EdgeSide side) {
        String via = side.via() instanceof Via service
                ? text(new EdgeSide.Candidate(
                        Peers.service(service.getNamespace(), service.getName()), service.getPort()))
                : "";
        return List.of(
                side.serverSide(),
                text(side.client()),
                text(side.server()),
                side.port(),
                side.protocol().getNumber(),
                side.edgeClass().getNumber(),
                via,
                text(side.candidates(), Columns::text),
                side.sourceNat());
    }

    void save(Connection database, DirtyRows<T> rows) throws SQLException {
        int[] order = rows.inOrderOf(place);
        String where = " WHERE " + String.join(" = ? AND ", key) + " = ?";
        List<String> all = Stream.of(numbers, key, fixed).flatMap(List::stream).toList();
        // Deletions first: a new run of an agent uses its edges' ids again.
        try (SqlBatch delete = new SqlBatch(database, "DELETE FROM " + name + where)) {
            for (int index : order) {
                if (rows.isDeleted(index)) {
                    delete.bind(keyValues.apply(rows.row(index))).add();
                }
            }
            delete.flush();
        }
        try (SqlBatch update = new SqlBatch(
                        database, "UPDATE " + name + " SET " + String.join(" = ?, ", numbers) + " = ?" + where);
                SqlBatch insert = new SqlBatch(
                        database,
                        "REPLACE INTO " + name + " (" + String.join(", ", all) + ") VALUES ("
                                + String.join(", ", Collections.nCopies(all.size(), "?")) + ")")) {
            for (int index : order) {
                if (!rows.isDeleted(index)) {
                    T row = rows.row(index);
                    SqlBatch batch = rows.isStored(index) ? update : insert;
                    for (int column = 0; column < numbers.size(); column++) {
                        batch.bind(rows.cell(index, column));
                    }
                    batch.bind(keyValues.apply(row))
                            .bind(rows.isStored(index) ? List.of() : fixedValues.apply(row))
                            .add();
                }
            }
            update.flush();
            insert.flush();
        }
    }
}
