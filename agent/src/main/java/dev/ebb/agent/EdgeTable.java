package dev.ebb.agent;

import dev.ebb.v1.EdgeReport;
import dev.ebb.wire.Counts;
import dev.ebb.wire.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The running totals of each named edge, in the order in which they last changed. */
final class EdgeTable {
    /** How long an unchanged edge is kept, so that a controller that restarts within it misses nothing. */
    static final Duration KEEP = Duration.ofMinutes(10);

    static final class Entry {
        final long id;
        final EdgeName name;
        Counts totals = Counts.ZERO;

        @Nullable
        Instant first;

        @Nullable
        Instant last;

        long revision;
        Instant changedAt = Instant.MIN;

        Entry(long id, EdgeName name) {
            this.id = id;
            this.name = name;
        }

        EdgeReport report(Instant now) {
            EdgeReport.Builder report = name.report()
                    .setId(id)
                    .setConnections(totals.connections())
                    .setFailed(totals.failed())
                    .setOpen(totals.open())
                    .setBytesToServer(totals.bytesToServer())
                    .setBytesToClient(totals.bytesToClient());
            if (first != null && last != null) {
                report.setFirstSeenAge(Times.age(first, now)).setLastSeenAge(Times.age(last, now));
            }
            return report.build();
        }
    }

    /** A flow's open connections, and the edge that shows them. They move with it if it is named anew. */
    private record Open(long count, Entry entry) {}

    private final int limit;
    private final Consumer<Entry> forgotten;
    private final Map<EdgeName, Entry> entries = new HashMap<>();
    private final NavigableMap<Long, Entry> byRevision = new TreeMap<>();
    private final Map<Flow, Open> open = new HashMap<>();
    private long revision;
    private long storedRevision;
    private long evicted;

    EdgeTable(int limit, Consumer<Entry> forgotten) {
        this.limit = limit;
        this.forgotten = forgotten;
    }

    long revision() {
        return revision;
    }

    int size() {
        return entries.size();
    }

    int limit() {
        return limit;
    }

    /** How many edges were dropped for want of room before every controller had stored them. */
    long evicted() {
        return evicted;
    }

    Collection<Entry> changedAfter(long revision) {
        return byRevision.tailMap(revision, false).values();
    }

    /** The name under which a flow's open connections stand, if the sighting does nothing but close some. */
    @Nullable
    EdgeName nameOfClosing(Sighting sighting) {
        return open.get(sighting.flow()) instanceof Open held
                        && sighting.change().withOpen(0).equals(Counts.ZERO)
                        && (sighting.last() == null
                                || (held.entry.last != null && !sighting.last().isAfter(held.entry.last)))
                ? held.entry.name
                : null;
    }

    void add(Sighting sighting, EdgeName name, Instant now) {
        long count = sighting.change().open();
        if (open.remove(sighting.flow()) instanceof Open held) {
            count += held.count;
            if (entries.get(held.entry.name) == held.entry) {
                change(held.entry, Counts.ZERO.withOpen(-Math.max(held.count, 0)), now);
            }
        }
        Entry entry = entries.computeIfAbsent(name, _ -> new Entry(revision + 1, name));
        change(entry, sighting.change().withOpen(Math.max(count, 0)), now);
        if (count != 0) {
            open.put(sighting.flow(), new Open(count, entry));
        }
        if (sighting.last() instanceof Instant last) {
            entry.first = Times.earlier(entry.first == null ? last : entry.first, sighting.first());
            entry.last = entry.last == null ? last : Times.later(entry.last, last);
        }
        if (entries.size() > limit) {
            shrink();
        }
    }

    private void change(Entry entry, Counts change, Instant now) {
        byRevision.remove(entry.revision);
        entry.totals = entry.totals.plus(change);
        entry.revision = ++revision;
        entry.changedAt = now;
        byRevision.put(entry.revision, entry);
    }

    /** Drops the edges that have been quiet for {@link #KEEP}, and that every controller has stored. */
    void expire(long storedRevision, Instant now) {
        this.storedRevision = storedRevision;
        Instant quiet = now.minus(KEEP);
        for (Iterator<Entry> oldest =
                        byRevision.headMap(storedRevision, true).values().iterator();
                oldest.hasNext(); ) {
            Entry entry = oldest.next();
            if (entry.changedAt.isAfter(quiet)) {
                return;
            }
            if (entry.totals.open() == 0) {
                forget(oldest, entry);
            }
        }
    }

    // Stored or not: the heartbeat tells a controller what it may have missed. Open edges go last.
    private void shrink() {
        int goal = limit - limit / 16;
        for (boolean openToo : new boolean[] {false, true}) {
            for (Iterator<Entry> oldest = byRevision.values().iterator(); oldest.hasNext() && entries.size() > goal; ) {
                Entry entry = oldest.next();
                if (openToo || entry.totals.open() == 0) {
                    evicted += entry.revision > storedRevision ? 1 : 0;
                    forget(oldest, entry);
                }
            }
        }
        open.values().removeIf(held -> entries.get(held.entry.name) != held.entry);
    }

    private void forget(Iterator<Entry> position, Entry entry) {
        position.remove();
        entries.remove(entry.name);
        forgotten.accept(entry);
    }
}
