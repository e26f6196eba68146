package dev.ebb.controller;

import dev.ebb.v1.Peer;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The rows that have changed since they were last stored. They are stored all together or not at all. */
final class Changes {
    /** An empty value is a deletion. */
    static final class Rows<K, V> {
        private final boolean kept;
        private final Map<K, Optional<V>> rows = new HashMap<>();
        private final Map<K, Optional<V>> taken = new HashMap<>();

        Rows(boolean kept) {
            this.kept = kept;
        }

        void put(K key, V row) {
            if (kept) {
                rows.put(key, Optional.of(row));
            }
        }

        void remove(K key) {
            if (kept) {
                rows.put(key, Optional.empty());
            }
        }

        Map<K, Optional<V>> taken() {
            return taken;
        }

        private void take() {
            taken.putAll(rows);
            rows.clear();
        }
    }

    final Sheet<Tally> halves;
    final Sheet<Ledger.Entry> ledger;
    final Rows<String, Saved.AgentRow> agents;
    final Rows<String, Saved.PodsRow> pods;
    final Rows<Peer, Saved.TimerRow> timers;
    final Rows<String, Saved.GapRow> gaps;
    Instant lookedAt = Instant.MIN;

    /** With no store to take them, changes are not {@code kept}. */
    Changes(boolean kept) {
        halves = new Sheet<>(kept);
        agents = new Rows<>(kept);
        pods = new Rows<>(kept);
        ledger = new Sheet<>(kept);
        timers = new Rows<>(kept);
        gaps = new Rows<>(kept);
    }

    private List<Rows<?, ?>> small() {
        return List.of(agents, pods, timers, gaps);
    }

    /**
     * Sets aside all that is not yet written, under the controller's lock. What is taken belongs to the store's thread.
     */
    void take(Instant timersLookedAt) {
        lookedAt = timersLookedAt;
        halves.take();
        ledger.take();
        small().forEach(Rows::take);
    }

    /** Notes that what was taken is in the store. */
    void written() {
        halves.written();
        ledger.written();
        small().forEach(rows -> rows.taken.clear());
    }
}
