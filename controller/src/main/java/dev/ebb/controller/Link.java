package dev.ebb.controller;

import dev.ebb.v1.Edge;
import dev.ebb.wire.Peers;
import java.util.ArrayList;
import java.util.List;

/** All halves from one client to one server, and the edges last made of them. It is joined again as a whole. */
final class Link {
    final Vertex client;
    final Vertex server;
    final List<Tally> own = new ArrayList<>(2);

    /** The halves that lead to a Service with this server among its several backends. */
    final List<Tally> shared = new ArrayList<>(0);

    /** In the order of their keys. */
    List<Row> rows = List.of();

    /** When the client last used the server, or {@link Long#MIN_VALUE}. */
    long lastUse = Long.MIN_VALUE;

    /** How many of its own halves are the server's side. */
    int served;

    boolean stale;

    Link(Vertex client, Vertex server) {
        this.client = client;
        this.server = server;
    }

    // From the tallies, not the edges: what a join leaves out or holds back must still keep a workload awake.
    // A Service's other backends are not used by a call that one of them answers, but a failed call was meant for any.
    long findLastUse() {
        long last = Long.MIN_VALUE;
        if (!client.equals(server)) {
            for (Tally tally : own) {
                last = tally.half.edgeClass() == Edge.Class.USE ? Math.max(last, tally.lastNanos()) : last;
            }
            for (Tally tally : shared) {
                boolean use = tally.half.edgeClass() == Edge.Class.USE && tally.isFailedCallToSeveral();
                last = use ? Math.max(last, tally.lastNanos()) : last;
            }
        }
        return last;
    }

    /** Source NAT, a hostNetwork client and a full table each hide a client behind a node or among the folded. */
    boolean isMask() {
        return (Peers.is(client.peer, "Node") || client.peer.equals(Peers.FOLDED))
                && own.stream().anyMatch(tally -> tally.half.serverSide() && tally.half.edgeClass() == Edge.Class.USE);
    }
}
