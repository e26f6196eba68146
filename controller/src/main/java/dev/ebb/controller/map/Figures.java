package dev.ebb.controller.map;

import dev.ebb.common.Counts;
import dev.ebb.common.Nanos;
import dev.ebb.common.Span;

/**
 * Counts and a span that change in place. There are a million of these and they change all the time, so they hold bare
 * numbers: a new record for each change would outlive the young generation, and bring on long collections.
 */
public class Figures {

    private long connections;
    private long failed;
    private long open;
    private long bytesToServer;
    private long bytesToClient;
    private long firstNanos = Long.MAX_VALUE;
    private long lastNanos = Long.MIN_VALUE;

    public final Counts counts() {
        return new Counts(connections, failed, open, bytesToServer, bytesToClient);
    }

    public final long open() {
        return open;
    }

    public final Span seen() {
        return new Span(Nanos.time(firstNanos), Nanos.time(lastNanos));
    }

    public final boolean wasSeen() {
        return firstNanos <= lastNanos;
    }

    /** {@link Long#MIN_VALUE} if it was never seen. */
    public final long lastNanos() {
        return lastNanos;
    }

    final boolean isEmpty() {
        return !wasSeen() && counts().equals(Counts.ZERO);
    }

    public final void set(Counts counts) {
        connections = counts.connections();
        failed = counts.failed();
        open = counts.open();
        bytesToServer = counts.bytesToServer();
        bytesToClient = counts.bytesToClient();
    }

    public final void set(Span seen) {
        firstNanos = Nanos.of(seen.first());
        lastNanos = Nanos.of(seen.last());
    }

    final void set(Figures other) {
        set(other.counts());
        firstNanos = other.firstNanos;
        lastNanos = other.lastNanos;
    }

    public final void add(Counts change) {
        set(counts().plus(change));
    }

    /** Widens its span to take in the other's. */
    public final void see(Figures other) {
        firstNanos = Math.min(firstNanos, other.firstNanos);
        lastNanos = Math.max(lastNanos, other.lastNanos);
    }

    final boolean isSameAs(Figures other) {
        return firstNanos == other.firstNanos && lastNanos == other.lastNanos && counts().equals(other.counts());
    }

    /** Writes what is stored: the counts but for {@code open}, then the last time and the first. */
    public final void copyTo(long[] cells, int at) {
        cells[at] = connections;
        cells[at + 1] = failed;
        cells[at + 2] = bytesToServer;
        cells[at + 3] = bytesToClient;
        cells[at + 4] = lastNanos;
        cells[at + 5] = firstNanos;
    }
}
