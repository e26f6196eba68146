package dev.ebb.controller;

import dev.ebb.v1.EntryPoint;
import dev.ebb.v1.Filter;
import dev.ebb.v1.Peer;

/** What a consumer's filter selects. */
record Selection(Filter filter) {
    static final Selection ALL = new Selection(Filter.getDefaultInstance());

    boolean has(Peer peer) {
        return (filter.getNamespace().isEmpty() || filter.getNamespace().equals(peer.getNamespace()))
                && (filter.getWorkload().isEmpty() || filter.getWorkload().equals(peer.getName()));
    }

    boolean hasAll() {
        return filter.getNamespace().isEmpty() && filter.getWorkload().isEmpty();
    }

    boolean has(EntryPoint entry) {
        return has(entry.getPeer()) || entry.getWorkloadsList().stream().anyMatch(this::has);
    }
}
