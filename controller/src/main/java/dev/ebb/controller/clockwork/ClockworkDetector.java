package dev.ebb.controller.clockwork;

import dev.ebb.common.Counts;
import dev.ebb.common.Nanos;
import dev.ebb.controller.map.EdgeSide;
import dev.ebb.controller.map.SideTotals;
import dev.ebb.controller.use.Clockwork;
import dev.ebb.v1.Edge;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * Follows the rhythms of as many of the map's edges as there is room for, and tells of the traffic that none explains.
 * All traffic of an edge that it does not follow is use. Not thread-safe.
 */
public final class ClockworkDetector {
    /** An hourly check keeps its place. */
    private static final Duration GIVES_WAY_AFTER = Duration.ofMinutes(65);

    private static final int TRIES_PER_SECOND = 500;

    public interface Listener {
        /** A delta of class {@code USE}. One that is taken for clockwork may be told again within seconds, as not. */
        void posted(EdgeSide side, boolean failed, Instant last, boolean clockwork);
    }

    private final int limit;
    private final Listener listener;
    private final SequencedMap<SideTotals, EdgeRhythms> followed = new LinkedHashMap<>();
    private final Map<SideTotals, EdgeRhythms> incomplete = new HashMap<>();

    private int triesLeft = TRIES_PER_SECOND;
    private long triesSecond;

    /** {@code limit} is in sides of edges. */
    public ClockworkDetector(int limit, Listener listener) {
        this.limit = limit;
        this.listener = listener;
    }

    /** Takes a delta before it is added to the side's totals. */
    public void accept(SideTotals side, Counts change, Instant last) {
        if (side.edgeClass() != Edge.Class.USE) {
            return;
        }
        long time = last.toEpochMilli();
        long used = time;
        if (!change.anyNegative() && follow(side, time) instanceof EdgeRhythms rhythms) {
            catchUp(side, rhythms);
            // The payload of a packet that is reported before it was acknowledged is judged when it follows.
            used = rhythms.accept(change, time);
            if (rhythms.isIncomplete()) {
                incomplete.put(side, rhythms);
            }
            used = rhythms.hasRhythm() ? used : time;
        }
        boolean clockwork = used == RhythmMatcher.NEVER;
        listener.posted(side.side(), change.failed() > 0, clockwork ? last : Instant.ofEpochMilli(used), clockwork);
    }

    private static void catchUp(SideTotals side, EdgeRhythms rhythms) {
        if (side.wasSeen()) {
            rhythms.catchUp(Nanos.time(side.lastNanos()).toEpochMilli());
        }
    }

    private @Nullable EdgeRhythms follow(SideTotals side, long time) {
        if (followed.get(side) instanceof EdgeRhythms known) {
            return known;
        }
        // Calls within a namespace are mostly an application's own, and get only half of the room.
        boolean inside =
                side.side().client().getNamespace().equals(side.side().server().getNamespace());
        if (followed.size() >= (inside ? limit / 2 : limit) && !makeRoom(time)) {
            return null;
        }
        return followed.computeIfAbsent(side, _ -> new EdgeRhythms());
    }

    /** One place is tried each time, and only so many in a second, so that a crowd of clients costs little. */
    private boolean makeRoom(long time) {
        if (triesLeft == 0) {
            return false;
        }
        triesLeft--;
        var first = followed.pollFirstEntry();
        boolean spent =
                first.getKey().isRemoved() || first.getValue().isSpent(time - GIVES_WAY_AFTER.toMillis());
        if (!spent) {
            followed.putLast(first.getKey(), first.getValue());
        }
        return spent;
    }

    /** Call it at least once a second. */
    public void step(Instant now) {
        if (triesSecond != now.getEpochSecond()) {
            triesSecond = now.getEpochSecond();
            triesLeft = TRIES_PER_SECOND;
        }
        incomplete.entrySet().removeIf(each -> {
            // The rest may have come already, in a report that is still on its way.
            long used = each.getValue().expire(now.toEpochMilli() - Rhythm.REPORT);
            if (used != RhythmMatcher.NEVER) {
                listener.posted(each.getKey().side(), false, Instant.ofEpochMilli(used), false);
            }
            return !each.getValue().isIncomplete();
        });
    }

    /** Forgets the edges that the map has dropped. */
    public void expire() {
        followed.keySet().removeIf(side -> side.isRemoved());
    }

    /** Null if the side has no rhythm. */
    public @Nullable Clockwork clockwork(SideTotals side, Instant now) {
        if (!(followed.get(side) instanceof EdgeRhythms rhythms)) {
            return null;
        }
        catchUp(side, rhythms);
        return rhythms.clockwork(now.toEpochMilli());
    }

    /** What has been learnt, by the id of each side. */
    public Map<Long, byte[]> learnt() {
        Map<Long, byte[]> learnt = new HashMap<>();
        followed.forEach((side, rhythms) -> {
            if (rhythms.hasRhythm() && !side.isRemoved()) {
                learnt.put((long) side.id(), rhythms.toBytes());
            }
        });
        return learnt;
    }

    public void restore(SideTotals side, byte[] learnt) {
        followed.put(side, EdgeRhythms.fromBytes(learnt));
    }
}
