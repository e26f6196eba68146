package dev.ebb.controller;

import dev.ebb.controller.Backlog.Posting;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Counts;
import dev.ebb.wire.Nanos;
import dev.ebb.wire.Peers;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;

/**
 * Posts traffic to the map at once, and corrects it later. A watch lags, so an address may still be unknown, or still
 * be its last holder's. Whenever the inventory changes, the recent postings that this bears on are therefore named
 * again, each as of its own time, and moved if that differs.
 */
final class Postings {
    /** A posting can be corrected for this long, unless too many come after it. */
    private static final Duration PROVISIONAL = Duration.ofMinutes(3);

    private final Inventory inventory;
    private final Naming naming;
    private final NetworkMap map;
    private final Gaps gaps;
    private final Controller.Settings settings;
    private final Backlog backlog;
    private long reviewedVersion;

    Postings(Inventory inventory, Naming naming, NetworkMap map, Gaps gaps, Controller.Settings settings) {
        this.inventory = inventory;
        this.naming = naming;
        this.map = map;
        this.gaps = gaps;
        this.settings = settings;
        backlog = new Backlog(Math.max(settings.maxHalves() / 4 * 3, 1_000));
    }

    /** Adds a change, which has no {@code open} in it, and moves the edge's open connections to where that went. */
    void post(Ledger.Entry entry, Call call, Counts change, Span seen, long open, Instant now) {
        if (backlog.isFull()) {
            settleOldest();
        }
        Tally tally = tally(call, Naming.isUpload(change, entry.counts()), seen, now, now);
        Posting posting = backlog.add(entry, call, tally);
        posting.set(change);
        posting.set(seen);
        posting.postedNanos = Nanos.of(now);
        entry.latest = posting;
        tally.provisional++;
        map.post(tally, posting);
        hold(entry, tally, open);
        if (!inventory.isLive()) {
            settleOldest();
        }
    }

    /** Sets the number of an edge's open connections, where they stand. */
    void hold(Ledger.Entry entry, long open) {
        if (entry.holder instanceof Tally tally) {
            hold(entry, tally, open);
        }
    }

    private void hold(Ledger.Entry entry, Tally tally, long open) {
        long held = entry.open();
        Tally before = entry.holder;
        if (open == held && (open == 0 || tally.equals(before))) {
            return;
        }
        if (tally.open() == 0) {
            tally.openedNanos = tally.lastNanos();
        }
        tally.add(Counts.ZERO.withOpen(open));
        if (before != null) {
            before.add(Counts.ZERO.withOpen(-held));
            map.changed(before);
        }
        if (open != 0) {
            map.changed(tally);
        }
        entry.holder = open == 0 ? null : tally;
        entry.set(entry.counts().withOpen(open));
    }

    private Tally tally(Call call, boolean upload, Span seen, Instant postedAt, Instant now) {
        Half half = naming.half(call, upload, seen.happened() ? seen.last() : postedAt);
        boolean full = map.size() >= settings.maxHalves() || map.addressHalves() >= settings.maxAddressHalves();
        if (full && half.hasAddress() && !map.has(half)) {
            Peer server = fold(half.server());
            half = half.between(fold(half.client()), server, server.equals(Peers.FOLDED) ? 0 : half.port());
            gaps.extend(
                    Gap.Kind.FOLDED,
                    1,
                    now,
                    "the controller's map is full, so new addresses are folded together: name their ranges with --range, or shorten --retention");
        }
        return map.tally(half);
    }

    private static Peer fold(Peer peer) {
        return Peers.is(peer, "Address") ? Peers.FOLDED : peer;
    }

    void review(Instant now) {
        long version = inventory.version();
        if (version != reviewedVersion && inventory.isLive()) {
            Set<Tally> reduced = new HashSet<>();
            backlog.forEachMarked(inventory.changedSince(reviewedVersion), posting -> rename(posting, reduced, now));
            reviewedVersion = version;
            if (!reduced.isEmpty()) {
                retime(reduced);
            }
        }
        long due = Nanos.of(now.minus(PROVISIONAL));
        while (!backlog.isEmpty() && backlog.oldest().postedNanos <= due) {
            settleOldest();
        }
    }

    private void rename(Posting posting, Set<Tally> reduced, Instant now) {
        Tally from = posting.tally;
        boolean upload = Naming.isUpload(posting.counts(), posting.entry.counts());
        Tally to = tally(posting.call, upload, posting.seen(), Nanos.time(posting.postedNanos), now);
        if (to.equals(from)) {
            return;
        }
        to.provisional++;
        map.post(to, posting);
        if (posting.equals(posting.entry.latest)) {
            hold(posting.entry, to, posting.entry.open());
        }
        posting.tally = to;
        from.set(from.counts().minus(posting.counts()));
        from.provisional--;
        reduced.add(from);
    }

    private void settleOldest() {
        Posting posting = backlog.oldest();
        backlog.removeOldest();
        posting.tally.settle(posting.seen());
        if (--posting.tally.provisional == 0 && !posting.tally.wasSeen()) {
            map.changed(posting.tally);
        }
        if (posting.equals(posting.entry.latest)) {
            posting.entry.latest = null;
        }
    }

    // A time can't be subtracted, so work it out again from what is left.
    private void retime(Set<Tally> reduced) {
        reduced.forEach(tally -> tally.set(tally.settled()));
        backlog.forEachPostedTo(reduced, posting -> posting.tally.see(posting));
        reduced.forEach(map::changed);
    }
}
