package dev.ebb.controller;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Role;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.Via;
import dev.ebb.wire.Nanos;
import dev.ebb.wire.Peers;
import dev.ebb.wire.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Reads a {@link Usage} from the tallies, since what a join leaves out or holds back is use too. */
record Usages(Inventory inventory, NetworkMap map, Timers timers) {
    Usage of(Set<Peer> members, Set<Peer> running, Peer standIn, Instant remembered) {
        String doubt = "";
        Instant from = remembered;
        Instant to = Instant.MAX;
        for (Peer workload : running.stream().sorted(Peers.ORDER).toList()) {
            switch (timers.coverage(workload)) {
                case Timer.InDoubt why -> doubt = doubt.isEmpty() ? workload.getName() + ": " + why.reason() : doubt;
                case Timer.Covered covered -> {
                    from = Times.later(from, covered.from());
                    to = Times.earlier(to, covered.to());
                }
            }
        }
        Usage usage = new Usage(doubt, from, to, new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (Peer peer : Sets.union(members, Set.of(standIn))) {
            if (map.find(peer) instanceof Vertex vertex) {
                for (Link link : vertex.inbound.values()) {
                    add(link, members.contains(link.client.peer) ? usage.internal() : usage.inbound());
                }
                vertex.outbound.stream()
                        .filter(link -> !members.contains(link.server.peer))
                        .forEach(link -> add(link, usage.outbound()));
            }
        }
        return usage;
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

    private void add(Link link, List<Usage.Traffic> to) {
        for (Tally tally : Iterables.concat(link.own, Iterables.filter(link.shared, Tally::isFailedCallToSeveral))) {
            Half half = tally.half;
            if (half.edgeClass() == Edge.Class.USE && tally.wasSeen()) {
                to.add(new Usage.Traffic(
                        link.client.peer,
                        link.server.peer,
                        half.port(),
                        Nanos.time(tally.lastNanos()),
                        half.protocol() == Protocol.TCP && tally.open() > 0,
                        half.via() instanceof Via via && isOrdinary(link.client.peer) ? via.getName() : ""));
            }
        }
    }

    private boolean isOrdinary(Peer client) {
        return inventory.runningPods(client).stream().anyMatch(pod -> pod.role() == Role.NONE && !pod.collector());
    }
}
