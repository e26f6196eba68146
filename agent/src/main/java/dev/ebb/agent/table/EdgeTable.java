package dev.ebb.agent.table;

import dev.ebb.agent.flow.Flow;
import dev.ebb.agent.flow.Sighting;
import dev.ebb.agent.resolve.EdgeName;
import dev.ebb.common.Counts;
import dev.ebb.common.Nanos;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The running totals of each named edge, in the order in which they last changed. */
public final class EdgeTable {
    /** How long an unchanged edge is kept, so that a controller that restarts within it misses nothing. */
    static final Duration KEEP = Duration.ofMinutes(10);

    /** It holds bare numbers, as a new object each second for each edge would fill the old generation. */
    public static final class Entry {
        public final long id;
        public final EdgeName name;

        /** 0 once it is forgotten. */
        public long revision;

        long connections;
        long failed;
        long open;
        long bytesToServer;
        long bytesToClient;
        long firstNanos = Long.MAX_VALUE;
        long lastNanos = Long.MIN_VALUE;
        long firstFingerprint;
        long lastFingerprint;
        private long changedNanos;
        private @Nullable Entry older;
        private @Nullable Entry newer;

        Entry(long id, EdgeName name) {
            this.id = id;
            this.name = name;
        }

        public boolean isForgotten() {
            return revision == 0;
        }

        /** When it was last seen or, if it never was, when it last changed. */
        public Instant lastKnown() {
            return Nanos.time(lastNanos == Long.MIN_VALUE ? changedNanos : lastNanos);
        }
    }

    /** A flow's open connections, and the edge that shows them. They move with it if it is named anew. */
    private static final class Open {
        long count;
        Entry entry;

        Open(Entry entry) {
            this.entry = entry;
        }
    }

    private final int limit;
    private final Consumer<Entry> forgotten;
    private final Map<EdgeName, Entry> entries = new HashMap<>();
    private final Map<Flow, Open> open = new HashMap<>();
    private @Nullable Entry oldest;
    private @Nullable Entry newest;
    private long revision;
    private long storedRevision;
    private long evicted;

    public EdgeTable(int limit, Consumer<Entry> forgotten) {
        this.limit = limit;
        this.forgotten = forgotten;
    }

    public long revision() {
        return revision;
    }

    public int size() {
        return entries.size();
    }

    public int limit() {
        return limit;
    }

    /** How many edges were dropped for want of room before every controller had stored them. */
    public long evicted() {
        return evicted;
    }

    /** The first edge to have changed after a revision. {@code hint} is the one that had it, and spares the search. */
    public @Nullable Entry firstAfter(long earlier, @Nullable Entry hint) {
        if (hint != null && hint.revision == earlier) {
            return hint.newer;
        }
        Entry first = null;
        for (Entry entry = newest; entry != null && entry.revision > earlier; entry = entry.older) {
            first = entry;
        }
        return first;
    }

    /** The name under which a flow's open connections stand, if the sighting does nothing but close some. */
    public @Nullable EdgeName nameOfClosing(Sighting sighting) {
        return sighting.change().withOpen(0).equals(Counts.ZERO)
                        && open.get(sighting.flow()) instanceof Open held
                        && (sighting.last() == null || Nanos.of(sighting.last()) <= held.entry.lastNanos)
                ? held.entry.name
                : null;
    }

    /** Returns the edge that it went to, under which the flow's open connections now stand too. */
    public Entry add(Sighting sighting, EdgeName name, Instant now) {
        Entry entry = entries.computeIfAbsent(name, _ -> new Entry(revision + 1, name));
        add(sighting, entry, now);
        Open held = open.computeIfAbsent(sighting.flow(), _ -> new Open(entry));
        held.entry.open -= Math.max(held.count, 0);
        if (!held.entry.equals(entry) && !held.entry.isForgotten()) {
            changed(held.entry, now);
        }
        held.entry = entry;
        held.count += sighting.change().open();
        entry.open += Math.max(held.count, 0);
        if (held.count == 0) {
            open.remove(sighting.flow());
        }
        if (entries.size() > limit) {
            shrink();
        }
        return entry;
    }

    /** Adds all of a sighting but its change in open connections. */
    public void add(Sighting sighting, Entry entry, Instant now) {
        Counts change = sighting.change();
        entry.connections += change.connections();
        entry.failed += change.failed();
        entry.bytesToServer += change.bytesToServer();
        entry.bytesToClient += change.bytesToClient();
        if (sighting.fingerprints().last() != 0) {
            entry.lastFingerprint = sighting.fingerprints().last();
            entry.firstFingerprint =
                    entry.firstFingerprint == 0 ? sighting.fingerprints().first() : entry.firstFingerprint;
        }
        if (sighting.last() instanceof Instant last) {
            entry.lastNanos = Math.max(entry.lastNanos, Nanos.of(last));
            entry.firstNanos = Math.min(entry.firstNanos, Math.min(Nanos.of(sighting.first()), entry.lastNanos));
        }
        changed(entry, now);
    }

    private void changed(Entry entry, Instant now) {
        if (entry.revision != 0) {
            unlink(entry);
        }
        entry.revision = ++revision;
        entry.changedNanos = Nanos.of(now);
        entry.older = newest;
        if (newest == null) {
            oldest = entry;
        } else {
            newest.newer = entry;
        }
        newest = entry;
    }

    private void unlink(Entry entry) {
        if (entry.older == null) {
            oldest = entry.newer;
        } else {
            entry.older.newer = entry.newer;
        }
        if (entry.newer == null) {
            newest = entry.older;
        } else {
            entry.newer.older = entry.older;
        }
        entry.older = entry.newer = null;
    }

    /** Drops the edges that have been quiet for {@link #KEEP}, and that every controller has stored. */
    public void expire(long storedRevision, Instant now) {
        this.storedRevision = storedRevision;
        long quiet = Nanos.of(now.minus(KEEP));
        for (Entry entry = oldest; entry != null && entry.revision <= storedRevision && entry.changedNanos <= quiet; ) {
            Entry next = entry.newer;
            if (entry.open == 0) {
                forget(entry);
            }
            entry = next;
        }
    }

    // Stored or not: the heartbeat tells a controller what it may have missed. Open edges go last.
    private void shrink() {
        int goal = limit - limit / 16;
        for (boolean openToo : new boolean[] {false, true}) {
            for (Entry entry = oldest; entry != null && entries.size() > goal; ) {
                Entry next = entry.newer;
                if (openToo || entry.open == 0) {
                    evicted += entry.revision > storedRevision ? 1 : 0;
                    forget(entry);
                }
                entry = next;
            }
        }
        open.values().removeIf(held -> held.entry.isForgotten());
    }

    private void forget(Entry entry) {
        unlink(entry);
        entries.remove(entry.name);
        forgotten.accept(entry);
        entry.revision = 0;
    }
}
