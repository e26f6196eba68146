package dev.ebb.controller.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.ebb.common.Throttle;
import dev.ebb.controller.Controller;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Gap;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/**
 * A controller kept in SQLite. The map and the totals that went into it are written in one transaction, and agents hear
 * of it only afterwards, so a crash at any moment loses nothing and counts nothing twice. For one thread.
 */
public final class Store implements AutoCloseable {
    public static final String FILE = "ebb.db";

    /** Kept in SQLite's {@code user_version}. Version N is reached by running {@code schema-N.sql} on version N - 1, and
     * the first by running its script on an empty file. */
    static final int VERSION = 6;

    private static final int FIRST_VERSION = 3;

    private static final Logger LOG = LoggerFactory.getLogger(Store.class);
    private static final int HALVES_PER_SECOND_OF_REST = 5_000;

    private final Path file;
    private final InstantSource clock;
    private final Controller controller;
    private final ApplicationTables applications;
    private final ProfileTable profiles;
    private final ClockworkTable clockwork;
    private Connection database;
    private boolean damaged;
    private volatile boolean failing;
    private Instant flushedAt = Instant.MIN;
    private final Throttle warnings = new Throttle(Duration.ofMinutes(1));

    private Store(Path file, Inventory inventory, InstantSource clock, Controller.Settings settings)
            throws SQLException, IOException {
        this.file = file;
        this.clock = clock;
        database = connect(file);
        try {
            prepare();
            Tables tables = new Tables(database);
            controller = new Controller(inventory, clock, settings, tables.load());
            tables.loadInto(controller);
            applications = new ApplicationTables(database, controller.applications(), clock.instant());
            profiles = new ProfileTable(database, controller.profiles(), clock.instant());
            clockwork = new ClockworkTable(controller, clock.instant());
        } catch (SQLException | IOException | RuntimeException e) {
            database.close();
            throw e;
        }
    }

    private static Connection connect(Path file) throws SQLException {
        SqliteLibrary.load();
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout(0);
        return config.createConnection("jdbc:sqlite:" + file.toUri());
    }

    private void prepare() throws SQLException, IOException {
        execute("PRAGMA locking_mode = EXCLUSIVE");
        migrate();
        execute("PRAGMA journal_mode = WAL");
        execute("PRAGMA synchronous = FULL");
    }

    /** Opens or makes the store in a directory. A damaged one is set aside, and the map is built again from the agents. */
    public static Store open(Path directory, Inventory inventory, InstantSource clock, Controller.Settings settings) {
        Path file = directory.toAbsolutePath().resolve(FILE);
        try {
            Files.createDirectories(directory);
            DamagedFiles damaged = new DamagedFiles(file);
            Store store;
            try {
                store = new Store(file, inventory, clock, settings);
            } catch (SQLException | IOException | RuntimeException e) {
                if (!isDamage(e)) {
                    throw e;
                }
                LOG.error("{} ({})", loss(damaged.setAside(clock.instant())), e.getMessage());
                store = new Store(file, inventory, clock, settings);
            }
            // Judged by the files, so that a crash before the first write can't hide the loss.
            if (store.isBlank() && !damaged.names().isEmpty()) {
                store.controller.declare(Gap.Kind.LOST, loss(damaged.names().getLast()));
                store.flush();
            }
            return store;
        } catch (SQLException e) {
            throw new Failure(
                    is(e, SQLiteErrorCode.SQLITE_BUSY)
                            ? "another controller is using " + file + ": give each its own --data"
                            : file + " can't be opened (" + e.getMessage() + "): pass a writable directory as --data",
                    e);
        } catch (IOException e) {
            throw new Failure(
                    directory + " can't hold the store (" + e.getClass().getSimpleName()
                            + "): pass a writable directory as --data",
                    e);
        }
    }

    private static boolean is(SQLException e, SQLiteErrorCode code) {
        return (e.getErrorCode() & 0xff) == code.code;
    }

