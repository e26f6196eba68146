package dev.ebb.controller;

import dev.ebb.v1.Peer;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The rows that have changed since they were last stored. They are stored all together or not at all. */
final class Changes {
    /** An empty value is a deletion. */
    static final class Rows<K, V> {
        private final boolean kept;
        private Map<K, Optional<V>> rows = new HashMap<>();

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

        Map<K, Optional<V>> all() {
            return rows;
        }

        private void moveTo(Rows<K, V> other) {
            other.rows.forEach(rows::putIfAbsent);
            other.rows = rows;
            rows = new HashMap<>();
        }
    }

    final Rows<Long, Saved.HalfRow> halves;
    final Rows<String, Saved.AgentRow> agents;
    final Rows<String, Saved.PodsRow> pods;
    final Rows<Saved.LedgerKey, Saved.LedgerRow> ledger;
    final Rows<Peer, Saved.TimerRow> timers;
    final Rows<String, Saved.GapRow> gaps;
    Instant lookedAt = Instant.MIN;

    /** With no store to take them, changes are not {@code kept}. */
    Changes(boolean kept) {
        halves = new Rows<>(kept);
        agents = new Rows<>(kept);
        pods = new Rows<>(kept);
        ledger = new Rows<>(kept);
        timers = new Rows<>(kept);
        gaps = new Rows<>(kept);
    }

    /** Moves all changes on top of {@code older}. */
    void moveTo(Changes older) {
        halves.moveTo(older.halves);
        agents.moveTo(older.agents);
        pods.moveTo(older.pods);
        ledger.moveTo(older.ledger);
        timers.moveTo(older.timers);
        gaps.moveTo(older.gaps);
    }
}
