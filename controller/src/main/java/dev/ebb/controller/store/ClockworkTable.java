package dev.ebb.controller.store;

import dev.ebb.controller.StoreAccess;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What has been learnt of clockwork, to SQL and back. Each beat changes it, so it is written seldom. For one thread. */
final class ClockworkTable {
    private final StoreAccess controller;
    private Instant dueAt;
    private boolean written;

    ClockworkTable(StoreAccess controller, Instant now) {
        this.controller = controller;
        dueAt = now.plus(ApplicationTables.HISTORY_EVERY);
    }

    /** By the id of each half. */
    static Map<Long, byte[]> load(Connection database) throws SQLException {
        Map<Long, byte[]> rhythms = new HashMap<>();
        try (Statement query = database.createStatement();
                ResultSet row = query.executeQuery("SELECT half, rhythms FROM clockwork")) {
            while (row.next()) {
                rhythms.put(row.getLong(1), row.getBytes(2));
            }
        }
        return rhythms;
    }

    /** Has the next {@link #save} write, whether or not that is due. */
    void storeAllAgain() {
        dueAt = Instant.MIN;
    }

    /** Within a transaction. */
    void save(Connection database, Instant now) throws SQLException {
        written = !dueAt.isAfter(now);
        if (written) {
            try (Statement all = database.createStatement();
                    SqlBatch insert = new SqlBatch(database, "INSERT INTO clockwork VALUES (?, ?)")) {
                all.executeUpdate("DELETE FROM clockwork");
                for (var each : controller.rhythms().entrySet()) {
                    insert.bind(List.of(each.getKey(), each.getValue())).add();
                }
                insert.flush();
            }
        }
    }

    void committed(Instant now) {
        dueAt = written ? now.plus(ApplicationTables.HISTORY_EVERY) : dueAt;
    }
}
