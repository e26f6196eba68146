package dev.ebb.controller.changes;

import dev.ebb.controller.table.StoredTable;
import dev.ebb.v1.Peer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The rows that have changed since they were last stored. They are stored all together or not at all. */
public final class PendingChanges {
    /** An empty value is a deletion. */
    public static final class Rows<K, V> {
        private final boolean kept;
        private final Map<K, Optional<V>> rows = new HashMap<>();
        private final Map<K, Optional<V>> taken = new HashMap<>();

        Rows(boolean kept) {
            this.kept = kept;
        }

        public void put(K key, V row) {
            if (kept) {
                rows.put(key, Optional.of(row));
            }
        }

        public void remove(K key) {
            if (kept) {
                rows.put(key, Optional.empty());
            }
        }

        public Map<K, Optional<V>> taken() {
            return taken;
        }

        private void take() {
            taken.putAll(rows);
            rows.clear();
        }
    }

    private final List<StoredTable<?>> large = new ArrayList<>();
    public final Rows<String, StoredState.AgentRow> agents;
    public final Rows<String, StoredState.PodsRow> pods;
    public final Rows<Peer, StoredState.TimerRow> timers;
    public final Rows<String, StoredState.GapRow> gaps;
    public Instant lookedAt = Instant.MIN;

    /** With no store to take them, changes are not {@code kept}. */
    public PendingChanges(boolean kept) {
        agents = new Rows<>(kept);
        pods = new Rows<>(kept);

        timers = new Rows<>(kept);
        gaps = new Rows<>(kept);
    }

    /** Adds a large table, whose rows are taken and written together with the rest. */
    public void track(StoredTable<?> table) {
        large.add(table);
    }

    private List<Rows<?, ?>> small() {
        return List.of(agents, pods, timers, gaps);
    }

    /**
     * Sets aside all that is not yet written, under the controller's lock. What is taken belongs to the store's thread.
     */
    public void take(Instant timersLookedAt) {
        lookedAt = timersLookedAt;
        large.forEach(StoredTable::take);
        small().forEach(Rows::take);
    }

    /** Notes that what was taken is in the store. */
    public void written() {
        large.forEach(StoredTable::written);
        small().forEach(rows -> rows.taken.clear());
    }
}
