package dev.ebb.controller.naming;

import dev.ebb.common.Address;
import dev.ebb.common.Peers;
import dev.ebb.common.Span;
import dev.ebb.common.Times;
import dev.ebb.inventory.ChangeMarks;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Protocol;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * What the agents' reports have shown of addresses, whether or not the cluster declares them. Each agent knows whose its own sockets
 * are, so the side of an edge that has only an address for its far end can take the name from the other side.
 */
public final class ReportedEndpoints {
    /** An edge that is in use is noted again this often. */
    public static final Duration REFRESH = Duration.ofMinutes(1);

    private static final Duration KEPT = Duration.ofHours(1);

    /** The two sides of a call are dated by two agents' reports. */
    private static final Duration SKEW = Duration.ofSeconds(1);

    sealed interface Fact {}

    /** Calls come from this address. */
    record Caller(Address address) implements Fact {}

    /** Calls are taken here. */
    record Listener(Address address, int port, Protocol protocol) implements Fact {}

    /** A side in doubt is here, and may be the server. */
    record DoubtfulListener(Address address, int port, Protocol protocol) implements Fact {}

    /** A side in doubt is here, and its far end is on that port. */
    record Doubt(Address address, int port, int farPort, Protocol protocol) implements Fact {}

    /** This client's datagrams are taken at this address, on the claim's port. */
    record UdpPair(Address client, Address server) implements Fact {}

    /** Destination NAT lies between this and the claim's owner, which the other side knows. */
    record TranslatedServer(Address address, int port, Protocol protocol) implements Fact {}

    /** Calls from this address leave the claim's owner, a pod, under that pod's own. */
    record TranslatedCaller(Address address) implements Fact {}

    /** Source NAT hides others behind this address. */
    record NatAddress(Address address) implements Fact {}

    /** These calls reach their server from another address. */
    record NatRoute(Address client, Address server, int port, Protocol protocol) implements Fact {}

    /** One node's word on a fact. {@code earlier} is the one that it replaced. */
    record Claim(
            Call.End owner,
            int port,
            Instant since,
            Instant last,
            @Nullable Claim earlier) {
        private Claim at(Instant time) {
            return earlier != null && time.isBefore(since.minus(SKEW)) ? earlier : this;
        }

        private Duration distanceTo(Instant time) {
            return Duration.between(time, Times.earlier(Times.later(time, since), last))
                    .abs();
        }
    }

    private record Source(Fact fact, String node) {}

    private final Inventory inventory;
    private final int limit;
    private final Map<Fact, Map<String, Claim>> claims = new HashMap<>();

    /** When each was last noted, the oldest first. */
    private final SequencedMap<Source, Instant> noted = new LinkedHashMap<>();

    private final BitSet changed = new BitSet();
    private long found;

    /** {@code limit} is in claims. Past it, the oldest go early. */
    public ReportedEndpoints(Inventory inventory, int limit) {
        this.inventory = inventory;
        this.limit = limit;
    }

    /** Notes what one side of an edge says of its own end. */
    public void note(String node, Call call, Span seen, Instant now) {
        Call.End own = call.own();
        Address address = own.address();
        if (address.equals(Address.FOLDED)) {
            return;
        }
        // Only the other side has anything to learn, and that knows this end by its address.
        Call.End asCalled = Call.End.at(address);
        boolean inDoubt = call.clientPort() != 0;
        if ((inDoubt || !call.serverSide()) && !address.isLoopback() && inventory.podAt(address, seen.last()) == null) {
            Call.End owner = sharesNodesNetwork(own) ? new Call.End(address, Peers.node(node), "", "") : own;
            claim(new Caller(address), asCalled, node, owner, 0, seen, now);
        }
        if (inDoubt) {
            claim(
                    new DoubtfulListener(address, call.ownPort(), call.protocol()),
                    asCalled,
                    node,
                    own,
                    call.ownPort(),
                    seen,
                    now);
            claim(
                    new Doubt(address, call.ownPort(), call.farPort(), call.protocol()),
                    asCalled,
                    node,
                    own,
                    0,
                    seen,
                    now);
        } else if (call.serverSide()) {
            claim(new Listener(address, call.port(), call.protocol()), asCalled, node, own, call.port(), seen, now);
            if (call.protocol() == Protocol.UDP) {
                Address from = call.client().address();
                Call.End asker = inventory.podAt(from, seen.last()) instanceof Pod pod
                        ? Call.End.in(pod, from)
                        : Call.End.at(from);
                claim(new UdpPair(from, address), asker, node, own, call.port(), seen, now);
            }
        }
    }

