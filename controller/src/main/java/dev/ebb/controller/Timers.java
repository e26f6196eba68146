package dev.ebb.controller;

import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Times;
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
final class Timers {
    /** Each timer is stepped about this often. */
    private static final Duration ROUND = Duration.ofSeconds(1);

    /** Timers outlast a restart of the controller that takes no longer than this. */
    private static final Duration MAX_ABSENCE = Duration.ofMinutes(1);

    private final Inventory inventory;
    private final Reporters reporters;
    private final NetworkMap map;
    private final Changes changes;
    private final Duration retention;
    private final Consumer<Peer> removals;
    private final Map<Peer, Timer> timers = new HashMap<>();

    /** The rule that has stopped each. */
    final Map<Peer, String> asleep = new HashMap<>();

    private final Queue<Peer> turns = new ArrayDeque<>();
    private Instant steppedAt = Instant.MIN;
    private Instant listedAt = Instant.MIN;
    private long listedVersion = -1;

    Timers(
            Inventory inventory,
            Reporters reporters,
            NetworkMap map,
            Changes changes,
            Duration retention,
            Consumer<Peer> removals) {
        this.inventory = inventory;
        this.reporters = reporters;
        this.map = map;
        this.changes = changes;
        this.retention = retention;
        this.removals = removals;
    }

    void storeAllAgain() {
        timers.forEach((workload, timer) -> changes.timers.put(workload, timer.row(workload)));
    }

    void restore(Saved saved) {
        saved.timers().forEach(row -> timers.put(row.workload(), Timer.restore(row, saved.lookedAt())));
        turns.addAll(timers.keySet());
        steppedAt = saved.lookedAt();
    }

    /** A time since which every timer has been stepped. */
    Instant lookedAt() {
        return timers.values().stream().map(Timer::lookedAt).reduce(steppedAt, Times::earlier);
    }

    /** Steps the timers whose turn it is, and returns their workloads. */
    List<Peer> step(Instant now) {
        if (!inventory.isSynced()) {
            return List.of();
        }
        Roster roster = new Roster(inventory, reporters, now);
        if (!listedAt.plus(ROUND).isAfter(now)) {
            list(roster, now);
        }
        long elapsed = Times.later(steppedAt, now.minus(ROUND)).until(now).toNanos();
        List<Peer> due = new ArrayList<>();
        for (long left = Math.ceilDiv(turns.size() * elapsed, ROUND.toNanos()); left > 0; left--) {
            due.add(turns.remove());
        }
        turns.addAll(due);
        due.forEach(workload -> step(workload, roster, now));
        steppedAt = now;
        return due;
    }

    /** Steps the selected timers out of turn, and returns their workloads, in no order. */
    List<Peer> refresh(Selection selection, Instant now) {
        Roster roster = new Roster(inventory, reporters, now);
        list(roster, now);
        List<Peer> selected = workloads(selection);
        selected.forEach(workload -> step(workload, roster, now));
        return selected;
    }

    /** Starts and ends timers as workloads come and go. */
    private void list(Roster roster, Instant now) {
        listedAt = now;
        long version = inventory.version();
        if (inventory.isLive() && version == listedVersion) {
            return;
        }
        listedVersion = version;
        Set<Peer> workloads = roster.workloads();
        if (!inventory.isLive()) {
            map.calledWorkloads().forEach(workloads::add);
        }
        turns.removeIf(workload -> {
            if (workloads.remove(workload)) {
                return false;
            }
            timers.remove(workload);
            changes.timers.remove(workload);
            removals.accept(workload);
            return true;
        });
        for (Peer workload : workloads) {
            timers.put(workload, new Timer());
            turns.add(workload);
            step(workload, roster, now);
        }
    }

    private void step(Peer workload, Roster roster, Instant now) {
        Timer timer = Objects.requireNonNull(timers.get(workload));
        // An agent vouches for its node, not for where else a workload had pods while nobody was looking.
        boolean restart =
                inventory.isLive() && timer.lookedAt().plus(MAX_ABSENCE).isBefore(now);
        if (timer.step(roster.of(workload), reporters, restart, now)) {
            changes.timers.put(workload, timer.row(workload));
        }
    }

    /** As each was last stepped. */
    void forEach(BiConsumer<Peer, Timer.Coverage> visitor) {
        timers.forEach((workload, timer) -> visitor.accept(workload, timer.coverage()));
    }

    /** As it was last stepped. */
    Timer.Coverage coverage(Peer workload) {
        return timers.get(workload) instanceof Timer timer ? timer.coverage() : new Timer.InDoubt("it is too new");
    }

    Set<Peer> workloads() {
        return timers.keySet();
    }

    /** In no order. */
    List<Peer> workloads(Selection selection) {
        return turns.stream().filter(selection::has).collect(Collectors.toCollection(ArrayList::new));
    }

    /** Null if the workload is gone. */
    @Nullable
    Verdict judge(Peer workload, Duration window, Instant now) {
        return timers.get(workload) instanceof Timer timer
                ? new Verdict(
                        workload,
                        timer.coverage(),
                        asleep.get(workload),
                        map.lastUsed(workload),
                        window,
                        retention,
                        now)
                : null;
    }

    Idleness explain(Verdict verdict) {
        return verdict.idleness(map.uses(verdict.workload()));
    }
}
