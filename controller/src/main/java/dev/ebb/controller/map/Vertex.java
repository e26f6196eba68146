package dev.ebb.controller.map;

import dev.ebb.common.Nanos;
import dev.ebb.common.Peers;
import dev.ebb.v1.Peer;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** A peer on the map, with its links. */
public final class Vertex {
    public static final int MAX_CALLERS = 20;

    public final Peer peer;

    /** By client. */
    public final IdentityHashMap<Vertex, PeerLink> inbound = new IdentityHashMap<>(1);

    public final Set<PeerLink> outbound = Collections.newSetFromMap(new IdentityHashMap<>(1));

    /** The inbound links that may count other clients' calls as their own. */
    final Set<PeerLink> masks = new HashSet<>(0);

    /** The inbound links with calls that a mask may count in their place. */
    final Set<PeerLink> maskable = new HashSet<>(0);

    /** The latest {@link PeerLink#lastUse} of the inbound links. */
    public long lastUse = Long.MIN_VALUE;

    /** Whether it is a workload that the cluster no longer has. */
    boolean gone;

    Vertex(Peer peer) {
        this.peer = peer;
    }

    /** The latest users, other than itself, the latest first. */
    List<NetworkMap.Use> uses() {
        return inbound.values().stream()
                .filter(link -> link.lastUse != Long.MIN_VALUE)
                .sorted(Comparator.comparingLong((PeerLink link) -> link.lastUse)
                        .reversed()
                        .thenComparing(link -> link.client.peer, Peers.ORDER))
                .limit(MAX_CALLERS)
                .map(link -> new NetworkMap.Use(link.client.peer, Nanos.time(link.lastUse)))
                .toList();
    }
}
