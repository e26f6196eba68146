package dev.ebb.controller;

import dev.ebb.v1.Peer;
import dev.ebb.wire.Nanos;
import dev.ebb.wire.Peers;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A peer on the map, with its links. */
final class Vertex {
    final Peer peer;

    /** By client. */
    final Map<Vertex, Link> inbound = new HashMap<>(2);

    final Set<Link> outbound = new HashSet<>(2);

    /** The inbound links that may count other clients' calls as their own. */
    final Set<Link> masks = new HashSet<>(0);

    /** The other inbound links with edges that only the client saw, and that a mask may therefore count too. */
    final Set<Link> unserved = new HashSet<>(0);

    /** The latest {@link Link#lastUse} of the inbound links. */
    long lastUse = Long.MIN_VALUE;

    Vertex(Peer peer) {
        this.peer = peer;
    }

    /** The latest users, other than itself, the latest first. */
    List<NetworkMap.Use> uses() {
        return inbound.values().stream()
                .filter(link -> link.lastUse != Long.MIN_VALUE)
                .sorted(Comparator.comparingLong((Link link) -> link.lastUse)
                        .reversed()
                        .thenComparing(link -> link.client.peer, Peers.ORDER))
                .limit(Verdict.MAX_CALLERS)
                .map(link -> new NetworkMap.Use(link.client.peer, Nanos.time(link.lastUse)))
                .toList();
    }
}
