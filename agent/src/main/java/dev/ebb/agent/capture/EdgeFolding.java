package dev.ebb.agent.capture;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.ebb.agent.Agent;
import dev.ebb.agent.flow.Flow;
import dev.ebb.agent.flow.Sighting;
import dev.ebb.agent.resolve.EdgeName;
import dev.ebb.agent.resolve.Resolver;
import dev.ebb.common.Address;
import dev.ebb.common.Counts;
import dev.ebb.common.Times;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Protocol;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Names a capture's sightings, and bounds the number of names. Past the limit, one pair of pods stands for all pairs of the same
 * workloads. Where the edges themselves are too many, one end goes and the totals stay.
 */
final class EdgeFolding {
    /** Each has room of its own, so that neither a scan nor a crowd from outside displaces the cluster's edges. */
    private enum Category {
        BETWEEN_NAMED(4),
        WITH_AN_ADDRESS(1),
        UNANSWERED(1),
        FOLDED(0.25);

        /** In multiples of the limit. */
        final double room;

        Category(double room) {
            this.room = room;
        }
    }

    /** It takes this many clients to fill the room of the unanswered. */
    private static final int SCANNERS = 20;

    private final Resolver resolver;
    private final int limit;
    private final Set<EdgeName> exact = new HashSet<>();

    /** For each edge between peers, the first name that it had. */
    private final Map<EdgeName, EdgeName> edges = new HashMap<>();

    private final Multiset<Category> taken = EnumMultiset.create(Category.class);
    private final Multiset<EdgeName.End> unansweredByClient = HashMultiset.create();
    private long foldedCalls;
    private Instant foldedFrom = Instant.MAX;
    private Instant foldedTo = Instant.MIN;

    EdgeFolding(Resolver resolver, int limit) {
        this.resolver = resolver;
        this.limit = limit;
    }

    EdgeName name(Sighting sighting) {
        Flow flow = sighting.flow();
        Instant time = sighting.time();
        EdgeName name = resolver.name(sighting);
        Category category = categoryOf(name, sighting.change());
        if (admit(name, category) instanceof EdgeName admitted) {
            return admitted;
        }
        foldedCalls += sighting.change().connections() + sighting.change().failed();
        foldedFrom = Times.earlier(foldedFrom, time);
        foldedTo = Times.later(foldedTo, time);
        boolean keepsClient = category == Category.UNANSWERED
                || (!name.client().pod().isEmpty() && name.server().pod().isEmpty());
        Flow folded = keepsClient
                ? between(flow.client(), Address.FOLDED, 0, flow)
                : between(Address.FOLDED, flow.server(), flow.port(), flow);
        return admit(resolver.name(folded, time), Category.FOLDED) instanceof EdgeName admitted
                ? admitted
                : resolver.name(between(Address.FOLDED, Address.FOLDED, 0, flow), time);
    }

    /** Declares the gap, if anything was folded. */
    void report(Agent agent) {
        if (!foldedFrom.isAfter(foldedTo)) {
            String detail = "the capture has too many edges, as after a port scan, so later addresses were folded;"
                    + " name them with --cluster, or narrow it with tcpdump -r FILE -w OUT FILTER";
            agent.lose(Gap.Kind.FOLDED, foldedCalls, foldedFrom, foldedTo, detail);
        }
    }

    private static Category categoryOf(EdgeName name, Counts change) {
        boolean answered = name.protocol() == Protocol.TCP
                ? !change.withFailed(0).equals(Counts.ZERO)
                : change.bytesToClient() > 0;
        if (!answered) {
            return Category.UNANSWERED;
        }
        return name.client().peer() == null || name.server().peer() == null
                ? Category.WITH_AN_ADDRESS
                : Category.BETWEEN_NAMED;
    }

    /** The name to report it under; null if there is no room. */
    private @Nullable EdgeName admit(EdgeName name, Category category) {
        if (exact.contains(name)) {
            return name;
        }
        EdgeName edge = name.betweenPeers();
        if (!edges.containsKey(edge) && !takeRoom(edge, category)) {
            return null;
        }
        EdgeName first = edges.computeIfAbsent(edge, _ -> name);
        return exact.size() < limit && exact.add(name) ? name : first;
    }

    private boolean takeRoom(EdgeName edge, Category category) {
        if (taken.count(category) >= category.room * limit) {
            return false;
        }
        if (category == Category.UNANSWERED) {
            if (unansweredByClient.count(edge.client()) >= Math.ceilDiv(limit, SCANNERS)) {
                return false;
            }
            unansweredByClient.add(edge.client());
        }
        return taken.add(category);
    }

    private static Flow between(Address client, Address server, int port, Flow like) {
        boolean kubelet = like.kubelet() && port != 0;
        return Flow.between(client, server, port, like.protocol(), kubelet, null);
    }
}
