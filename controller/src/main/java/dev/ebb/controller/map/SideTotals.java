package dev.ebb.controller.map;

import dev.ebb.common.Nanos;
import dev.ebb.common.Span;
import dev.ebb.controller.changes.TrackedRow;
import dev.ebb.v1.Idleness.State;

/** All that has been posted to a half. */
public final class SideTotals extends Figures implements TrackedRow {
    public final long id;
    private final State rowState = new State();
    public final EdgeSide side;
    final PeerLink link;

    /** How many deltas to it may yet be corrected. */
    public int provisional;

    /** When it last went from no open connection to one. */
    public long openedNanos = Long.MIN_VALUE;

    // The part of its span that no correction can take back.
    private long settledFirst = Long.MAX_VALUE;
    private long settledLast = Long.MIN_VALUE;

    SideTotals(long id, EdgeSide side, PeerLink link) {
        this.id = id;
        this.side = side;
        this.link = link;
    }

    @Override
    public State rowState() {
        return rowState;
    }

    public void settle(Span seen) {
        settledFirst = Math.min(settledFirst, Nanos.of(seen.first()));
        settledLast = Math.max(settledLast, Nanos.of(seen.last()));
    }

    public Span settled() {
        return new Span(Nanos.time(settledFirst), Nanos.time(settledLast));
    }

    boolean isAtRest() {
        return open() == 0 && provisional == 0;
    }

    public boolean isFailedCallToSeveral() {
        return counts().failed() > 0 && !side.candidates().isEmpty();
    }
}
