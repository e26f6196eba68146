package dev.ebb.controller.map;

import com.google.common.collect.Iterables;
import dev.ebb.common.Counts;
import dev.ebb.v1.Edge;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Joins the links around servers that see some of their clients only as a {@linkplain PeerLink#isMask mask}. What a client has counted,
 * and its server has not counted under that client's name, is among the calls from a mask. It is taken out of the mask's edge, so that the
 * server's total stays what the server saw.
 */
final class SourceNatJoin {
    /** Where the server's side would count a client's calls, were they not hidden. */
    private record Target(PeerLink link, EdgeRow.Key key) {}

    /** One client's side, and what of it has not been found on a server's. */
    private static final class Calls {
        final SideTotals totals;
        final List<Target> targets;
        Counts missing;
        boolean served;

        Calls(SideTotals totals, List<Target> targets) {
            this.totals = totals;
            this.targets = targets;
            this.missing = totals.counts().withFailed(0);
        }
    }

    private final Function<SideTotals, List<PeerLink>> candidates;
    private final Map<PeerLink, SideJoin> joins = new HashMap<>();
    private final Map<Vertex, List<PeerLink>> masks = new HashMap<>();

    /** What of each row that a server counted is not yet some client's. */
    private final IdentityHashMap<EdgeRow, Counts> unclaimed = new IdentityHashMap<>();

    private SourceNatJoin(Function<SideTotals, List<PeerLink>> candidates) {
        this.candidates = candidates;
    }

    /** New rows for these links, and for all that have to be joined with them. */
    static Map<PeerLink, SideJoin> of(Collection<PeerLink> links, Function<SideTotals, List<PeerLink>> candidates) {
        SourceNatJoin join = new SourceNatJoin(candidates);
        join.gather(links);
        List<Calls> all = join.clientSides();
        all.forEach(join::findUnderOwnName);
        all.removeIf(calls -> calls.missing.equals(Counts.ZERO) || (calls.served && !calls.totals.side().sourceNat()));
        // A mask that has just what one client lacks is that client's. Past that, nothing tells whose calls are behind
        // which.
        all.forEach(calls -> join.findBehindMasks(calls, true));
        all.forEach(calls -> join.findBehindMasks(calls, false));
        return join.joins;
    }

    /** The links whose counts bear on this one's, as a Service leads to the servers of several. */
    static List<PeerLink> siblings(PeerLink link, Function<SideTotals, List<PeerLink>> candidates) {
        List<PeerLink> siblings = new ArrayList<>();
        for (SideTotals each : Iterables.concat(link.own, link.shared)) {
            if (!each.candidates().isEmpty()) {
                siblings.add(each.link);
                siblings.addAll(candidates.apply(each));
            }
        }
        return siblings;
    }

    private void gather(Collection<PeerLink> links) {
        Queue<PeerLink> next = new ArrayDeque<>(links);
        while (next.poll() instanceof PeerLink link) {
            if (!joins.containsKey(link)) {
                joins.put(link, new SideJoin(link, candidates));
                next.addAll(siblings(link, candidates));
                if (!masks.containsKey(link.server)) {
                    masks.put(
                            link.server,
                            link.server.masks.stream().sorted(PeerLink.ORDER).toList());
                    next.addAll(link.server.masks);
                    next.addAll(link.server.maskable);
                }
            }
        }
    }

    /** Those that can't be hidden come first, as what the server has under the client's name is theirs. */
    private List<Calls> clientSides() {
        return joins.keySet().stream()
                .sorted(PeerLink.ORDER)
                .flatMap(link -> link.own.stream())
                .filter(each -> each.side().isCallToAnother())
                .sorted(Comparator.comparing(each -> each.side().sourceNat()))
                .map(each -> new Calls(each, targets(each)))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private List<Target> targets(SideTotals totals) {
        EdgeRow.Key key = EdgeRow.Key.of(totals.side());
        if (totals.candidates().isEmpty()) {
            return List.of(new Target(totals.link, key));
        }
        return candidates.apply(totals).stream()
                .flatMap(link -> totals.candidates().stream()
                        .filter(candidate -> candidate.workload().equals(link.server.peer))
                        .map(candidate -> new Target(link, key.on(candidate.port()))))
                .toList();
    }

    private SideJoin join(PeerLink link) {
        return Objects.requireNonNull(joins.get(link));
    }

    private Counts unclaimed(EdgeRow row) {
        return unclaimed.computeIfAbsent(row, _ -> row.counts().withFailed(0));
    }

    private Counts claim(Calls calls, EdgeRow row) {
        Counts part = calls.missing.min(unclaimed(row));
        unclaimed.put(row, unclaimed(row).minus(part));
        calls.missing = calls.missing.minus(part);
        return part;
    }

    private void findUnderOwnName(Calls calls) {
        for (Target target : calls.targets) {
            if (join(target.link).served(target.key) instanceof EdgeRow row) {
                calls.served = true;
                var _ = claim(calls, row);
            }
        }
    }

    private void findBehindMasks(Calls calls, boolean onlyIfEqual) {
        for (Target target : calls.targets) {
            for (PeerLink mask : masks.getOrDefault(target.link.server, List.of())) {
                if (calls.missing.equals(Counts.ZERO)) {
                    return;
                }
                if (!mask.equals(target.link)
                        && join(mask).served(target.key.as(Edge.Class.USE)) instanceof EdgeRow row
                        && (!onlyIfEqual || unclaimed(row).equals(calls.missing))) {
                    move(claim(calls, row), join(mask), row.key, calls.totals, target);
                }
            }
        }
    }

    private void move(Counts part, SideJoin mask, EdgeRow.Key key, SideTotals client, Target target) {
        if (part.equals(Counts.ZERO)) {
            return;
        }
        mask.remove(key, part);
        boolean throughService = !target.link.equals(client.link);
        // An edge that no server's side has counted has all of the client's counts already.
        if (throughService || join(target.link).served(target.key) != null) {
            join(target.link).add(target.key, client, part);
        }
        if (throughService && !SideJoin.isAnswered(candidates.apply(client))) {
            join(client.link).remove(EdgeRow.Key.of(client.side()), part);
        }
    }
}
