package dev.ebb.controller;

import com.google.common.collect.Lists;
import dev.ebb.controller.apps.Applications;
import dev.ebb.controller.apps.History;
import dev.ebb.controller.use.Usage;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Counts;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/** Copies from the map and the timers for {@link Applications}, holding the controller's lock only briefly. */
record ApplicationSource(Controller controller, NetworkMap map, Timers timers, Usages usages, InstantSource clock)
        implements Applications.Source {
    private static final int SERVERS_AT_ONCE = 500;

    @Override
    public void workloads(List<History.Coverage> covered, List<Peer> doubted) {
        synchronized (controller) {
            Instant now = clock.instant();
            timers.forEach((workload, coverage) -> {
                if (coverage instanceof Timer.Covered span) {
                    covered.add(new History.Coverage(workload, span.from(), span.to()));
                } else if (timers.judge(workload, Duration.ZERO, now) instanceof Verdict verdict
                        && verdict.state() == Idleness.State.ASLEEP) {
                    covered.add(History.Coverage.ofSleeper(workload, now));
                } else {
                    doubted.add(workload);
                }
            });
        }
    }

    @Override
    public void uses(BiConsumer<Peer, Peer> each) {
        List<Peer> servers;
        synchronized (controller) {
            servers = map.peers();
        }
        List<Peer> pairs = new ArrayList<>();
        for (List<Peer> some : Lists.partition(servers, SERVERS_AT_ONCE)) {
            synchronized (controller) {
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
    public Usage usage(Set<Peer> workloads) {
        synchronized (controller) {
            return usages.of(workloads, Instant.EPOCH, clock.instant());
        }
    }

    /** Counts as use what the timers do: a failed call to a Service with several backends was meant for any. */
    static void post(History history, Half half, Counts change, Instant last) {
        if (half.edgeClass() == Edge.Class.USE) {
            history.use(half.client(), half.server(), half.port(), half.serverSide(), change, last);
            if (change.failed() > 0) {
                half.candidates()
                        .forEach(each -> history.use(half.client(), each.workload(), each.port(), false, change, last));
            }
        }
    }
}
