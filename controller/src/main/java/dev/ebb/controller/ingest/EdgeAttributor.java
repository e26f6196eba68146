package dev.ebb.controller.ingest;
import org.jspecify.annotations.Nullable;
import java.util.Objects;

import dev.ebb.common.Counts;
import dev.ebb.common.IgnoreRule;
import dev.ebb.common.Nanos;
import dev.ebb.common.Peers;
import dev.ebb.common.Span;
import dev.ebb.common.Times;
import dev.ebb.controller.ingest.ProvisionalDeltas.Delta;
import dev.ebb.controller.map.EdgeSide;
import dev.ebb.controller.map.MapLimits;
import dev.ebb.controller.map.NetworkMap;
import dev.ebb.controller.map.SideTotals;
import dev.ebb.controller.naming.Call;
import dev.ebb.controller.naming.CallDirection;
import dev.ebb.controller.naming.CallNaming;
import dev.ebb.controller.naming.CallNaming.Transfer;
import dev.ebb.controller.naming.NatDetector;
import dev.ebb.controller.naming.ReportedEndpoints;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Edge;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Posts traffic to the map at once, and corrects it later. A watch lags, so an address may still be unknown, or still
 * be its last holder's. Whenever the inventory changes, or the other side's report shows more, the recent deltas that this bears on are therefore named
 * again, each as of its own time, and moved if that differs.
 */
public final class EdgeAttributor {
    /** A delta can be corrected for this long, unless too many come after it. */
    private static final Duration PROVISIONAL = Duration.ofMinutes(3);

    /**
     * @param turned whether the call was turned round
     * @param lasts whether later traffic can take this side without being named
     */
    private record Naming(SideTotals side, boolean turned, boolean lasts) {}

    final AgentEdges edges;
    private final Inventory inventory;
    private final CallNaming naming;
    private final ReportedEndpoints endpoints;
    private final CallDirection direction;
    private final NatDetector nat;
    private final NetworkMap map;
    private final Gaps gaps;
    private final MapLimits limits;
    private final ProvisionalDeltas provisional;

    /** The marks of the deltas that are due to be named again, such as a collector's first calls once they turn out to be scrapes. */
    private final BitSet toRename = new BitSet();

    private final CallMarks marks = new CallMarks();

    private long reviewedVersion;

    public EdgeAttributor(Inventory inventory, List<IgnoreRule> ignored, AgentEdges edges, NetworkMap map, Gaps gaps, MapLimits limits) {
this.edges = edges;
        this.inventory = inventory;
        endpoints = new ReportedEndpoints(inventory, limits.maxEndpoints());
        direction = new CallDirection(inventory, endpoints);
        nat = new NatDetector(inventory, endpoints);
        naming = new CallNaming(inventory, endpoints, ignored);
        this.map = map;
        this.gaps = gaps;
        this.limits = limits;
        provisional = new ProvisionalDeltas(limits.maxDeltas());
    }

    /** Takes in the edge's name, if the report has it, and what the report shows of addresses, for the other side's sake. */
    void learn(AgentEdge edge, Call reported, EdgeReport report, Instant now) {
        if (!report.getSameName()) {
            edge.setCall(reported, inventory);
        }
        boolean reached =
                report.getConnections() + report.getOpen() + report.getBytesToServer() + report.getBytesToClient() > 0;
        if (reached && (!report.getSameName() || edge.notedSecond() + ReportedEndpoints.REFRESH.toSeconds() <= now.getEpochSecond())) {
            edge.setNotedSecond(now.getEpochSecond());
            Span seen = new Span(
                    now.minus(Times.duration(report.getFirstSeenAge())),
                    now.minus(Times.duration(report.getLastSeenAge())));
            endpoints.note(edge.node(), edge.call(), seen, now);
        }
        for (int i = 0; i < report.getFingerprintsCount(); i++) {
            nat.offer(report.getFingerprints(i), edge.node(), edge.call(), now);
        }
    }

    /** Adds a change, which has no {@code open} in it, and moves the edge's open connections to where that went. */
    void post(AgentEdge edge, Counts change, Span seen, long open, Instant now) {
        if (provisional.isFull()) {
            settleOldest();
        }
        Instant time = seen.happened() ? seen.last() : now;
        Transfer transfer = Transfer.of(change, edge.counts(), edge.recurs());
        Naming named = lastingSide(edge, transfer, time) instanceof SideTotals known ? new Naming(known, false, false) : name(edge, edge.call(), change, time, now);
        SideTotals sideTotals = named.side;
        if (sideTotals.edgeClass() == Edge.Class.SCRAPE
                && edge.latestDelta() >= 0
                && provisional.get(edge.latestDelta()).side().edgeClass() == Edge.Class.USE) {
            toRename.set(edge.call().server().mark(inventory));
        }
        Delta delta = provisional.add(edge, sideTotals, now);
        delta.set(named.turned ? change.reversed() : change);
        delta.set(seen);
        edge.setLatestDelta(delta.row);
        sideTotals.provisional++;
        map.post(sideTotals, delta);
        hold(edge, sideTotals, open);
        if (named.lasts) {
            edge.named(transfer, time.getEpochSecond() + 1);
        }
    }

