package dev.ebb.controller;

import dev.ebb.v1.Edge;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Peer;
import dev.ebb.v1.WatchResponse;
import dev.ebb.wire.Times;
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
 */
final class Subscription {
    static final int MAX_BEHIND = 20_000;

    private static final int PER_SNAPSHOT_PART = 1_000;

    final Selection selection;
    final Duration window;
    final Runnable wake;
    private final Queue<WatchResponse> queue = new ArrayDeque<>();
    private Map<Peer, Idleness.State> states = Map.of();
    private boolean needsSnapshot = true;
    private @Nullable Instant lostSince;

    Subscription(Selection selection, Duration window, Runnable wake) {
        this.selection = selection;
        this.window = window;
        this.wake = wake;
    }

    boolean needsSnapshot() {
        return needsSnapshot;
    }

    boolean hasNews() {
        return !queue.isEmpty();
    }

    @Nullable
    WatchResponse poll() {
        return queue.poll();
    }

    void snapshot(List<Edge> edges, List<Verdict> verdicts, List<Gap> gaps, Instant now) {
        needsSnapshot = false;
        if (lostSince != null) {
            queue.add(at(now).setGap(Gaps.of(
                            Gap.Kind.SLOW_CONSUMER,
                            "",
                            lostSince,
                            now,
                            0,
                            "this consumer fell " + MAX_BEHIND + " changes behind; a new snapshot follows"))
                    .build());
            lostSince = null;
        }
        int parts = Math.max(1, Math.ceilDiv(Math.max(edges.size(), verdicts.size()), PER_SNAPSHOT_PART));
        for (int part = 0; part < parts; part++) {
            WatchResponse.Snapshot.Builder snapshot = WatchResponse.Snapshot.newBuilder()
                    .setFirst(part == 0)
                    .setLast(part == parts - 1)
                    .addAllEdges(part(edges, part))
                    .addAllGaps(part == 0 ? gaps : List.of());
            part(verdicts, part).forEach(verdict -> snapshot.addWorkloads(verdict.idleness()));
            queue.add(at(now).setSnapshot(snapshot).build());
        }
        states = new HashMap<>();
        verdicts.forEach(verdict -> states.put(verdict.workload(), verdict.state()));
    }

    private static <T> List<T> part(List<T> all, int part) {
        return all.subList(
                Math.min(part * PER_SNAPSHOT_PART, all.size()), Math.min((part + 1) * PER_SNAPSHOT_PART, all.size()));
    }

    void offer(WatchResponse event) {
        boolean wanted = switch (event.getEventCase()) {
            case EDGE_NEW -> selection.has(event.getEdgeNew());
            case EDGE_UPDATED -> selection.has(event.getEdgeUpdated());
            case EDGE_REMOVED -> selection.has(event.getEdgeRemoved());
            default -> true;
        };
        if (!wanted || needsSnapshot) {
            return;
        }
        queue.add(event);
        if (queue.size() > MAX_BEHIND) {
            lostSince = Times.instant(queue.element().getTime());
            needsSnapshot = true;
            queue.clear();
        }
    }

    /** Offers an event for each workload whose state is not the one that the consumer last got. */
    void update(List<Verdict> verdicts, Instant now) {
        Map<Peer, Idleness.State> before = states;
        states = new HashMap<>();
        for (Verdict verdict : verdicts) {
            Idleness.State state = verdict.state();
            states.put(verdict.workload(), state);
            if (before.get(verdict.workload()) != state) {
                WatchResponse.Builder event = at(now);
                switch (state) {
                    case IDLE -> event.setWorkloadIdle(verdict.idleness());
                    case ACTIVE -> event.setWorkloadActive(verdict.idleness());
                    default -> event.setWorkloadUnknown(verdict.idleness());
                }
                offer(event.build());
            }
        }
        for (Peer workload : before.keySet()) {
            if (!states.containsKey(workload)) {
                offer(at(now).setWorkloadRemoved(workload).build());
            }
        }
    }

    private static WatchResponse.Builder at(Instant now) {
        return WatchResponse.newBuilder().setTime(Times.proto(now));
    }
}
