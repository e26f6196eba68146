package dev.ebb.controller;

import dev.ebb.v1.EdgeReport;
import dev.ebb.wire.Counts;
import dev.ebb.wire.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The totals that one run of an agent last gave for each edge. Only the difference is posted, so a repeat adds nothing. */
final class Ledger {
    /** A time is worked out from an age anew in each report, and so wobbles with the network's delay. */
    private static final Duration WOBBLE = Duration.ofSeconds(1);

    private static final class Entry {
        final Postings.Holding holding = new Postings.Holding();
        Counts totals = Counts.ZERO;
        Instant last = Instant.MIN;
        boolean mentioned;
    }

    private final String node;
    private final Postings postings;
    private final Changes changes;
    private final Map<Long, Entry> entries = new HashMap<>();

    Ledger(String node, Postings postings, Changes changes) {
        this.node = node;
        this.postings = postings;
        this.changes = changes;
    }

    int size() {
        return entries.size();
    }

    void restore(Saved.LedgerRow row) {
        Entry entry = entries.computeIfAbsent(row.key().edge(), _ -> new Entry());
        entry.totals = row.totals();
        entry.last = row.last();
    }

    void apply(EdgeReport report, Call call, Instant now) {
        Entry entry = entries.computeIfAbsent(report.getId(), _ -> new Entry());
        entry.mentioned = true;
        Counts totals = new Counts(
                report.getConnections(), report.getFailed(), 0, report.getBytesToServer(), report.getBytesToClient());
        Counts change = totals.minus(entry.totals);
        if (change.anyNegative()) {
            return; // older than what is held
        }
        // Counted back from its arrival, a time can only err towards the present, and so never towards idle.
        Instant last = report.hasLastSeenAge() ? now.minus(Times.duration(report.getLastSeenAge())) : Instant.MIN;
        boolean active = !change.equals(Counts.ZERO) || last.isAfter(entry.last.plus(WOBBLE));
        Span seen = Span.NEVER;
        if (active) {
            if (report.hasLastSeenAge()) {
                boolean known = !entry.last.equals(Instant.MIN);
                seen = new Span(known ? last : now.minus(Times.duration(report.getFirstSeenAge())), last);
            }
            entry.totals = totals;
            entry.last = Times.later(entry.last, last);
            Saved.LedgerKey key = new Saved.LedgerKey(node, report.getId());
            changes.ledger.put(key, new Saved.LedgerRow(key, totals, entry.last));
        } else if (!entry.last.equals(Instant.MIN)) {
            seen = new Span(entry.last, entry.last);
        }
        if (active || (report.getOpen() > 0 && entry.holding.open == 0)) {
            postings.post(call, change, seen, entry.holding, report.getOpen(), now);
        } else {
            postings.hold(entry.holding, report.getOpen());
        }
    }

    void forget(long id) {
        if (entries.remove(id) instanceof Entry entry) {
            postings.hold(entry.holding, 0);
            changes.ledger.remove(new Saved.LedgerKey(node, id));
        }
    }

    /** A new stream starts with the agent's whole state. */
    void beginFullState() {
        entries.values().forEach(entry -> entry.mentioned = false);
    }

    /** What that state left out, the agent dropped while it was away. */
    void endFullState() {
        entries.entrySet().stream()
                .filter(entry -> !entry.getValue().mentioned)
                .map(Map.Entry::getKey)
                .toList()
                .forEach(this::forget);
    }

    /** Stops showing the open connections of an agent that can no longer confirm them. */
    void releaseOpen() {
        entries.values().forEach(entry -> postings.hold(entry.holding, 0));
    }

    void clear() {
        List.copyOf(entries.keySet()).forEach(this::forget);
    }
}