    /**
     * The side of the edge's last traffic, if nothing has changed that bears on its name. Naming takes some thirty look-ups, which would
     * be most of the controller's work. A change that has not been reviewed yet is corrected like one that the watch tells of late.
     */
    private @Nullable SideTotals lastingSide(AgentEdge edge, Transfer transfer, Instant time) {
        long since = edge.namedSecond(transfer);
        return since != 0
                        && time.getEpochSecond() >= since
                        && marks.areSettledSince(edge, since - 1)
                        && edge.side() instanceof SideTotals side
                        && !side.isRemoved()
                ? side
                : null;
    }

    /** Sets the number of an edge's open connections, where they stand. */
    void hold(AgentEdge edge, long open) {
        if (edge.open() != 0) {
            hold(edge, Objects.requireNonNull(edge.side()), open);
        }
    }

    private void hold(AgentEdge edge, SideTotals sideTotals, long open) {
        long held = edge.open();
        SideTotals before = held == 0 ? null : edge.side();
        edge.setSide(sideTotals);
        if (open == held && (open == 0 || sideTotals.equals(before))) {
            return;
        }
        if (sideTotals.open() == 0) {
            sideTotals.opened();
        }
        sideTotals.add(Counts.ZERO.withOpen(open));
        if (before != null) {
            before.add(Counts.ZERO.withOpen(-held));
            map.changed(before);
        }
        if (open != 0) {
            map.changed(sideTotals);
        }
        edge.set(edge.counts().withOpen(open));
    }

    private Naming name(AgentEdge edge, Call call, Counts change, Instant time, Instant now) {
        long claimsBefore = endpoints.found();
        Call settled = direction.settle(edge.node(), call, time);
        boolean turned = settled.serverSide() != call.serverSide();
        Transfer transfer = turned
                ? Transfer.of(change.reversed(), edge.counts().reversed(), edge.recurs())
                : Transfer.of(change, edge.counts(), edge.recurs());
        EdgeSide side = naming.side(edge.node(), settled, transfer, time);
        // Only a watch marks what changes, and a claim may lapse or be outdone with no mark.
        boolean lasts = inventory.isLive() && call.clientPort() == 0 && endpoints.found() == claimsBefore;
        boolean full = map.size() >= limits.maxHalves() || map.addressHalves() >= limits.maxAddressHalves();
        if (full && side.hasAddress() && !map.has(side)) {
            Peer server = fold(side.server());
            side = side.between(fold(side.client()), server, server.equals(Peers.FOLDED) ? 0 : side.port());
            lasts = false;
            gaps.extend(
                    Gap.Kind.FOLDED,
                    1,
                    now,
                    "the controller's map is full, so new addresses are folded together: name their ranges with --range, or shorten --retention");
        }
        return new Naming(map.sideTotals(side), turned, lasts);
    }

    private static Peer fold(Peer peer) {
        return Peers.isExternal(peer) ? Peers.FOLDED : peer;
    }

    public void review(Instant now) {
        long version = inventory.version();
        if (version != reviewedVersion && inventory.isLive()) {
            toRename.or(inventory.changedSince(reviewedVersion));
            reviewedVersion = version;
        }
        endpoints.review(toRename, now);
        if (!toRename.isEmpty()) {
            marks.changed(toRename, now);
            Set<SideTotals> reduced = new HashSet<>();
            provisional.forEachMarked(toRename, delta -> rename(delta, reduced, now));
            toRename.clear();
            if (!reduced.isEmpty()) {
                retime(reduced);
            }
        }
        Instant due = now.minus(PROVISIONAL);
        while (!provisional.isEmpty() && provisional.oldest().posted().isBefore(due)) {
            settleOldest();
        }
    }

    private void rename(Delta delta, Set<SideTotals> reduced, Instant now) {
        AgentEdge edge = edges.get(delta.edge());
        SideTotals from = delta.side();
        Counts posted = delta.counts();
        Counts reported = delta.call().serverSide() == from.isServerSide() ? posted : posted.reversed();
        Naming named = name(edge, delta.call(), reported, delta.wasSeen() ? Nanos.time(delta.lastNanos()) : delta.posted(), now);
        SideTotals to = named.side;
        if (to.equals(from)) {
            return;
        }
        to.provisional++;
        delta.set(named.turned ? reported.reversed() : reported);
        map.post(to, delta);
        if (delta.row == edge.latestDelta()) {
            hold(edge, to, edge.open());
        }
        delta.setSide(to);
        from.set(from.counts().minus(posted));
        from.provisional--;
        reduced.add(from);
    }

    private void settleOldest() {
        Delta delta = provisional.oldest();
        SideTotals side = delta.side();
        side.settle(delta);
        if (--side.provisional == 0 && !side.wasSeen()) {
            map.changed(side);
        }
        AgentEdge edge = edges.get(delta.edge());
        if (delta.row == edge.latestDelta()) {
            edge.setLatestDelta(-1);
            edges.freeIfUnused(edge);
        }
        provisional.removeOldest();
    }

    // A time can't be subtracted, so work it out again from what is left.
    private void retime(Set<SideTotals> reduced) {
        reduced.removeIf(SideTotals::isRemoved);
        reduced.forEach(map::unsee);
        provisional.forEachPostedTo(reduced, delta -> delta.side().see(delta));
        reduced.forEach(map::changed);
    }
}
