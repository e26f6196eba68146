package dev.ebb.controller.store;

import dev.ebb.controller.usage.UsageProfiles;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The containers' profiles, to SQL and back. For one thread. */
final class ProfileTable {
    /** Every profile changes all the time, so they are written seldom. What a crash loses is only missing history. */
    private static final Duration EVERY = Duration.ofMinutes(5);

    private final UsageProfiles profiles;
    private final Map<UsageProfiles.Key, byte[]> unsaved = new HashMap<>();
    private Instant takenAt;

    /** Restores what is stored. */
    ProfileTable(Connection database, UsageProfiles profiles, Instant now) throws SQLException {
        this.profiles = profiles;
        takenAt = now;
        try (PreparedStatement query = database.prepareStatement("SELECT workload, container, history FROM profile");
                ResultSet row = query.executeQuery()) {
            while (row.next()) {
                profiles.restore(
                        new UsageProfiles.Key(Columns.peer(row.getString(1)), row.getString(2)),
                        Objects.requireNonNullElse(row.getBytes(3), new byte[0]));
            }
        }
    }

    /** Has the next {@link #save} write what has changed, whether or not that is due. */
    void take(Instant now) {
        profiles.takeUnsaved(unsaved);
        takenAt = now;
    }

    /** Within a transaction. Until {@link #committed} is called, the next one writes it all again. */
    void save(Connection database, Instant now) throws SQLException {
        if (!takenAt.plus(EVERY).isAfter(now)) {
            take(now);
        }
        if (unsaved.isEmpty()) {
            return;
        }
        try (SqlBatch gone = new SqlBatch(database, "DELETE FROM profile WHERE workload = ? AND container = ?");
                SqlBatch changed = new SqlBatch(database, "REPLACE INTO profile VALUES (?, ?, ?)")) {
            for (var each : unsaved.entrySet()) {
                List<String> key = List.of(
                        Columns.text(each.getKey().workload()), each.getKey().container());
                if (each.getValue().length == 0) {
                    gone.bind(key).add();
                } else {
                    changed.bind(key).bind(List.of(each.getValue())).add();
                }
            }
            gone.flush();
            changed.flush();
        }
    }

    /** Has the next {@link #save} fill an empty database. */
    void storeAllAgain(Instant now) {
        profiles.storeAllAgain();
        take(now);
    }

    void committed() {
        unsaved.clear();
    }
}
