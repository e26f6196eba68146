package dev.ebb.controller.store;

import static dev.ebb.controller.store.Columns.text;

import dev.ebb.common.Nanos;
import dev.ebb.controller.apps.ActivityHistory;
import dev.ebb.controller.apps.ApplicationName;
import dev.ebb.controller.apps.Applications;
import dev.ebb.v1.Peer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Applications' names and history, to SQL and back. For one thread. */
final class ApplicationTables {
    /** Every workload's history grows each minute, so it is written seldom. What a crash loses reads as unobserved. */
    static final Duration HISTORY_EVERY = Duration.ofMinutes(5);

    private Connection database;
    private final Applications applications;
    private final Set<Peer> deleted = new HashSet<>();
    private final Map<ActivityHistory.Block, byte[]> unsaved = new HashMap<>();
    private Map<Peer, ApplicationName> storedNames = new HashMap<>();
    private Map<Peer, ApplicationName> names = Map.of();
    private Instant takenAt;
    private boolean taken;
    private boolean handingOver;

    /** Restores what is stored. */
    ApplicationTables(Connection database, Applications applications, Instant now) throws SQLException {
        this.database = database;
        this.applications = applications;
        takenAt = now;
        try (PreparedStatement query =
                        database.prepareStatement("SELECT workload, application, since FROM membership");
                ResultSet row = query.executeQuery()) {
            while (row.next()) {
                storedNames.put(
                        Columns.peer(row.getString(1)),
                        new ApplicationName(row.getString(2), Nanos.time(row.getLong(3))));
            }
        }
        applications.restore(storedNames);
        try (PreparedStatement query =
                database.prepareStatement("SELECT workload, minutes FROM activity WHERE block = ?")) {
            Map<String, Peer> peers = new HashMap<>();
            for (int block : ActivityHistory.blocksAt(now)) {
                query.setInt(1, block);
                try (ResultSet row = query.executeQuery()) {
                    while (row.next()) {
                        Peer workload = peers.computeIfAbsent(row.getString(1), Columns::peer);
                        applications.history().restore(new ActivityHistory.Block(workload, block), row.getBytes(2));
                    }
                }
            }
        }
        resume();
    }

    private void resume() throws SQLException {
        try (Statement query = database.createStatement();
                ResultSet row = query.executeQuery("SELECT at FROM handover")) {
            if (row.next()) {
                applications.history().resume(Nanos.time(row.getLong(1)));
            }
        }
    }

    /** Has the next {@link #save} write the history so that another controller can go on from this moment. */
    void handOver(Instant now) {
        takeHistory(now);
        handingOver = true;
    }

    /** Has the next {@link #save} write the history, whether or not that is due. */
    private void takeHistory(Instant now) {
        applications.history().takeUnsaved(deleted, unsaved);
        takenAt = now;
        taken = true;
    }

    /** Within a transaction. Until {@link #committed} is called, the next one writes it all again. */
    void save(Instant now) throws SQLException {
        if (!taken && !takenAt.plus(HISTORY_EVERY).isAfter(now)) {
            takeHistory(now);
        }
        if (taken) {
            saveHistory(ActivityHistory.blocksAt(now));
        }
        // Any later write may hold use that the history lacks.
        try (Statement statement = database.createStatement()) {
            statement.executeUpdate(
                    handingOver
                            ? "REPLACE INTO handover VALUES (1, " + Nanos.of(takenAt) + ")"
                            : "DELETE FROM handover WHERE id = 1");
        }
        names = applications.names();
        if (!names.equals(storedNames)) {
            saveNames();
        }
    }

    private void saveHistory(List<Integer> blocks) throws SQLException {
        try (SqlBatch old = new SqlBatch(database, "DELETE FROM activity WHERE block < ?");
                SqlBatch gone = new SqlBatch(database, "DELETE FROM activity WHERE block = ? AND workload = ?");
                SqlBatch changed = new SqlBatch(database, "REPLACE INTO activity VALUES (?, ?, ?)")) {
            for (Peer workload : deleted) {
                for (int block : blocks) {
                    gone.bind(List.of(block, text(workload))).add();
                }
            }
            gone.flush();
            for (var each : unsaved.entrySet()) {
                changed.bind(List.of(each.getKey().number(), text(each.getKey().workload()), each.getValue()))
                        .add();
            }
            changed.flush();
            old.bind(List.of(blocks.getFirst())).add();
            old.flush();
        }
    }

    private void saveNames() throws SQLException {
        try (SqlBatch gone = new SqlBatch(database, "DELETE FROM membership WHERE workload = ?");
                SqlBatch changed = new SqlBatch(database, "REPLACE INTO membership VALUES (?, ?, ?)")) {
            for (Peer workload : storedNames.keySet()) {
                if (!names.containsKey(workload)) {
                    gone.bind(List.of(text(workload))).add();
                }
            }
            for (var each : names.entrySet()) {
                ApplicationName name = each.getValue();
                if (!name.equals(storedNames.get(each.getKey()))) {
                    changed.bind(List.of(text(each.getKey()), name.text(), Nanos.of(name.since())))
                            .add();
                }
            }
            gone.flush();
            changed.flush();
        }
    }

    /** Has the next {@link #save} fill an empty database. */
    void storeAllAgain(Connection empty, Instant now) {
        database = empty;
        storedNames = Map.of();
        applications.history().storeAllAgain();
        takeHistory(now);
    }

    void committed() {
        storedNames = names;
        deleted.clear();
        unsaved.clear();
        taken = false;
        handingOver = false;
    }
}
