package dev.ebb.controller.map;

import dev.ebb.v1.EntryPoint;
import dev.ebb.v1.Filter;
import dev.ebb.v1.Peer;

/** What a consumer's filter selects. */
public record EdgeFilter(Filter filter) {
    public static final EdgeFilter ALL = new EdgeFilter(Filter.getDefaultInstance());

    public boolean has(Peer peer) {
        return (filter.getNamespace().isEmpty() || filter.getNamespace().equals(peer.getNamespace()))
                && (filter.getWorkload().isEmpty() || filter.getWorkload().equals(peer.getName()));
    }

    boolean hasAll() {
        return filter.getNamespace().isEmpty() && filter.getWorkload().isEmpty();
    }

    public boolean has(EntryPoint entry) {
        return has(entry.getPeer()) || entry.getWorkloadsList().stream().anyMatch(this::has);
    }
}