    private boolean sharesNodesNetwork(Call.End end) {
        return inventory.pod(end.pod()) instanceof Pod pod && pod.hostNetwork();
    }

    /** {@code about} is the end whose name may change by this. */
    void claim(Fact fact, Call.End about, String node, Call.End owner, int port, Span seen, Instant now) {
        Map<String, Claim> byNode = claims.computeIfAbsent(fact, _ -> HashMap.newHashMap(1));
        Claim old = byNode.get(node);
        if (old != null
                && old.port == port
                && Objects.equals(old.owner.peer(), owner.peer())
                && (owner.peer() != null || old.owner.equals(owner))) {
            byNode.put(
                    node,
                    new Claim(
                            seen.last().isBefore(old.last) ? old.owner : owner,
                            port,
                            old.since,
                            Times.later(old.last, seen.last()),
                            old.earlier));
        } else if (old == null || !seen.last().isBefore(old.since)) {
            Claim earlier = old == null ? null : new Claim(old.owner, old.port, old.since, old.last, null);
            byNode.put(node, new Claim(owner, port, seen.first(), seen.last(), earlier));
            changed.set(ChangeMarks.of(about.address()));
            changed.set(about.mark(inventory));
        }
        noted.putLast(new Source(fact, node), now);
        if (noted.size() > limit) {
            dropOldest();
        }
    }

    /** The word of this node, whose pod was still there. */
    @Nullable
    Claim onNode(Fact fact, String node, Instant time) {
        return has(fact) && claims.getOrDefault(fact, Map.of()).get(node) instanceof Claim claim && stands(claim.at(time), time)
                ? claim.at(time)
                : null;
    }

    /** The word of this node, or else the nearest in time. Each node has link-local addresses of its own. */
    @Nullable
    Claim find(Fact fact, Address address, String node, Instant time) {
        if (!has(fact) || !(claims.get(fact) instanceof Map<String, Claim> byNode)) {
            return null;
        }
        Claim own = onNode(fact, node, time);
        if (own != null || address.isLinkOrHostLocal()) {
            return own;
        }
        Claim nearest = null;
        for (Claim latest : byNode.values()) {
            Claim claim = latest.at(time);
            if (stands(claim, time)
                    && (nearest == null || claim.distanceTo(time).compareTo(nearest.distanceTo(time)) < 0)) {
                nearest = claim;
            }
        }
        return nearest;
    }

    boolean has(Fact fact) {
        boolean has = claims.containsKey(fact);
        found += has ? 1 : 0;
        return has;
    }

    /** Grows with each look-up of a fact that some node has claimed. */
    public long found() {
        return found;
    }

    private boolean stands(Claim claim, Instant time) {
        return !time.isAfter(claim.last.plus(SKEW))
                || claim.owner.pod().isEmpty()
                || (inventory.pod(claim.owner.pod()) instanceof Pod pod
                        ? !time.isAfter(pod.life().until())
                        : !inventory.isLive());
    }

    /** Adds the {@link ChangeMarks} of the ends whose names may have changed since the last call, and forgets what is old. */
    public void review(BitSet marks, Instant now) {
        marks.or(changed);
        changed.clear();
        while (!noted.isEmpty() && noted.firstEntry().getValue().plus(KEPT).isBefore(now)) {
            dropOldest();
        }
    }

    private void dropOldest() {
        Source oldest = noted.pollFirstEntry().getKey();
        claims.computeIfPresent(oldest.fact, (_, byNode) -> {
            byNode.remove(oldest.node);
            return byNode.isEmpty() ? null : byNode;
        });
    }
}
