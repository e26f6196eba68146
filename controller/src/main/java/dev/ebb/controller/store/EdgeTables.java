package dev.ebb.controller.store;
import java.util.Map;
import dev.ebb.controller.table.StoredTable;
import java.sql.ResultSet;
import dev.ebb.common.Peers;
import java.util.List;
import dev.ebb.controller.map.EdgeSide;
import dev.ebb.v1.Edge;
import java.util.HashMap;
import dev.ebb.v1.Via;
import dev.ebb.controller.Controller;
import org.jspecify.annotations.Nullable;
import java.sql.SQLException;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.Peer;
import java.util.function.Function;

import java.sql.Connection;
import java.sql.Statement;
import static dev.ebb.controller.store.Columns.text;
/** The halves and the agents' edges, to SQL and back. Each has a table of what its rows stand for, and a journal of their numbers. */
record EdgeTables(Connection database) {
    private interface RowReader {
        void read(ResultSet row) throws SQLException;
    }

    void loadInto(Controller controller) throws SQLException {
        Map<String, Peer> peers = new HashMap<>(); // each is read once, however many halves it has
        Map<Long, byte[]> rhythms = ClockworkTable.load(database);
        load("half", controller.tables().halves(), row -> controller.restoreHalf(
                row.getLong("id"),
                side(row, text -> peers.computeIfAbsent(text, Columns::peer)),
                row.getLong("first_seen"),
                rhythms.get(row.getLong("id"))));
        load("ledger", controller.tables().ledger(), row -> controller.restoreAgentEdge(row.getLong("id"), row.getString("node"), row.getLong("edge")));
    }

    private void load(String name, StoredTable<?> table, RowReader reader) throws SQLException {
        journal(name, table).replay();
        try (Statement query = database.createStatement();
                ResultSet row = query.executeQuery("SELECT * FROM " + name)) {
            while (row.next()) {
                reader.read(row);
            }
        }
        table.endRestore();
    }

    private Journal journal(String name, StoredTable<?> table) {
        return new Journal(database, name + "_journal", table);
    }

    /** Within a transaction. */
    void save(Controller.Unsaved unsaved) throws SQLException {
        Map<Peer, String> peers = new HashMap<>();
        save("half", unsaved.halves(), 9, half -> values(half.side(), peer -> peers.computeIfAbsent(peer, Columns::text)));
        save("ledger", unsaved.ledger(), 1, List::of);
    }

    /** A row has its id, so many values of its owner, and the number that is stored with those. */
    private <T> void save(String name, StoredTable<T> table, int count, Function<T, List<?>> values) throws SQLException {
        try (SqlBatch delete = new SqlBatch(database, "DELETE FROM " + name + " WHERE id = ?");
                SqlBatch replace = new SqlBatch(database, "REPLACE INTO " + name + " VALUES (" + "?, ".repeat(count + 1) + "?)")) {
            table.writeNames((row, owner, number) -> {
                if (owner == null) {
                    delete.bind(row).add();
                } else {
                    replace.bind(row).bind(values.apply(owner)).bind(number).add();
                }
            });
            delete.flush();
            replace.flush();
        }
        journal(name, table).append();
    }

    private static List<?> values(EdgeSide side, Function<Peer, String> peers) {
        String via = side.via() instanceof Via service
                ? text(new EdgeSide.Candidate(
                        Peers.service(service.getNamespace(), service.getName()), service.getPort()))
                : "";
        return List.of(
                side.serverSide(),
                peers.apply(side.client()),
                peers.apply(side.server()),
                side.port(),
                side.protocol().getNumber(),
                side.edgeClass().getNumber(),
                via,
                text(side.candidates(), Columns::text),
                side.sourceNat());
    }

    private static EdgeSide side(ResultSet row, Function<String, Peer> peers) throws SQLException {
        Via via = null;
        if (!row.getString("via").isEmpty()) {
            EdgeSide.Candidate service = Columns.candidate(row.getString("via"));
            via = Via.newBuilder()
                    .setNamespace(service.workload().getNamespace())
                    .setName(service.workload().getName())
                    .setPort(service.port())
                    .build();
        }
        return new EdgeSide(
                row.getBoolean("server_side"),
                peers.apply(row.getString("client")),
                peers.apply(row.getString("server")),
                row.getInt("port"),
                known(Protocol.forNumber(row.getInt("protocol"))),
                known(Edge.Class.forNumber(row.getInt("class"))),
                via,
                Columns.list(row.getString("candidates"), Columns::candidate),
                row.getBoolean("source_nat"));
    }

    private static <E> E known(@Nullable E constant) {
        if (constant == null) {
            throw new IllegalArgumentException("a half has an unknown protocol or class");
        }
        return constant;
    }

}
