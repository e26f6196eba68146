package dev.ebb.controller;

import dev.ebb.v1.Edge;
import dev.ebb.v1.EntryPoint;
import dev.ebb.v1.Filter;
import dev.ebb.v1.Peer;

/** What a consumer's filter selects. */
record Selection(Filter filter) {
    boolean has(Peer peer) {
        return (filter.getNamespace().isEmpty() || filter.getNamespace().equals(peer.getNamespace()))
                && (filter.getWorkload().isEmpty() || filter.getWorkload().equals(peer.getName()));
    }

    boolean has(Edge edge) {
        return has(edge.getClient()) || has(edge.getServer());
    }

    boolean has(EntryPoint entry) {
        return has(entry.getPeer()) || entry.getWorkloadsList().stream().anyMatch(this::has);
    }
}
