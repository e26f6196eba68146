package dev.ebb.controller;

import dev.ebb.controller.changes.PendingChanges;
import dev.ebb.controller.changes.StoredState;
import dev.ebb.controller.clockwork.ClockworkDetector;
import dev.ebb.controller.idle.CoverageTrackers;
import dev.ebb.controller.ingest.AgentSession;
import dev.ebb.controller.ingest.AgentSessions;
import dev.ebb.controller.ingest.Gaps;
import dev.ebb.controller.map.EdgeSide;
import dev.ebb.controller.map.NetworkMap;
import dev.ebb.controller.map.SideTotals;
import dev.ebb.controller.table.StoredTable;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the store puts into a {@link Controller} before that is in use, and takes from it afterwards. */
public final class StoreAccess {
    /** What is set aside for the store. */
    public record Unsaved(PendingChanges rows, StoredTable<SideTotals> halves, StoredTable<String> ledger) {}

    private final Object lock;
    private final InstantSource clock;
    private final Unsaved unsaved;
    private final NetworkMap map;
    private final AgentSessions sessions;
    private final CoverageTrackers trackers;
    private final Gaps gaps;
    private final ClockworkDetector clockwork;

    StoreAccess(
            Object lock,
            InstantSource clock,
            Unsaved unsaved,
            NetworkMap map,
            AgentSessions sessions,
            CoverageTrackers trackers,
            Gaps gaps,
            ClockworkDetector clockwork) {
        this.lock = lock;
        this.clock = clock;
        this.unsaved = unsaved;
        this.map = map;
        this.sessions = sessions;
        this.trackers = trackers;
        this.gaps = gaps;
        this.clockwork = clockwork;
    }

    void restore(StoredState saved) {
        saved.agents().forEach(row -> sessions.of(row.node(), row.heardAt()).restore(row));
        saved.pods().forEach(row -> sessions.of(row.node(), clock.instant()).restore(row));
        saved.gaps().forEach(gaps::restore);
        trackers.restore(saved);
    }

    /** The journals are replayed into these before their rows are restored. */
    public Unsaved tables() {
        return unsaved;
    }

    /** {@code rhythms} are from {@link #rhythms}, if it had any. */
    public void restoreHalf(long id, EdgeSide named, long firstNanos, byte @Nullable [] rhythms) {
        SideTotals side = map.restore(id, named, firstNanos);
        if (rhythms != null) {
            clockwork.restore(side, rhythms);
        }
    }

    public void restoreAgentEdge(long row, String node, long id) {
        sessions.of(node, clock.instant()).agentTotals.restore(row, id);
    }

    /** What has been learnt of clockwork, by the id of each side of an edge. */
    public Map<Long, byte[]> rhythms() {
        synchronized (lock) {
            return clockwork.learnt();
        }
    }

    /** Sets aside all that has not been written yet. */
    public Unsaved takeChanges() {
        synchronized (lock) {
            unsaved.rows.take(trackers.lookedAt());
            return unsaved;
        }
    }

    /** Counts everything as changed, for a store that starts empty. */
    public void storeAllAgain() {
        synchronized (lock) {
            unsaved.halves.storeAllAgain();
            unsaved.ledger.storeAllAgain();
            sessions.all().forEach(AgentSession::storeAllAgain);
            trackers.storeAllAgain();
            gaps.storeAllAgain();
        }
    }

    /** Lets agents know that they may drop what was taken. */
    public void stored() {
        synchronized (lock) {
            unsaved.rows.agents.taken().values().stream()
                    .flatMap(Optional::stream)
                    .forEach(row -> {
                        if (sessions.find(row.node()) instanceof AgentSession session) {
                            session.stored(row);
                        }
                    });
        }
    }
}
