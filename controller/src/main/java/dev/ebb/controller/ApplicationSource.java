package dev.ebb.controller;

import com.google.common.collect.Lists;
import dev.ebb.controller.apps.ActivityHistory;
import dev.ebb.controller.apps.Applications;
import dev.ebb.controller.idle.CoverageTracker;
import dev.ebb.controller.idle.CoverageTrackers;
import dev.ebb.controller.idle.IdleVerdict;
import dev.ebb.controller.idle.ObservedUseReader;
import dev.ebb.controller.map.NetworkMap;
import dev.ebb.controller.use.ObservedUse;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/** Copies from the map and the timers for {@link Applications}, holding the controller's lock only briefly. */
record ApplicationSource(
        Object lock, NetworkMap map, CoverageTrackers trackers, ObservedUseReader usages, InstantSource clock)
        implements Applications.Source {
    private static final int SERVERS_AT_ONCE = 500;

    @Override
    public void workloads(List<ActivityHistory.Coverage> covered, List<Peer> doubted) {
        synchronized (lock) {
            Instant now = clock.instant();
            trackers.forEach((workload, coverage) -> {
                if (coverage instanceof CoverageTracker.Covered span) {
                    covered.add(new ActivityHistory.Coverage(workload, span.from(), span.to()));
                } else if (trackers.judge(workload, Duration.ZERO, now) instanceof IdleVerdict verdict
                        && verdict.state() == Idleness.State.ASLEEP) {
                    covered.add(ActivityHistory.Coverage.ofSleeper(workload, now));
                } else {
                    doubted.add(workload);
                }
            });
        }
    }

    @Override
    public void uses(BiConsumer<Peer, Peer> each) {
        List<Peer> servers;
        synchronized (lock) {
            servers = map.peers();
        }
        List<Peer> pairs = new ArrayList<>();
        for (List<Peer> some : Lists.partition(servers, SERVERS_AT_ONCE)) {
            synchronized (lock) {
                some.forEach(server -> map.forEachUser(server, client -> {
                    pairs.add(client);
                    pairs.add(server);
                }));
            }
            for (int i = 0; i < pairs.size(); i += 2) {
                each.accept(pairs.get(i), pairs.get(i + 1));
            }
            pairs.clear();
        }
    }

    @Override
    public ObservedUse usage(Set<Peer> workloads) {
        synchronized (lock) {
            return usages.of(workloads, Instant.EPOCH, clock.instant());
        }
    }
}
