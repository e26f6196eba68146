package dev.ebb.controller.store;
import dev.ebb.controller.table.StoredTable;
import java.sql.ResultSet;
import dev.ebb.controller.table.JournalEntries;
import java.sql.PreparedStatement;
import java.util.Objects;
import java.sql.SQLException;

import org.sqlite.Function;
import java.sql.Connection;
import java.sql.Statement;
/** The journal of a {@link StoredTable}, to SQL and back. */
record Journal(Connection database, String name, StoredTable<?> table) {
    /** For schema-8.sql. */
    static void defineEntryFunction(Connection database) throws SQLException {
        Function.create(database, "journal_entry", new Function() {
            @Override
            protected void xFunc() throws SQLException {
                result(JournalEntries.of(value_int(0), value_long(1), value_long(2), value_long(3), value_long(4), value_long(5)));
            }
        });
    }

    void replay() throws SQLException {
        try (Statement query = database.createStatement();
                ResultSet row = query.executeQuery("SELECT entry, round, repeated_to FROM " + name + " ORDER BY id")) {
            while (row.next()) {
                table.replay(Objects.requireNonNullElse(row.getBytes(1), new byte[0]), new StoredTable.Progress(row.getLong(2), row.getInt(3)));
            }
        }
    }

    /** Within a transaction. */
    void append() throws SQLException {
        JournalEntries entries = table.entries();
        StoredTable.Progress progress = table.progress();
        try (PreparedStatement insert = database.prepareStatement("INSERT INTO " + name + " VALUES (NULL, ?, ?, ?)");
                PreparedStatement delete = database.prepareStatement("DELETE FROM " + name + " WHERE round < ?")) {
            for (int index = 0; index < entries.size(); index++) {
                insert.setLong(1, progress.round());
                insert.setInt(2, progress.row());
                insert.setBytes(3, entries.get(index));
                insert.executeUpdate();
            }
            if (table.endsRound()) {
                delete.setLong(1, progress.round());
                delete.executeUpdate();
            }
        }
    }
}
