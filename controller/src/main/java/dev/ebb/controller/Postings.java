package dev.ebb.controller;

import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Counts;
import dev.ebb.wire.Peers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Posts traffic to the map at once, and corrects it later. A watch lags, so an address may still be unknown, or still
 * be its last holder's. Each posting is therefore named again a few times, as of its own time, and moved if that differs.
 */
final class Postings {
    /** Long enough for a report to arrive and be reviewed twice. */
    static final Duration NAME_WAIT = Duration.ofSeconds(3);

    private static final List<Duration> FULL_REVIEWS = Stream.of(500, 1_500, 5_000, 15_000, 45_000, 90_000, 180_000)
            .map(Duration::ofMillis)
            .toList();

    /** Between those, only unknown addresses are tried again, so that names catch up soon after the watch does. */
    private static final List<Duration> REVIEWS = Stream.concat(
                    FULL_REVIEWS.stream(),
                    Stream.iterate(15, s -> s < 180, s -> s + 15).map(Duration::ofSeconds))
            .distinct()
            .sorted()
            .toList();

    /** Where one of an agent's edges shows its open connections. */
    static final class Holding {
        @Nullable
        Tally tally;

        @Nullable
        Posting latest;

        long open;
    }

    static final class Posting {
        final Call call;
        final Counts change;
        final Span seen;
        final Instant postedAt;
        final Holding holding;
        Tally tally;
        long inventoryVersion;

        Posting(Call call, Counts change, Span seen, Instant postedAt, Holding holding, Tally tally) {
            this.call = call;
            this.change = change;
            this.seen = seen;
            this.postedAt = postedAt;
            this.holding = holding;
            this.tally = tally;
        }
    }

    private final Inventory inventory;
    private final Naming naming;
    private final NetworkMap map;
    private final Gaps gaps;
    private final int maxHalves;
    private final List<Queue<Posting>> stages =
            REVIEWS.stream().<Queue<Posting>>map(_ -> new ArrayDeque<>()).toList();

    Postings(Inventory inventory, Naming naming, NetworkMap map, Gaps gaps, int maxHalves) {
        this.inventory = inventory;
        this.naming = naming;
        this.map = map;
        this.gaps = gaps;
        this.maxHalves = maxHalves;
    }

    /** Adds a change, which has no {@code open} in it, and moves the edge's open connections to where that went. */
    void post(Call call, Counts change, Span seen, Holding holding, long open, Instant now) {
        long version = inventory.version();
        Tally tally = tally(call, seen, now, now);
        if (inventory.isLive()) {
            Posting posting = new Posting(call, change, seen, now, holding, tally);
            posting.inventoryVersion = version;
            tally.provisional++;
            holding.latest = posting;
            stages.getFirst().add(posting);
        } else {
            tally.settled = tally.settled.and(seen);
        }
        map.post(tally, change, seen);
        hold(holding, map.tally(tally.half), open);
    }

    /** Sets the number of an edge's open connections, where they stand. */
    void hold(Holding holding, long open) {
        if (holding.tally != null && holding.open != open) {
            hold(holding, holding.tally, open);
        }
    }

    private void hold(Holding holding, Tally tally, long open) {
        Tally before = holding.open == 0 ? null : holding.tally;
        map.post(tally, Counts.ZERO.withOpen(open), Span.NEVER);
        if (before != null) {
            map.post(before, Counts.ZERO.withOpen(-holding.open), Span.NEVER);
        }
        holding.tally = open == 0 ? null : tally;
        holding.open = open;
    }

    private Tally tally(Call call, Span seen, Instant postedAt, Instant now) {
        Half half = naming.half(call, seen.happened() ? seen.last() : postedAt);
        if (map.size() >= maxHalves && !map.has(half)) {
            Peer server = fold(half.server());
            Half folded = half.between(fold(half.client()), server, server.equals(Peers.FOLDED) ? 0 : half.port());
            if (!folded.equals(half)) {
                gaps.extend(
                        Gap.Kind.FOLDED,
                        1,
                        now,
                        "the controller's map is full, so new addresses are folded together: name their ranges with --range, or shorten --retention");
                half = folded;
            }
        }
        return map.tally(half);
    }

    private static Peer fold(Peer peer) {
        return Peers.is(peer, "Address") ? Peers.FOLDED : peer;
    }

    void review(Instant now) {
        Set<Tally> reduced = new HashSet<>();
        // With too many waiting, the oldest get their last review early.
        int excess = stages.stream().mapToInt(Queue::size).sum() - Math.max(maxHalves / 2, 1_000);
        for (int stage = stages.size() - 1; stage >= 0; stage--) {
            Queue<Posting> queue = stages.get(stage);
            Instant due = now.minus(REVIEWS.get(stage));
            boolean full = FULL_REVIEWS.contains(REVIEWS.get(stage));
            while (!queue.isEmpty() && (excess > 0 || !queue.element().postedAt.isAfter(due))) {
                Posting posting = queue.remove();
                Half half = posting.tally.half;
                if (full || excess > 0 || Peers.is(half.client(), "Address") || Peers.is(half.server(), "Address")) {
                    rename(posting, reduced, now);
                }
                if (excess > 0 || stage == stages.size() - 1) {
                    excess--;
                    settle(posting);
                } else {
                    stages.get(stage + 1).add(posting);
                }
            }
        }
        if (!reduced.isEmpty()) {
            retime(reduced);
        }
    }

    private void rename(Posting posting, Set<Tally> reduced, Instant now) {
        long version = inventory.version();
        if (version == posting.inventoryVersion) {
            return;
        }
        posting.inventoryVersion = version;
        Tally from = posting.tally;
        Tally to = tally(posting.call, posting.seen, posting.postedAt, now);
        if (to.equals(from)) {
            return;
        }
        to.provisional++;
        map.post(to, posting.change, posting.seen);
        if (posting.equals(posting.holding.latest)) {
            hold(posting.holding, to, posting.holding.open);
        }
        posting.tally = to;
        from.counts = from.counts.minus(posting.change);
        from.provisional--;
        reduced.add(from);
    }

    private void settle(Posting posting) {
        posting.tally.settled = posting.tally.settled.and(posting.seen);
        if (--posting.tally.provisional == 0 && !posting.tally.seen.happened()) {
            map.changed(posting.tally);
        }
        if (posting.equals(posting.holding.latest)) {
            posting.holding.latest = null;
        }
    }

    // A time can't be subtracted, so work it out again from what is left.
    private void retime(Set<Tally> reduced) {
        reduced.forEach(tally -> tally.seen = tally.settled);
        for (Queue<Posting> queue : stages) {
            for (Posting posting : queue) {
                if (reduced.contains(posting.tally)) {
                    posting.tally.seen = posting.tally.seen.and(posting.seen);
                }
            }
        }
        reduced.forEach(map::changed);
    }
}