    private static boolean isDamage(Exception e) {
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

    private static String loss(String aside) {
        return "the store was damaged, and is now " + aside + ": earlier history is lost";
    }

    // Reading every row would miss a damaged index or list of free pages, on which every write would then fail.
    private void checkPages() throws SQLException {
        String verdict = ask("PRAGMA quick_check(1)");
        if (!verdict.equals("ok")) {
            throw new SQLException(verdict.replace('\n', ' '), null, SQLiteErrorCode.SQLITE_CORRUPT.code);
        }
    }

    private boolean isBlank() throws SQLException {
        return ask("SELECT count(*) FROM progress").equals("0");
    }

    private String ask(String sql) throws SQLException {
        try (Statement statement = database.createStatement();
                ResultSet row = statement.executeQuery(sql)) {
            return row.getString(1);
        }
    }

    private void migrate() throws SQLException, IOException {
        execute("BEGIN EXCLUSIVE");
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
        while (version < VERSION) {
            version = Math.max(version + 1, FIRST_VERSION);
            try (InputStream script =
                    Objects.requireNonNull(Store.class.getResourceAsStream("schema-" + version + ".sql"))) {
                execute(new String(script.readAllBytes(), UTF_8));
            }
            execute("PRAGMA user_version = " + version);
        }
        execute("COMMIT");
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = database.createStatement()) {
            statement.executeUpdate(sql);
        }
    }

    public Controller controller() {
        return controller;
    }

    /**
     * Writes what has changed. If that fails, as on a full disk, the changes are kept for the next try. A file that
     * turns out to be damaged is set aside, and a new one is written from memory.
     */
    public boolean flush() {
        try {
            if (!damaged) {
                write();
            }
            if (damaged) {
                replaceFile();
                write();
            }
        } catch (SQLException | IOException e) {
            failing = true;
            if (warnings.allows(clock.instant())) {
                LOG.error(
                        "can't write {} ({}); the map is kept in memory, and agents keep their totals",
                        file,
                        e.getMessage());
            }
            return false;
        }
        failing = damaged;
        return !damaged;
    }

    private void write() throws SQLException {
        Controller.Unsaved unsaved = controller.takeChanges();
        try {
            execute("PRAGMA shrink_memory"); // or cached pages would hide damage until the next start, and its loss
            execute("BEGIN");
            new Tables(database).save(unsaved);
            applications.save(clock.instant());
            profiles.save(database, clock.instant());
            clockwork.save(database, clock.instant());
            execute("COMMIT");
        } catch (SQLException e) {
            rollBack();
            damaged = isDamage(e);
            if (damaged) {
                return;
            }
            throw e;
        }
        controller.stored();
        unsaved.rows().written();
        applications.committed();
        profiles.committed();
        clockwork.committed(clock.instant());
    }

    private void replaceFile() throws SQLException, IOException {
        if (!database.isClosed()) {
            database.close();
            LOG.error(
                    "the store was damaged, and is now {}: a new one is written from memory",
                    new DamagedFiles(file).setAside(clock.instant()));
        }
        database = connect(file);
        try {
            prepare();
        } catch (SQLException | IOException e) {
            database.close();
            throw e;
        }
        controller.storeAllAgain();
        applications.storeAllAgain(database, clock.instant());
        profiles.storeAllAgain(clock.instant());
        clockwork.storeAllAgain();
        damaged = false;
    }

    /** Whether the latest {@link #flush} failed. Any thread may ask. */
    public boolean isFailing() {
        return failing;
    }

    /**
     * Flushes every second for a small map, and every 15 for a large one. Changes lie all over the file, so each write
     * costs nearly as much as the file is large. Waiting loses nothing, as agents keep what has not been stored.
     */
    public void flushIfDue() {
        long rest = Math.clamp(controller.stats().halves() / HALVES_PER_SECOND_OF_REST, 1, 15);
        if (!flushedAt.plusSeconds(rest).isAfter(clock.instant())) {
            flushedAt = clock.instant();
            flush();
        }
    }

    private void rollBack() {
        try {
            execute("ROLLBACK");
        } catch (SQLException e) {
            LOG.debug("SQLite had rolled back by itself", e);
        }
    }

    /** Writes the latest history, which no agent could tell again, but leaves the map as last flushed. */
    @Override
    public void close() {
        try (Connection _ = database) {
            if (!database.isClosed()) {
                applications.takeHistory(clock.instant());
                profiles.take(clock.instant());
                execute("BEGIN");
                applications.save(clock.instant());
                profiles.save(database, clock.instant());
                clockwork.storeAllAgain();
                clockwork.save(database, clock.instant());
                execute("COMMIT");
            }
        } catch (SQLException e) {
            LOG.warn("can't finish writing {} ({})", file, e.getMessage());
        }
    }
}
