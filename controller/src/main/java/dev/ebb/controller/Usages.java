package dev.ebb.controller;

import com.google.common.collect.Iterables;
import dev.ebb.controller.use.ContainerActivity;
import dev.ebb.controller.use.Coverage;
import dev.ebb.controller.use.Traffic;
import dev.ebb.controller.use.Usage;
import dev.ebb.controller.use.Use;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.Via;
import dev.ebb.wire.Nanos;
import dev.ebb.wire.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads a {@link Usage} from the tallies, since what a join leaves out or holds back is use too. */
record Usages(Inventory inventory, NetworkMap map, Timers timers, ContainerActivity containers) {
    /** The map has forgotten what was before {@code remembered}. */
    Usage of(Set<Peer> workloads, Instant remembered, Instant now) {
        List<Traffic> traffic = new ArrayList<>();
        List<Use> inContainers = new ArrayList<>();
        Map<Peer, Coverage> coverage = new HashMap<>();
        for (Peer workload : workloads) {
            coverage.put(workload, coverage(workload, remembered, now));
            containers.uses(workload, now).forEach(inContainers::add);
            if (map.find(workload) instanceof Vertex vertex) {
                vertex.inbound.values().forEach(link -> add(link, traffic));
                vertex.outbound.stream()
                        .filter(link -> !workloads.contains(link.server.peer))
                        .forEach(link -> add(link, traffic));
            }
        }
        return new Usage(traffic, inContainers, coverage);
    }

    private Coverage coverage(Peer workload, Instant remembered, Instant now) {
        return switch (timers.coverage(workload)) {
            case Timer.InDoubt why -> Coverage.none(workload.getName() + ": " + why.reason());
            case Timer.Covered covered ->
                new Coverage(
                        "",
                        Times.later(remembered, covered.from()),
                        covered.to(),
                        containers.sampledTo(inventory.runningPods(workload), now));
        };
    }

    /** When a workload was last called or, if it never is, when it last called another. */
    Instant lastBusy(Peer workload) {
        if (!(map.find(workload) instanceof Vertex vertex)) {
            return Instant.MIN;
        }
        return Nanos.time(
                vertex.lastUse != Long.MIN_VALUE
                        ? vertex.lastUse
                        : vertex.outbound.stream()
                                .mapToLong(link -> link.lastUse)
                                .reduce(Long.MIN_VALUE, Math::max));
    }

    private static void add(Link link, List<Traffic> to) {
        for (Tally tally : Iterables.concat(link.own, Iterables.filter(link.shared, Tally::isFailedCallToSeveral))) {
            Half half = tally.half;
            boolean open = half.protocol() == Protocol.TCP && tally.open() > 0;
            if (half.edgeClass() != Edge.Class.PROBE
                    && half.edgeClass() != Edge.Class.IGNORED
                    && (open || tally.wasSeen())) {
                to.add(new Traffic(
                        link.client.peer,
                        link.server.peer,
                        half.port(),
                        half.edgeClass(),
                        Times.later(Instant.EPOCH, Nanos.time(tally.lastNanos())),
                        open ? Times.later(Instant.EPOCH, Nanos.time(tally.openedNanos)) : null,
                        half.via() instanceof Via via ? via.getName() : "",
                        !half.serverSide(),
                        tally.counts()));
            }
        }
    }
}
