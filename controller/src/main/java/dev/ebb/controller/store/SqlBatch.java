package dev.ebb.controller.store;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;

/** Runs one statement for many rows, a bounded number at a time. Values are always bound, never spliced in. */
final class SqlBatch implements AutoCloseable {
    private static final int MAX_ROWS = 1_000;

    private final PreparedStatement statement;
    private int columns;
    private int rows;

    SqlBatch(Connection database, String sql) throws SQLException {
        statement = database.prepareStatement(sql);
    }

    SqlBatch bind(long value) throws SQLException {
        statement.setLong(++columns, value);
        return this;
    }

    SqlBatch bind(List<?> values) throws SQLException {
        for (Object value : values) {
            statement.setObject(++columns, value);
        }
        return this;
    }

    /** Ends a row. */
    void add() throws SQLException {
        statement.addBatch();
        columns = 0;
        if (++rows == MAX_ROWS) {
            flush();
        }
    }

    void flush() throws SQLException {
        if (rows > 0) {
            rows = 0;
            statement.executeBatch();
        }
    }

    @Override
    public void close() throws SQLException {
        statement.close();
    }
}
