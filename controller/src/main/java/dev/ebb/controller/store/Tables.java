package dev.ebb.controller.store;

import static dev.ebb.common.Nanos.time;
import static dev.ebb.controller.store.Columns.text;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.ebb.common.Nanos;
import dev.ebb.common.Span;
import dev.ebb.controller.changes.PendingChanges;
import dev.ebb.controller.changes.StoredState;
import dev.ebb.controller.changes.StoredState.AgentRow;
import dev.ebb.controller.changes.StoredState.GapRow;
import dev.ebb.controller.changes.StoredState.PodsRow;
import dev.ebb.controller.changes.StoredState.TimerRow;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Heartbeat;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Rows to SQL and back. Values are always bound, never spliced into a statement. */
final class Tables {
    private interface Reader<T> {
        T read(ResultSet row) throws SQLException, InvalidProtocolBufferException;
    }

    private final Connection database;

    Tables(Connection database) {
        this.database = database;
    }

    StoredState load() throws SQLException, InvalidProtocolBufferException {
        List<Instant> lookedAt = select("progress", row -> time(row.getLong("looked_at")));
        return new StoredState(
                select("agent", Tables::agent),
                select(
                        "agent_pods",
                        row -> new PodsRow(row.getString("node"), Heartbeat.Pods.parseFrom(row.getBytes("pods")))),
                select(
                        "timer",
                        row -> new TimerRow(
                                Columns.peer(row.getString("workload")),
                                time(row.getLong("covered_from")),
                                Set.copyOf(Columns.list(row.getString("nodes"), Columns::decode)),
                                time(row.getLong("ready_by")))),
                select("gap", row -> new GapRow(row.getString("id"), Gap.parseFrom(row.getBytes("gap")))),
                lookedAt.isEmpty() ? Instant.MIN : lookedAt.getFirst());
    }

    private static AgentRow agent(ResultSet row) throws SQLException {
        return new AgentRow(
                row.getString("node"),
                row.getString("run"),
                Columns.list(row.getString("ended_runs"), Columns::decode),
                row.getLong("revision"),
                new Span(time(row.getLong("covered_from")), time(row.getLong("covered_to"))),
                row.getString("covered_by"),
                time(row.getLong("trusted_from")),
                time(row.getLong("heard_at")));
    }

    private <T> List<T> select(String table, Reader<T> reader) throws SQLException, InvalidProtocolBufferException {
        List<T> rows = new ArrayList<>();
        try (Statement statement = database.createStatement();
                ResultSet row = statement.executeQuery("SELECT * FROM " + table)) {
            while (row.next()) {
                rows.add(reader.read(row));
            }
        }
        return rows;
    }

    void save(PendingChanges changes) throws SQLException {
        write("agent", "node = ?", changes.agents, List::of, Tables::values);
        write(
                "agent_pods",
                "node = ?",
                changes.pods,
                List::of,
                row -> List.of(row.node(), row.pods().toByteArray()));
        write(
                "timer",
                "workload = ?",
                changes.timers,
                key -> List.of(text(key)),
                row -> List.of(
                        text(row.workload()),
                        Nanos.of(row.coveredFrom()),
                        text(row.nodes(), Columns::encode),
                        Nanos.of(row.readyBy())));
        write(
                "gap",
                "id = ?",
                changes.gaps,
                List::of,
                row -> List.of(row.id(), row.gap().toByteArray()));
        execute("REPLACE INTO progress VALUES (1, ?)", List.of(List.of(Nanos.of(changes.lookedAt))));
    }

    private static List<?> values(AgentRow row) {
        return List.of(
                row.node(),
                row.run(),
                text(row.endedRuns(), Columns::encode),
                row.revision(),
                Nanos.of(row.covered().first()),
                Nanos.of(row.covered().last()),
                row.coveredBy(),
                Nanos.of(row.trustedFrom()),
                Nanos.of(row.heardAt()));
    }

    private <K, V> void write(
            String table,
            String where,
            PendingChanges.Rows<K, V> rows,
            Function<K, List<?>> key,
            Function<V, List<?>> values)
            throws SQLException {
        List<List<?>> puts = new ArrayList<>();
        List<List<?>> deletions = new ArrayList<>();
        rows.taken()
                .forEach((id, row) -> row.ifPresentOrElse(
                        value -> puts.add(values.apply(value)), () -> deletions.add(key.apply(id))));
        if (!deletions.isEmpty()) {
            execute("DELETE FROM " + table + " WHERE " + where, deletions);
        }
        if (!puts.isEmpty()) {
            String marks = String.join(", ", Collections.nCopies(puts.getFirst().size(), "?"));
            execute("REPLACE INTO " + table + " VALUES (" + marks + ")", puts);
        }
    }

    private void execute(String sql, List<List<?>> rows) throws SQLException {
        try (SqlBatch batch = new SqlBatch(database, sql)) {
            for (List<?> row : rows) {
                batch.bind(row).add();
            }
            batch.flush();
        }
    }
}
