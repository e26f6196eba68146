package dev.ebb.controller.map;
import dev.ebb.common.Shared;
import dev.ebb.controller.table.LongTable;
import dev.ebb.controller.table.StoredTable;
import java.util.List;
import dev.ebb.common.Span;
import com.google.common.collect.Interners;
import dev.ebb.v1.Edge;
import com.google.common.collect.Interner;
import dev.ebb.common.Nanos;
import dev.ebb.v1.Peer;

import dev.ebb.controller.table.Figures;
/** All that has been posted to a half. */
public final class SideTotals extends Figures {
    /** The part of its span that no correction can take back. */
    private static final int SETTLED_FIRST = COLUMNS;
    private static final int SETTLED_LAST = COLUMNS + 1;
    private static final int OPENED = COLUMNS + 2;
    private static final int WIDTH = COLUMNS + 3;


    final PeerLink link;

    /** Its side, but between no peers, which many halves have in common. */
    private final EdgeSide kind;

    /** Negative once the map has dropped it. */
    private int row;

    /** How many deltas to it may yet be corrected. */
    public int provisional;

    SideTotals(LongTable table, int row, EdgeSide side, PeerLink link) {
        super(table, row);
        this.row = row;
        this.link = link;
        kind = Shared.of(side.between(Peer.getDefaultInstance(), Peer.getDefaultInstance(), side.port()));
        put(OPENED, Long.MIN_VALUE);
    }

    public static StoredTable<SideTotals> newTable() {
        return new StoredTable<>(WIDTH, FIRST);
    }

    /** Another half may have it after this one has gone. */
    public int id() {
        return row;
    }

    public EdgeSide side() {
        return kind.between(link.client.peer, link.server.peer, kind.port());
    }

    public boolean isRemoved() {
        return row < 0;
    }

    void remove() {
        leaveTable(WIDTH);
        row = -1;
    }

    /** When it last went from no open connection to one. */
    public long openedNanos() {
        return get(OPENED);
    }

    public void opened() {
        put(OPENED, lastNanos());
    }

    /** Takes all of its span as settled. */
    void settle() {
        put(SETTLED_FIRST, firstNanos());
        put(SETTLED_LAST, lastNanos());
    }

    public void settle(Figures delta) {
        put(SETTLED_FIRST, Math.min(get(SETTLED_FIRST), delta.firstNanos()));
        put(SETTLED_LAST, Math.max(get(SETTLED_LAST), delta.lastNanos()));
    }

    Span settled() {
        return new Span(Nanos.time(get(SETTLED_FIRST)), Nanos.time(get(SETTLED_LAST)));
    }

    boolean isAtRest() {
        return open() == 0 && provisional == 0;
    }

    public boolean isServerSide() {
        return kind.serverSide();
    }

    public Edge.Class edgeClass() {
        return kind.edgeClass();
    }

    List<EdgeSide.Candidate> candidates() {
        return kind.candidates();
    }

    public boolean isFailedCallToSeveral() {
        return counts().failed() > 0 && !candidates().isEmpty();
    }
}
