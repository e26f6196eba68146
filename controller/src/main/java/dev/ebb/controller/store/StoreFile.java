package dev.ebb.controller.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.ebb.common.Nanos;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.Objects;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/** The store's SQLite file, open and at the latest version. It is locked until it is closed. For one thread at a time. */
final class StoreFile implements AutoCloseable {
    /**
     * Kept in SQLite's {@code user_version}. Version N is reached by running {@code schema-N.sql} on version N - 1, and
     * the first by running its script on an empty file.
     */
    static final int VERSION = 9;

    private static final int FIRST_VERSION = 3;

    final Connection database;

    /** When its history begins. */
    final Instant origin;

    private final Path file;

    /** One that has no history yet gets {@code newOrigin}. */
    StoreFile(Path file, Instant newOrigin) throws SQLException, IOException {
        this.file = file;
        SqliteLibrary.load();
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout(0);
        database = config.createConnection("jdbc:sqlite:" + file.toUri());
        try {
            execute("PRAGMA locking_mode = EXCLUSIVE");
            execute("BEGIN EXCLUSIVE");
            migrate();
            execute("INSERT OR IGNORE INTO origin VALUES (1, " + Nanos.of(newOrigin) + ")");
            execute("COMMIT");
            execute("PRAGMA journal_mode = WAL");
            execute("PRAGMA synchronous = FULL");
            origin = Nanos.time(Long.parseLong(ask("SELECT since FROM origin")));
        } catch (SQLException | IOException | RuntimeException e) {
            database.close();
            throw e;
        }
    }

    static boolean is(SQLException e, SQLiteErrorCode code) {
        return (e.getErrorCode() & 0xff) == code.code;
    }

    static boolean isDamage(Exception e) {
        return switch (e) {
            case SQLException sql ->
                is(sql, SQLiteErrorCode.SQLITE_CORRUPT)
                        || is(sql, SQLiteErrorCode.SQLITE_NOTADB)
                        || (is(sql, SQLiteErrorCode.SQLITE_ERROR)
                                && String.valueOf(sql.getMessage()).contains("no such "));
            // A sound page may hold a value that can't be read.
            case InvalidProtocolBufferException _, IllegalArgumentException _, IndexOutOfBoundsException _ -> true;
            default -> false;
        };
    }

    // Reading every row would miss a damaged index or list of free pages, on which every write would then fail.
    private void checkPages() throws SQLException {
        String verdict = ask("PRAGMA quick_check(1)");
        if (!verdict.equals("ok")) {
            throw new SQLException(verdict.replace('\n', ' '), null, SQLiteErrorCode.SQLITE_CORRUPT.code);
        }
    }

    String ask(String sql) throws SQLException {
        try (Statement statement = database.createStatement();
                ResultSet row = statement.executeQuery(sql)) {
            return row.getString(1);
        }
    }

    private void migrate() throws SQLException, IOException {
        int version = Integer.parseInt(ask("PRAGMA user_version"));
        if (version > VERSION) {
            throw new Failure(file + " has version " + version + " of the store, and this Ebb knows up to " + VERSION
                    + ": upgrade Ebb, or pass another --data");
        }
        if (version > 0 && version < FIRST_VERSION) {
            throw new Failure(file + " has version " + version
                    + " of the store, which no release has written: pass another --data");
        }
        checkPages();
        Journal.defineEntryFunction(database);
        while (version < VERSION) {
            version = Math.max(version + 1, FIRST_VERSION);
            try (InputStream script =
                    Objects.requireNonNull(Store.class.getResourceAsStream("schema-" + version + ".sql"))) {
                execute(new String(script.readAllBytes(), UTF_8));
            }
            execute("PRAGMA user_version = " + version);
        }
    }

    void execute(String sql) throws SQLException {
        try (Statement statement = database.createStatement()) {
            statement.executeUpdate(sql);
        }
    }

    void copyTo(Path copy) throws SQLException {
        try (PreparedStatement statement = database.prepareStatement("VACUUM INTO ?")) {
            statement.setString(1, copy.toString());
            statement.executeUpdate();
        }
    }

    @Override
    public void close() throws SQLException {
        database.close();
    }
}
