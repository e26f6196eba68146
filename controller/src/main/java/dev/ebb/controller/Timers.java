package dev.ebb.controller;

import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** A timer for each workload. */
final class Timers {
    /** Timers outlast a restart of the controller that takes no longer than this. */
    private static final Duration MAX_ABSENCE = Duration.ofMinutes(1);

    private final Inventory inventory;
    private final Reporters reporters;
    private final NetworkMap map;
    private final Changes changes;
    private final Duration retention;
    private final Map<Peer, Timer> timers = new HashMap<>();
    private Instant lookedAt = Instant.MIN;

    Timers(Inventory inventory, Reporters reporters, NetworkMap map, Changes changes, Duration retention) {
        this.inventory = inventory;
        this.reporters = reporters;
        this.map = map;
        this.changes = changes;
        this.retention = retention;
    }

    void restore(Saved saved) {
        saved.timers().forEach(row -> timers.put(row.workload(), Timer.restore(row)));
        lookedAt = saved.lookedAt();
    }

    Instant lookedAt() {
        return lookedAt;
    }

    void step(Instant now) {
        if (!inventory.isSynced()) {
            return;
        }
        Map<Peer, List<Roster.Member>> roster = Roster.of(inventory, reporters, now);
        if (!inventory.isLive()) {
            map.calledWorkloads().forEach(workload -> roster.putIfAbsent(workload, List.of()));
        }
        for (Peer workload : List.copyOf(timers.keySet())) {
            if (!roster.containsKey(workload)) {
                timers.remove(workload);
                changes.timers.remove(workload);
            }
        }
        roster.forEach((workload, pods) -> {
            Saved.TimerRow before = timers.get(workload) instanceof Timer known ? known.row(workload) : null;
            Timer timer = timers.computeIfAbsent(workload, _ -> new Timer());
            // An agent vouches for its node, not for where else a workload had pods while nobody was looking.
            if (inventory.isLive()
                    && (before == null || lookedAt.plus(MAX_ABSENCE).isBefore(now))) {
                timer.restart(now);
            }
            timer.step(pods, reporters, before == null ? Instant.MIN : lookedAt, now);
            Saved.TimerRow after = timer.row(workload);
            if (!after.equals(before)) {
                changes.timers.put(workload, after);
            }
        });
        lookedAt = now;
    }

    Set<Peer> workloads() {
        return timers.keySet();
    }

    /** In no order. */
    List<Verdict> judge(Predicate<Peer> wanted, Duration window, Instant now) {
        List<Verdict> verdicts = new ArrayList<>();
        timers.forEach((workload, timer) -> {
            if (wanted.test(workload)) {
                verdicts.add(new Verdict(workload, timer.coverage(), map.uses(workload), window, retention, now));
            }
        });
        return verdicts;
    }
}
