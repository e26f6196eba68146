package dev.ebb.controller.ingest;

import dev.ebb.common.Counts;
import dev.ebb.common.Nanos;
import dev.ebb.common.Span;
import dev.ebb.common.Times;
import dev.ebb.controller.changes.DirtyRows;
import dev.ebb.controller.changes.StoredState;
import dev.ebb.controller.changes.TrackedRow;
import dev.ebb.controller.map.Figures;
import dev.ebb.controller.map.SideTotals;
import dev.ebb.controller.naming.Call;
import dev.ebb.controller.request.RequestRefused;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.Idleness.State;
import dev.ebb.v1.ReportRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The totals that one run of an agent last gave for each edge. Only the difference is posted, so a repeat adds nothing. */
public final class AgentTotals {
    /** A time is worked out from an age anew in each report, and so wobbles with the network's delay. */
    private static final Duration WOBBLE = Duration.ofSeconds(1);

    /** Traffic recurs if it spans more than one exchange would, and has had no pause longer than a scrape's. */
    private static final Duration ONE_EXCHANGE = Duration.ofSeconds(4);

    private static final Duration LONGEST_SCRAPE_INTERVAL = Duration.ofSeconds(330);

    /** One of the agent's edges. Its span is the one moment at which it was last seen. */
    public static final class Entry extends Figures implements TrackedRow {
        public final long id;
        public final String node;

        /** Where its open connections show. */
        @Nullable
        SideTotals holder;

        /** Its latest delta, while that may be corrected. */
        ProvisionalDeltas.@Nullable Delta latest;

        /** Whether its traffic comes again and again. */
        boolean recurs;

        /** When what it shows of its own end was last noted. */
        long notedNanos = Long.MIN_VALUE;

        private @Nullable Call call;
        private boolean mentioned;
        private final State rowState = new State();

        Entry(String node, long id) {
            this.id = id;
            this.node = node;
        }

        @Override
        public State rowState() {
            return rowState;
        }
    }

    private final String node;
    private final EdgeAttributor attributor;
    private final DirtyRows<Entry> changes;
    private final Map<Long, Entry> entries = new HashMap<>();
    private int mentioned;

    AgentTotals(String node, EdgeAttributor attributor, DirtyRows<Entry> changes) {
        this.node = node;
        this.attributor = attributor;
        this.changes = changes;
    }

    int size() {
        return entries.size();
    }

    /** How many edges the agent is known to hold still. */
    int mentioned() {
        return mentioned;
    }

    private Entry entry(long id) {
        return entries.computeIfAbsent(id, _ -> new Entry(node, id));
    }

    void storeAllAgain() {
        entries.values().forEach(changes::putAgain);
    }

    public void restore(StoredState.LedgerRow row) {
        Entry entry = entry(row.edge());
        entry.set(row.totals());
        entry.set(new Span(row.last(), row.last()));
        entry.rowState.markStored();
    }

    /** Refuses a report that leaves out a name which the totals does not have. */
    void requireNames(ReportRequest report) {
        Set<Long> forgotten = new HashSet<>(report.getForgottenEdgesList());
        for (EdgeReport edge : report.getEdgesList()) {
            Long id = edge.getId();
            if (edge.getSameName()
                    && (forgotten.contains(id) || !(entries.get(id) instanceof Entry entry && entry.mentioned))) {
                throw new RequestRefused(
                        RequestRefused.Reason.MALFORMED,
                        "edge " + Long.toUnsignedString(id) + ": this stream has not given its name");
            }
        }
    }

    void apply(EdgeReport report, Call call, Instant now) {
        Entry entry = entry(report.getId());
        if (!entry.mentioned) {
            entry.mentioned = true;
            mentioned++;
        }
        if (!report.getSameName() && !call.equals(entry.call)) {
            entry.call = call.interned();
        }
        attributor.learn(entry, Objects.requireNonNull(entry.call), report, now);
        Counts totals = new Counts(
                report.getConnections(),
                report.getFailed(),
                entry.open(),
                report.getBytesToServer(),
                report.getBytesToClient());
        Counts change = totals.minus(entry.counts());
        if (change.anyNegative()) {
            return; // older than what is held
        }
        // Counted back from its arrival, a time can only err towards the present, and so never towards idle.
        Instant last = report.hasLastSeenAge() ? now.minus(Times.duration(report.getLastSeenAge())) : Instant.MIN;
        Instant held = Nanos.time(entry.lastNanos());
        boolean known = !held.equals(Instant.MIN);
        boolean active = !change.equals(Counts.ZERO) || last.isAfter(held.plus(WOBBLE));
        Span seen = Span.NEVER;
        if (active) {
            if (report.hasLastSeenAge()) {
                Instant first = now.minus(Times.duration(report.getFirstSeenAge()));
                seen = new Span(known ? last : first, last);
                entry.recurs = (known ? Times.earlier(first, held) : first)
                                .plus(ONE_EXCHANGE)
                                .isBefore(last)
                        && !(known && held.plus(LONGEST_SCRAPE_INTERVAL).isBefore(last));
            }
            held = Times.later(held, last);
            entry.set(totals);
            entry.set(new Span(held, held));
            changes.put(entry);
        } else if (known) {
            seen = new Span(held, held);
        }
        if (active || (report.getOpen() > 0 && entry.open() == 0)) {
            attributor.post(entry, Objects.requireNonNull(entry.call), change, seen, report.getOpen(), now);
        } else {
            attributor.hold(entry, report.getOpen());
        }
    }

    void forget(long id) {
        if (entries.remove(id) instanceof Entry entry) {
            mentioned -= entry.mentioned ? 1 : 0;
            attributor.hold(entry, 0);
            changes.remove(entry);
        }
    }

    /** A new stream starts with the agent's whole state. */
    void beginFullState() {
        entries.values().forEach(entry -> entry.mentioned = false);
        mentioned = 0;
    }

    /** What that state left out, the agent dropped while it was away. */
    void endFullState() {
        entries.values().stream().filter(entry -> !entry.mentioned).toList().forEach(entry -> forget(entry.id));
    }

    /** Stops showing the open connections of an agent that can no longer confirm them. */
    void releaseOpen() {
        entries.values().forEach(entry -> attributor.hold(entry, 0));
    }

    void clear() {
        List.copyOf(entries.keySet()).forEach(this::forget);
    }
}
