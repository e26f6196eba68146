package dev.ebb.controller.ingest;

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

    private long reviewedVersion;

    public EdgeAttributor(Inventory inventory, List<IgnoreRule> ignored, NetworkMap map, Gaps gaps, MapLimits limits) {
        this.inventory = inventory;
        endpoints = new ReportedEndpoints(inventory, limits.maxEndpoints());
        direction = new CallDirection(inventory, endpoints);
        nat = new NatDetector(inventory, endpoints);
        naming = new CallNaming(inventory, endpoints, ignored);
        this.map = map;
        this.gaps = gaps;
        this.limits = limits;
        provisional = new ProvisionalDeltas(inventory, Math.max(limits.maxHalves() / 4 * 3, 1_000));
    }

    /** Takes in what a report shows of addresses, for the other side's sake. */
    void learn(AgentTotals.Entry entry, Call call, EdgeReport report, Instant now) {
        long nanos = Nanos.of(now);
        boolean reached =
                report.getConnections() + report.getOpen() + report.getBytesToServer() + report.getBytesToClient() > 0;
        if (reached && (!report.getSameName() || entry.notedNanos <= nanos - ReportedEndpoints.REFRESH.toNanos())) {
            entry.notedNanos = nanos;
            Span seen = new Span(
                    now.minus(Times.duration(report.getFirstSeenAge())),
                    now.minus(Times.duration(report.getLastSeenAge())));
            endpoints.note(entry.node, call, seen, now);
        }
        for (int i = 0; i < report.getFingerprintsCount(); i++) {
            nat.offer(report.getFingerprints(i), entry.node, call, now);
        }
    }

    /** Adds a change, which has no {@code open} in it, and moves the edge's open connections to where that went. */
    void post(AgentTotals.Entry entry, Call call, Counts change, Span seen, long open, Instant now) {
        if (provisional.isFull()) {
            settleOldest();
        }
        SideTotals sideTotals = sideTotals(entry, call, change, seen.happened() ? seen.last() : now, now);
        if (sideTotals.side.edgeClass() == Edge.Class.SCRAPE
                && entry.latest instanceof Delta earlier
                && earlier.sideTotals.side.edgeClass() == Edge.Class.USE) {
            toRename.set(call.server().mark(inventory));
        }
        Delta delta = provisional.add(entry, call, sideTotals);
        delta.set(asPosted(change, call, sideTotals));
        delta.set(seen);
        delta.postedNanos = Nanos.of(now);
        entry.latest = delta;
        sideTotals.provisional++;
        map.post(sideTotals, delta);
        hold(entry, sideTotals, open);
    }

    /** The counts of a call as they are on a side, or the other way: a call that was turned round has changed sides. */
    private static Counts asPosted(Counts counts, Call call, SideTotals sideTotals) {
        return call.serverSide() == sideTotals.side.serverSide() ? counts : counts.reversed();
    }

    /** Sets the number of an edge's open connections, where they stand. */
    void hold(AgentTotals.Entry entry, long open) {
        if (entry.holder instanceof SideTotals sideTotals) {
            hold(entry, sideTotals, open);
        }
    }

    private void hold(AgentTotals.Entry entry, SideTotals sideTotals, long open) {
        long held = entry.open();
        SideTotals before = entry.holder;
        if (open == held && (open == 0 || sideTotals.equals(before))) {
            return;
        }
        if (sideTotals.open() == 0) {
            sideTotals.openedNanos = sideTotals.lastNanos();
        }
        sideTotals.add(Counts.ZERO.withOpen(open));
        if (before != null) {
            before.add(Counts.ZERO.withOpen(-held));
            map.changed(before);
        }
        if (open != 0) {
            map.changed(sideTotals);
        }
        entry.holder = open == 0 ? null : sideTotals;
        entry.set(entry.counts().withOpen(open));
    }

    private SideTotals sideTotals(AgentTotals.Entry entry, Call call, Counts change, Instant time, Instant now) {
        Call settled = direction.settle(entry.node, call, time);
        Transfer transfer = settled.serverSide() == call.serverSide()
                ? Transfer.of(change, entry.counts(), entry.recurs)
                : Transfer.of(change.reversed(), entry.counts().reversed(), entry.recurs);
        EdgeSide side = naming.side(entry.node, settled, transfer, time);
        boolean full = map.size() >= limits.maxHalves() || map.addressHalves() >= limits.maxAddressHalves();
        if (full && side.hasAddress() && !map.has(side)) {
            Peer server = fold(side.server());
            side = side.between(fold(side.client()), server, server.equals(Peers.FOLDED) ? 0 : side.port());
            gaps.extend(
                    Gap.Kind.FOLDED,
                    1,
                    now,
                    "the controller's map is full, so new addresses are folded together: name their ranges with --range, or shorten --retention");
        }
        return map.sideTotals(side);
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
            Set<SideTotals> reduced = new HashSet<>();
            provisional.forEachMarked(toRename, delta -> rename(delta, reduced, now));
            toRename.clear();
            if (!reduced.isEmpty()) {
                retime(reduced);
            }
        }
        long due = Nanos.of(now.minus(PROVISIONAL));
        while (!provisional.isEmpty() && provisional.oldest().postedNanos <= due) {
            settleOldest();
        }
    }

    private void rename(Delta delta, Set<SideTotals> reduced, Instant now) {
        SideTotals from = delta.sideTotals;
        Counts posted = delta.counts();
        Counts reported = asPosted(posted, delta.call, from);
        Instant time = Nanos.time(delta.wasSeen() ? delta.lastNanos() : delta.postedNanos);
        SideTotals to = sideTotals(delta.entry, delta.call, reported, time, now);
        if (to.equals(from)) {
            return;
        }
        to.provisional++;
        delta.set(asPosted(reported, delta.call, to));
        map.post(to, delta);
        if (delta.equals(delta.entry.latest)) {
            hold(delta.entry, to, delta.entry.open());
        }
        delta.sideTotals = to;
        from.set(from.counts().minus(posted));
        from.provisional--;
        reduced.add(from);
    }

    private void settleOldest() {
        Delta delta = provisional.oldest();
        provisional.removeOldest();
        delta.sideTotals.settle(delta.seen());
        if (--delta.sideTotals.provisional == 0 && !delta.sideTotals.wasSeen()) {
            map.changed(delta.sideTotals);
        }
        if (delta.equals(delta.entry.latest)) {
            delta.entry.latest = null;
        }
    }

    // A time can't be subtracted, so work it out again from what is left.
    private void retime(Set<SideTotals> reduced) {
        reduced.forEach(sideTotals -> sideTotals.set(sideTotals.settled()));
        provisional.forEachPostedTo(reduced, delta -> delta.sideTotals.see(delta));
        reduced.forEach(map::changed);
    }
}
