package dev.ebb.controller.map;

import dev.ebb.common.Peers;
import dev.ebb.kube.meta.LabelSelector;
import dev.ebb.v1.EntryPoint;
import dev.ebb.v1.Filter;
import dev.ebb.v1.Peer;
import java.util.Map;
import java.util.function.Function;

/** What a consumer's filter selects. */
public final class EdgeFilter {
    public static final EdgeFilter ALL = new EdgeFilter(Filter.getDefaultInstance(), _ -> Map.of());

    private final Filter filter;
    private final LabelSelector selector;
    private final Function<Peer, Map<String, String>> labels;

    /** Throws an {@link IllegalArgumentException} if its selector is malformed. */
    public EdgeFilter(Filter filter, Function<Peer, Map<String, String>> labels) {
        this.filter = filter;
        this.selector = filter.getSelector().isEmpty() ? LabelSelector.ALL : LabelSelector.parse(filter.getSelector());
        this.labels = labels;
    }

    public boolean has(Peer peer) {
        return hasName(peer)
                && (filter.getSelector().isEmpty() || (Peers.isWorkload(peer) && selector.matches(labels.apply(peer))));
    }

    /** For a peer whose labels are at hand. */
    public boolean has(Peer peer, Map<String, String> own) {
        return hasName(peer) && selector.matches(own);
    }

    private boolean hasName(Peer peer) {
        return (filter.getNamespace().isEmpty() || filter.getNamespace().equals(peer.getNamespace()))
                && (filter.getWorkload().isEmpty() || filter.getWorkload().equals(peer.getName()))
                && (filter.getKind().isEmpty() || filter.getKind().equalsIgnoreCase(peer.getKind()));
    }

    public boolean hasAll() {
        return filter.equals(Filter.getDefaultInstance());
    }

    public boolean has(EntryPoint entry) {
        return has(entry.getPeer()) || entry.getWorkloadsList().stream().anyMatch(this::has);
    }
}
