package dev.ebb.controller.watch;

import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.controller.idle.CoverageTrackers;
import dev.ebb.controller.idle.IdleVerdict;
import dev.ebb.controller.ingest.Gaps;
import dev.ebb.controller.map.EdgeFilter;
import dev.ebb.controller.map.EdgeRow;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Peer;
import dev.ebb.v1.WatchResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * What one consumer has yet to read. One that falls {@value #MAX_BEHIND} changes behind loses them, and when it reads
 * again gets a gap and a new snapshot. So its memory is bounded, and nobody ever waits for it.
 *
 * <p>Each part of a snapshot is made as it is read, from the rows as they are then. A change is therefore queued only
 * if it concerns what has been read already, or what is newer than the snapshot.
 */
public final class Subscription {
    public static final int MAX_BEHIND = 20_000;
    private static final int PER_SNAPSHOT_PART = 1_000;

    /** In place of the state of a workload that a later part of the snapshot will give. */
    private static final Idleness.State UNREAD = Idleness.State.UNRECOGNIZED;

    /** All that a snapshot will give, in no order until it is sorted. */
    public static final class Snapshot {
        private final List<EdgeRow> rows;
        private final long newestSerial;
        private final List<Peer> workloads;
        private final List<Gap> gaps;
        private final Instant time;
        private @Nullable EdgeRow lastRead;
        private int nextPart;

        public Snapshot(List<EdgeRow> rows, long newestSerial, List<Peer> workloads, List<Gap> gaps, Instant time) {
            this.rows = rows;
            this.newestSerial = newestSerial;
            this.workloads = workloads;
            this.gaps = gaps;
            this.time = time;
        }

        /** Needs no lock, and must be done before the first part is read. */
        public void sort() {
            rows.sort(EdgeRow.ORDER);
            workloads.sort(Peers.ORDER);
        }

        private boolean isYetToGive(EdgeRow row) {
            return row.serial <= newestSerial && (lastRead == null || EdgeRow.ORDER.compare(row, lastRead) > 0);
        }

        private <T> List<T> part(List<T> all) {
            return all.subList(
                    Math.min(nextPart * PER_SNAPSHOT_PART, all.size()),
                    Math.min((nextPart + 1) * PER_SNAPSHOT_PART, all.size()));
        }
    }

    public final EdgeFilter selection;
    public final Runnable wake;
    private final Duration window;
    private final CoverageTrackers trackers;
    private final Queue<WatchResponse> queue = new ArrayDeque<>();
    private final Map<Peer, Idleness.State> states = new HashMap<>();
    private boolean needsSnapshot = true;
    private @Nullable Snapshot snapshot;
    private @Nullable Instant lostSince;

    public Subscription(EdgeFilter selection, Duration window, CoverageTrackers trackers, Runnable wake) {
        this.selection = selection;
        this.window = window;
        this.trackers = trackers;
        this.wake = wake;
    }

    public boolean needsSnapshot() {
        return needsSnapshot;
    }

    boolean hasNews() {
        return needsSnapshot || snapshot != null || !queue.isEmpty();
    }

    public void begin(Snapshot next) {
        needsSnapshot = false;
        snapshot = next;
        states.clear();
        next.workloads.forEach(workload -> states.put(workload, UNREAD));
    }

    public @Nullable WatchResponse poll(Instant now) {
        if (snapshot == null) {
            return queue.poll();
        }
        if (lostSince instanceof Instant since) {
            lostSince = null;
            String detail = "this consumer fell " + MAX_BEHIND + " changes behind; a new snapshot follows";
            return at(snapshot.time)
                    .setGap(Gaps.of(Gap.Kind.SLOW_CONSUMER, "", since, snapshot.time, 0, detail))
                    .build();
        }
        return at(snapshot.time).setSnapshot(nextPart(snapshot, now)).build();
    }

    private WatchResponse.Snapshot.Builder nextPart(Snapshot whole, Instant now) {
        boolean first = whole.nextPart == 0;
        WatchResponse.Snapshot.Builder part =
                WatchResponse.Snapshot.newBuilder().setFirst(first).addAllGaps(first ? whole.gaps : List.of());
        for (EdgeRow row : whole.part(whole.rows)) {
            whole.lastRead = row;
            if (row.isShown()) {
                part.addEdges(row.edge());
            }
        }
        for (Peer workload : whole.part(whole.workloads)) {
            if (states.get(workload) == UNREAD
                    && trackers.judge(workload, window, now) instanceof IdleVerdict verdict) {
                states.put(workload, verdict.state());
                part.addWorkloads(trackers.explain(verdict));
            }
        }
        if (++whole.nextPart * PER_SNAPSHOT_PART >= Math.max(whole.rows.size(), whole.workloads.size())) {
            snapshot = null;
            part.setLast(true);
        }
        return part;
    }

    /** Whether it has to hear that this row has changed. */
    boolean wants(EdgeRow row) {
        return !needsSnapshot
                && (selection.has(row.link.client.peer) || selection.has(row.link.server.peer))
                && (snapshot == null || !snapshot.isYetToGive(row));
    }

    void offer(WatchResponse event) {
        if (needsSnapshot) {
            return;
        }
        queue.add(event);
        if (queue.size() > MAX_BEHIND) {
            lostSince = Times.instant(queue.element().getTime());
            needsSnapshot = true;
            snapshot = null;
            queue.clear();
        }
    }

    /** Offers an event for each of these workloads whose state is not the one that the consumer last got. */
    void update(List<Peer> workloads, Instant now) {
        for (Peer workload : workloads) {
            if (selection.has(workload)
                    && states.get(workload) != UNREAD
                    && trackers.judge(workload, window, now) instanceof IdleVerdict verdict
                    && states.put(workload, verdict.state()) != verdict.state()) {
                WatchResponse.Builder event = at(now);
                switch (verdict.state()) {
                    case IDLE, ASLEEP -> event.setWorkloadIdle(trackers.explain(verdict));
                    case ACTIVE -> event.setWorkloadActive(trackers.explain(verdict));
                    default -> event.setWorkloadUnknown(trackers.explain(verdict));
                }
                offer(event.build());
            }
        }
    }

    void removed(Peer workload, Instant now) {
        if (states.remove(workload) instanceof Idleness.State state && state != UNREAD) {
            offer(at(now).setWorkloadRemoved(workload).build());
        }
    }

    static WatchResponse.Builder at(Instant now) {
        return WatchResponse.newBuilder().setTime(Times.proto(now));
    }
}
