package dev.ebb.controller.idle;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.ebb.common.Nanos;
import dev.ebb.common.Times;
import dev.ebb.controller.clockwork.ClockworkDetector;
import dev.ebb.controller.map.EdgeSide;
import dev.ebb.controller.map.NetworkMap;
import dev.ebb.controller.map.PeerLink;
import dev.ebb.controller.map.SideTotals;
import dev.ebb.controller.map.Vertex;
import dev.ebb.controller.use.ContainerActivity;
import dev.ebb.controller.use.Coverage;
import dev.ebb.controller.use.ObservedUse;
import dev.ebb.controller.use.Traffic;
import dev.ebb.controller.use.Use;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.Via;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads a {@link ObservedUse} from the sides' totals, since what a join leaves out or holds back is use too. */
public record ObservedUseReader(
        Inventory inventory,
        NetworkMap map,
        CoverageTrackers trackers,
        ContainerActivity containers,
        ClockworkDetector clockwork) {
    /** The map has forgotten what was before {@code remembered}. */
    public ObservedUse of(Set<Peer> workloads, Instant remembered, Instant now) {
        List<Traffic> traffic = new ArrayList<>();
        List<Use> inContainers = new ArrayList<>();
        Map<Peer, Coverage> coverage = new HashMap<>();
        for (Peer workload : workloads) {
            coverage.put(workload, coverage(workload, remembered, now));
            containers.uses(workload, now).forEach(inContainers::add);
            if (map.find(workload) instanceof Vertex vertex) {
                vertex.inbound.values().forEach(link -> add(link, traffic, now));
                vertex.outbound.stream()
                        .filter(link -> !workloads.contains(link.server.peer))
                        .forEach(link -> add(link, traffic, now));
            }
        }
        return new ObservedUse(traffic, inContainers, coverage, Maps.toMap(workloads, trackers::watchedFrom));
    }

    private Coverage coverage(Peer workload, Instant remembered, Instant now) {
        return switch (trackers.coverage(workload)) {
            case CoverageTracker.InDoubt why -> Coverage.none(workload.getName() + ": " + why.reason());
            case CoverageTracker.Covered covered ->
                new Coverage(
                        "",
                        Times.later(remembered, covered.from()),
                        covered.to(),
                        containers.sampledTo(inventory.runningPods(workload), now));
        };
    }

    /** When a workload was last called or, if it never is, when it last called another. */
    public Instant lastBusy(Peer workload) {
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

    private void add(PeerLink link, List<Traffic> to, Instant now) {
        for (SideTotals sideTotals :
                Iterables.concat(link.own, Iterables.filter(link.shared, SideTotals::isFailedCallToSeveral))) {
            EdgeSide side = sideTotals.side();
            boolean open = side.protocol() == Protocol.TCP && sideTotals.open() > 0;
            if (side.edgeClass() != Edge.Class.PROBE
                    && side.edgeClass() != Edge.Class.IGNORED
                    && (open || sideTotals.wasSeen())) {
                to.add(new Traffic(
                        link.client.peer,
                        link.server.peer,
                        side.port(),
                        side.edgeClass(),
                        Times.later(Instant.EPOCH, Nanos.time(sideTotals.lastNanos())),
                        open ? Times.later(Instant.EPOCH, Nanos.time(sideTotals.openedNanos())) : null,
                        side.via() instanceof Via via ? via.getName() : "",
                        !side.serverSide(),
                        sideTotals.counts(),
                        clockwork.clockwork(sideTotals, now)));
            }
        }
    }
}
