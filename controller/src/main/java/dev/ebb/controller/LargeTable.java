package dev.ebb.controller;

import static dev.ebb.controller.Columns.text;

import dev.ebb.v1.Via;
import dev.ebb.wire.Peers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/**
 * Writes a {@link Sheet}. Most changes are to the numbers of a row that is there, so only those are written, and in the
 * order in which the rows lie on disk.
 *
 * @param key the columns that identify a row
 * @param fixed the other columns that never change
 * @param numbers the columns of {@link Figures#copyTo}, as far as the table has them
 */
record LargeTable<T extends Stored>(
        String name,
        List<String> key,
        Function<T, List<?>> keyValues,
        List<String> fixed,
        Function<T, List<?>> fixedValues,
        List<String> numbers,
        ToIntFunction<T> place) {
    static final LargeTable<Tally> HALF = new LargeTable<>(
            "half",
            List.of("id"),
            tally -> List.of(tally.id),
            List.of("server_side", "client", "server", "port", "protocol", "class", "via", "candidates"),
            tally -> values(tally.half),
            List.of("connections", "failed", "bytes_to_server", "bytes_to_client", "last_seen", "first_seen"),
            tally -> (int) tally.id);

    static final LargeTable<Ledger.Entry> LEDGER = new LargeTable<>(
            "ledger",
            List.of("node", "edge"),
            entry -> List.of(entry.node, entry.id),
            List.of(),
            _ -> List.of(),
            List.of("connections", "failed", "bytes_to_server", "bytes_to_client", "last_seen"),
            entry -> entry.node.hashCode());

    private static List<?> values(Half half) {
        String via = half.via() instanceof Via service
                ? text(new Half.Candidate(Peers.service(service.getNamespace(), service.getName()), service.getPort()))
                : "";
        return List.of(
                half.serverSide(),
                text(half.client()),
                text(half.server()),
                half.port(),
                half.protocol().getNumber(),
                half.edgeClass().getNumber(),
                via,
                text(half.candidates(), Columns::text));
    }

    void save(Connection database, Sheet<T> sheet) throws SQLException {
        int[] order = sheet.inOrderOf(place);
        String where = " WHERE " + String.join(" = ? AND ", key) + " = ?";
        List<String> all = Stream.of(numbers, key, fixed).flatMap(List::stream).toList();
        // Deletions first: a new run of an agent uses its edges' ids again.
        try (Batch delete = new Batch(database, "DELETE FROM " + name + where)) {
            for (int index : order) {
                if (sheet.isDeleted(index)) {
                    delete.bind(keyValues.apply(sheet.row(index))).add();
                }
            }
            delete.flush();
        }
        try (Batch update = new Batch(
                        database, "UPDATE " + name + " SET " + String.join(" = ?, ", numbers) + " = ?" + where);
                Batch insert = new Batch(
                        database,
                        "REPLACE INTO " + name + " (" + String.join(", ", all) + ") VALUES ("
                                + String.join(", ", Collections.nCopies(all.size(), "?")) + ")")) {
            for (int index : order) {
                if (!sheet.isDeleted(index)) {
                    T row = sheet.row(index);
                    Batch batch = row.hasRow ? update : insert;
                    for (int column = 0; column < numbers.size(); column++) {
                        batch.bind(sheet.cell(index, column));
                    }
                    batch.bind(keyValues.apply(row))
                            .bind(row.hasRow ? List.of() : fixedValues.apply(row))
                            .add();
                }
            }
            update.flush();
            insert.flush();
        }
    }
}
