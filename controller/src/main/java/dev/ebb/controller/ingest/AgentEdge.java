package dev.ebb.controller.ingest;
import dev.ebb.controller.map.SideTotals;
import dev.ebb.inventory.ChangeMarks;
import dev.ebb.inventory.Inventory;
import org.jspecify.annotations.Nullable;
import dev.ebb.controller.naming.CallNaming.Transfer;

import dev.ebb.controller.table.Figures;
import dev.ebb.controller.naming.Call;
/** A view of one row of {@link AgentEdges}: what one agent last reported of one edge. Of its span, it has only the end. */
final class AgentEdge extends Figures {
    static final int ID = COLUMNS;
    private static final int MARKS = COLUMNS + 1;
    private static final int SMALL = COLUMNS + 2;
    private static final int TIMES = COLUMNS + 3;
    static final int WIDTH = COLUMNS + 4;

    /** A number that takes up some bits of a column. */
    private record Field(int column, int shift, int bits) {}

    private static final Field LATEST_DELTA = new Field(SMALL, 0, 32);
    private static final Field PORT_MARK = new Field(SMALL, 32, ChangeMarks.BITS);
    private static final Field TRANSFER = new Field(SMALL, 48, 2);
    private static final Field RECURS = new Field(SMALL, 50, 1);
    private static final Field MENTIONED = new Field(SMALL, 51, 1);
    private static final Field NOTED_SECOND = new Field(TIMES, 0, 32);
    private static final Field NAMED_SECOND = new Field(TIMES, 32, 32);

    final int row;
    private final AgentEdges edges;

    AgentEdge(AgentEdges edges, int row) {
        super(edges.table.rows, row);
        this.edges = edges;
        this.row = row;
    }

    private long get(Field field) {
        return (get(field.column) >>> field.shift) & ((1L << field.bits) - 1);
    }

    private void put(Field field, long value) {
        long mask = ((1L << field.bits) - 1) << field.shift;
        put(field.column, (get(field.column) & ~mask) | ((value << field.shift) & mask));
    }

    /** For a new row. */
    void begin(long id) {
        put(ID, id);
        forgetSpan();
    }

    long id() {
        return get(ID);
    }

    String node() {
        return edges.table.owner(row);
    }

    Call call() {
        return edges.calls.get(row);
    }

    void setCall(Call call, Inventory inventory) {
        if (!call.equals(edges.calls.find(row))) {
            edges.calls.set(row, call.interned());
            put(MARKS, CallMarks.ofEnds(call, inventory));
            put(PORT_MARK, ChangeMarks.ofPort(call.port()));
            put(NAMED_SECOND, 0);
        }
    }

    /** As {@link CallMarks#ofEnds} has them. */
    long endMarks() {
        return get(MARKS);
    }

    int portMark() {
        return (int) get(PORT_MARK);
    }

    /** Where its latest traffic went, and so where its open connections show. The map may have dropped that since. */
    @Nullable SideTotals side() {
        return edges.sides.find(row);
    }

    void setSide(SideTotals side) {
        if (!side.equals(side())) {
            edges.sides.set(row, side);
            put(NAMED_SECOND, 0);
        }
    }

    /** Notes that its side is that of all such traffic from this second on, until something that bears on its name changes. */
    void named(Transfer transfer, long second) {
        put(TRANSFER, transfer.ordinal());
        put(NAMED_SECOND, second);
    }

    /** 0 if such traffic has to be named anew. */
    long namedSecond(Transfer transfer) {
        return get(TRANSFER) == transfer.ordinal() ? get(NAMED_SECOND) : 0;
    }

    /** The row of its latest delta while that may be corrected, or else -1. */
    int latestDelta() {
        return (int) get(LATEST_DELTA) - 1;
    }

    void setLatestDelta(int delta) {
        put(LATEST_DELTA, delta + 1L);
    }

    /** Whether its traffic comes again and again. */
    boolean recurs() {
        return get(RECURS) != 0;
    }

    void setRecurs(boolean recurs) {
        put(RECURS, recurs ? 1 : 0);
    }

    /** Whether the agent's present stream has given its name. */
    boolean isMentioned() {
        return get(MENTIONED) != 0;
    }

    void setMentioned(boolean mentioned) {
        put(MENTIONED, mentioned ? 1 : 0);
    }

    /** When what it shows of its own end was last noted. */
    long notedSecond() {
        return get(NOTED_SECOND);
    }

    void setNotedSecond(long second) {
        put(NOTED_SECOND, second);
    }
}
