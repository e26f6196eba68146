package dev.ebb.controller.store;

import dev.ebb.common.Throttle;
import dev.ebb.common.Times;
import dev.ebb.controller.Controller;
import dev.ebb.controller.request.RequestRefused;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Gap;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteErrorCode;

/**
 * A controller kept in SQLite. The map and the totals that went into it are written in one transaction, and agents hear
 * of it only afterwards, so a crash at any moment loses nothing and counts nothing twice. Any thread may call it.
 */
public final class Store implements AutoCloseable {
    public static final String FILE = "ebb.db";

    private static final Logger LOG = LoggerFactory.getLogger(Store.class);
    private static final int HALVES_PER_SECOND_OF_REST = 5_000;

    /** A history that begins this much later than another is as good, and so is one of this length. */
    private static final Duration STARTED_TOGETHER = Duration.ofMinutes(10);

    private static final Duration LONG_ENOUGH = Duration.ofDays(8);

    private final Path file;
    private final InstantSource clock;
    private final Controller controller;
    private final ApplicationTables applications;
    private final ProfileTable profiles;
    private final ClockworkTable clockwork;
    private StoreFile open;
    private boolean damaged;
    private volatile boolean failing;
    private Instant flushedAt = Instant.MIN;
    private final Throttle warnings = new Throttle(Duration.ofMinutes(1));

    private Store(Path file, Inventory inventory, InstantSource clock, Controller.Settings settings)
            throws SQLException, IOException {
        this.file = file;
        this.clock = clock;
        open = new StoreFile(file, clock.instant());
        try {
            controller = new Controller(inventory, clock, settings, new Tables(open.database).load());
            new EdgeTables(open.database).loadInto(controller);
            applications = new ApplicationTables(open.database, controller.applications(), clock.instant());
            profiles = new ProfileTable(open.database, controller.profiles(), clock.instant());
            clockwork = new ClockworkTable(controller, clock.instant());
        } catch (SQLException | IOException | RuntimeException e) {
            open.close();
            throw e;
        }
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
                if (!StoreFile.isDamage(e)) {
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
                    StoreFile.is(e, SQLiteErrorCode.SQLITE_BUSY)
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

    private static String loss(String aside) {
        return "the store was damaged, and is now " + aside + ": earlier history is lost";
    }

    private boolean isBlank() throws SQLException {
        return open.ask("SELECT count(*) FROM progress").equals("0");
    }

    public Controller controller() {
        return controller;
    }

    /**
     * Writes what has changed. If that fails, as on a full disk, the changes are kept for the next try. A file that
     * turns out to be damaged is set aside, and a new one is written from memory.
     */
    public synchronized boolean flush() {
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
            open.execute(
                    "PRAGMA shrink_memory"); // or cached pages would hide damage until the next start, and its loss
            open.execute("BEGIN");
            new EdgeTables(open.database).save(unsaved);
new Tables(open.database).save(unsaved.rows());
            applications.save(clock.instant());
            profiles.save(open.database, clock.instant());
            clockwork.save(open.database, clock.instant());
            open.execute("COMMIT");
        } catch (SQLException e) {
            rollBack();
            damaged = StoreFile.isDamage(e);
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
        if (!open.database.isClosed()) {
            open.close();
            LOG.error(
                    "the store was damaged, and is now {}: a new one is written from memory",
                    new DamagedFiles(file).setAside(clock.instant()));
        }
        open = new StoreFile(file, open.origin);
        controller.storeAllAgain();
        applications.storeAllAgain(open.database, clock.instant());
        profiles.storeAllAgain(clock.instant());
        clockwork.storeAllAgain();
        damaged = false;
    }

    /** Whether the latest {@link #flush} failed. Any thread may ask. */
    public boolean isFailing() {
        return failing;
    }

    /**
     * Flushes every second for a small map, and every 15 for a large one. A row that changes again and again is then
     * written once. Waiting loses nothing, as agents keep what has not been stored.
     */
    public synchronized void flushIfDue() {
        long rest = Math.clamp(controller.stats().halves() / HALVES_PER_SECOND_OF_REST, 1, 15);
        if (!flushedAt.plusSeconds(rest).isAfter(clock.instant())) {
            flushedAt = clock.instant();
            flush();
        }
    }

    /** Has the next write take in what is otherwise written seldom. */
    private void takeHistory() {
        if (controller.isReady()) {
            controller.applications().sampleNow();
        }
        applications.handOver(clock.instant());
        profiles.take(clock.instant());
        clockwork.storeAllAgain();
    }

    /** Why a replica that knows this version, and has a history from then on, is better off without a copy. */
    public synchronized @Nullable String whyNoCopy(int version, @Nullable Instant origin) {
        if (version < StoreFile.VERSION) {
            return "its store has the later version " + StoreFile.VERSION;
        }
        Instant needed = Times.later(
                origin == null ? clock.instant() : origin.plus(STARTED_TOGETHER),
                clock.instant().minus(LONG_ENOUGH));
        return open.origin.isAfter(needed) ? "its history is shorter" : null;
    }

    /** All that the controller knows now, as the bytes of a store. */
    public synchronized InputStream copy() {
        Path copy = file.resolveSibling(FILE + ".outgoing");
        takeHistory();
        try {
            if (!flush()) {
                throw new IOException("it can't be written");
            }
            Files.deleteIfExists(copy);
            open.copyTo(copy);
            return Files.newInputStream(copy, StandardOpenOption.DELETE_ON_CLOSE);
        } catch (SQLException | IOException e) {
            var _ = copy.toFile().delete();
            throw new RequestRefused(RequestRefused.Reason.NOT_READY, "the store can't be copied: " + e.getMessage());
        }
    }

    private void rollBack() {
        try {
            open.execute("ROLLBACK");
        } catch (SQLException e) {
            LOG.debug("SQLite had rolled back by itself", e);
        }
    }

    /** Writes the latest history, which no agent could tell again, but leaves the map as last flushed. */
    @Override
    public synchronized void close() {
        try (StoreFile _ = open) {
            if (!open.database.isClosed()) {
                takeHistory();
                open.execute("BEGIN");
                applications.save(clock.instant());
                profiles.save(open.database, clock.instant());
                clockwork.save(open.database, clock.instant());
                open.execute("COMMIT");
            }
        } catch (SQLException e) {
            LOG.warn("can't finish writing {} ({})", file, e.getMessage());
        }
    }
}
