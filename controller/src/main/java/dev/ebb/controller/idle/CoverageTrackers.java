package dev.ebb.controller.idle;

import dev.ebb.common.Times;
import dev.ebb.controller.changes.PendingChanges;
import dev.ebb.controller.changes.StoredState;
import dev.ebb.controller.ingest.AgentSessions;
import dev.ebb.controller.map.EdgeFilter;
import dev.ebb.controller.map.NetworkMap;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A timer for each workload. They take turns, so that a large cluster never holds the controller up for long. */
public final class CoverageTrackers {
    /** Each timer is stepped about this often. */
    private static final Duration ROUND = Duration.ofSeconds(1);

    /** Timers outlast a restart of the controller that takes no longer than this. */
    private static final Duration MAX_ABSENCE = Duration.ofMinutes(1);

    private final Inventory inventory;
    private final AgentSessions sessions;
    private final UnmetPods unmet;
    private final NetworkMap map;
    private final PendingChanges changes;
    private final Duration retention;
    private final Consumer<Peer> removals;
    private final Map<Peer, CoverageTracker> trackers = new HashMap<>();

    /** The rule that has stopped each. */
    public final Map<Peer, String> asleep = new HashMap<>();

    private final Queue<Peer> turns = new ArrayDeque<>();
    private Instant steppedAt = Instant.MIN;
    private Instant listedAt = Instant.MIN;
    private long listedVersion = -1;

    public CoverageTrackers(
            Inventory inventory,
            AgentSessions sessions,
            NetworkMap map,
            PendingChanges changes,
            Duration retention,
            Consumer<Peer> removals) {
        this.inventory = inventory;
        this.sessions = sessions;
        unmet = new UnmetPods(inventory, sessions);
        this.map = map;
        this.changes = changes;
        this.retention = retention;
        this.removals = removals;
    }

    public void storeAllAgain() {
        trackers.forEach((workload, tracker) -> changes.timers.put(workload, tracker.row(workload)));
    }

    public void restore(StoredState saved) {
        saved.timers().forEach(row -> trackers.put(row.workload(), CoverageTracker.restore(row, saved.lookedAt())));
        turns.addAll(trackers.keySet());
        steppedAt = saved.lookedAt();
        markGone();
    }

    /** A time since which every timer has been stepped. */
    public Instant lookedAt() {
        return trackers.values().stream().map(CoverageTracker::lookedAt).reduce(steppedAt, Times::earlier);
    }

    /** Steps the timers whose turn it is, and returns their workloads. */
    public List<Peer> step(Instant now) {
        if (!inventory.isSynced()) {
            return List.of();
        }
        RunningPods runningPods = runningPods(now);
        if (!listedAt.plus(ROUND).isAfter(now)) {
            list(runningPods, now);
        }
        long elapsed = Times.later(steppedAt, now.minus(ROUND)).until(now).toNanos();
        List<Peer> due = new ArrayList<>();
        for (long left = Math.ceilDiv(turns.size() * elapsed, ROUND.toNanos()); left > 0; left--) {
            due.add(turns.remove());
        }
        turns.addAll(due);
        due.forEach(workload -> step(workload, runningPods, now));
        steppedAt = now;
        return due;
    }

    /** Steps the selected timers out of turn, and returns their workloads, in no order. */
    public List<Peer> refresh(EdgeFilter selection, Instant now) {
        RunningPods runningPods = runningPods(now);
        list(runningPods, now);
        List<Peer> selected = workloads(selection);
        selected.forEach(workload -> step(workload, runningPods, now));
        return selected;
    }

    private RunningPods runningPods(Instant now) {
        RunningPods runningPods = new RunningPods(inventory, sessions, now);
        for (Peer workload : unmet.review(now)) {
            if (trackers.containsKey(workload)) {
                step(workload, runningPods, true, now);
            }
        }
        return runningPods;
    }

    /** Starts and ends timers as workloads come and go. */
    private void list(RunningPods runningPods, Instant now) {
        listedAt = now;
        long version = inventory.workloadsVersion();
        if (inventory.isLive() && version == listedVersion) {
            return;
        }
        listedVersion = version;
        Set<Peer> workloads = runningPods.workloads();
        if (!inventory.isLive()) {
            map.calledWorkloads().forEach(workloads::add);
        }
        turns.removeIf(workload -> {
            if (workloads.remove(workload)) {
                return false;
            }
            trackers.remove(workload);
            changes.timers.remove(workload);
            removals.accept(workload);
            return true;
        });
        for (Peer workload : workloads) {
            trackers.put(workload, new CoverageTracker());
            turns.add(workload);
            step(workload, runningPods, now);
        }
        markGone();
    }

    /** Only a cluster can say that a workload has gone. */
    private void markGone() {
        if (inventory.isLive()) {
            map.setExisting(workloads());
        }
    }

    private void step(Peer workload, RunningPods runningPods, Instant now) {
        step(workload, runningPods, false, now);
    }

    private void step(Peer workload, RunningPods runningPods, boolean missedPod, Instant now) {
        CoverageTracker tracker = Objects.requireNonNull(trackers.get(workload));
        // An agent vouches for its node, not for where else a workload had pods while nobody was looking.
        boolean restart = missedPod
                || (inventory.isLive() && tracker.lookedAt().plus(MAX_ABSENCE).isBefore(now));
        String lagging = unmet.doubt(workload);
        List<Pod> members = inventory.members(workload);
        if (!restart && lagging == null && tracker.extend(members, sessions, now)) {
            return;
        }
        if (tracker.step(runningPods.of(workload), sessions, lagging, restart, now)) {
            changes.timers.put(workload, tracker.row(workload));
        }
        if (inventory.isLive() && lagging == null) {
            tracker.restsOn(members);
        }
    }

    /** As each was last stepped. */
    public void forEach(BiConsumer<Peer, CoverageTracker.Coverage> visitor) {
        trackers.forEach((workload, tracker) -> visitor.accept(workload, tracker.coverage()));
    }

    /** As it was last stepped. */
    CoverageTracker.Coverage coverage(Peer workload) {
        return trackers.get(workload) instanceof CoverageTracker tracker
                ? tracker.coverage()
                : new CoverageTracker.InDoubt("it is too new");
    }

    /** As {@link CoverageTracker#watchedFrom} has it. */
    Instant watchedFrom(Peer workload) {
        return trackers.get(workload) instanceof CoverageTracker tracker ? tracker.watchedFrom() : Instant.MAX;
    }

    public Set<Peer> workloads() {
        return trackers.keySet();
    }

    /** In no order. */
    public List<Peer> workloads(EdgeFilter selection) {
        return turns.stream().filter(selection::has).collect(Collectors.toCollection(ArrayList::new));
    }

    /** Null if the workload is gone. */
    public @Nullable IdleVerdict judge(Peer workload, Duration window, Instant now) {
        return trackers.get(workload) instanceof CoverageTracker tracker
                ? new IdleVerdict(
                        workload,
                        tracker.coverage(),
                        asleep.get(workload),
                        map.lastUsed(workload),
                        window,
                        retention,
                        now)
                : null;
    }

    public Idleness explain(IdleVerdict verdict) {
        return verdict.idleness(map.uses(verdict.workload()));
    }
}
