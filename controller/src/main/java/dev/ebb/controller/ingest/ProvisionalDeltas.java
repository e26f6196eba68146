package dev.ebb.controller.ingest;
import dev.ebb.controller.table.LongTable;
import dev.ebb.controller.map.SideTotals;
import dev.ebb.inventory.ChangeMarks;
import java.util.BitSet;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.Set;
import java.time.Instant;

import com.carrotsearch.hppc.IntArrayDeque;
import dev.ebb.controller.naming.Call;
import dev.ebb.controller.table.Column;
import dev.ebb.controller.table.Figures;
/** The deltas that may yet be corrected. Their marks lie apart from the rest, so that half a million can be searched in a millisecond. */
final class ProvisionalDeltas {
    /** The second in which it was posted, and below that the row of its edge. */
    private static final int ORIGIN = Figures.COLUMNS;

    /** A view of a change on one of an agent's edges, with no {@code open} in it. */
    final class Delta extends Figures {
        final int row;

        private Delta(int row) {
            super(table, row);
            this.row = row;
        }

        int edge() {
            return (int) get(ORIGIN);
        }

        Instant posted() {
            return Instant.ofEpochSecond(get(ORIGIN) >>> Integer.SIZE);
        }

        Call call() {
            return calls.get(row);
        }

        SideTotals side() {
            return sides.get(row);
        }

        void setSide(SideTotals side) {
            sides.set(row, side);
            marks[row] = CallMarks.with(marks[row], CallMarks.mark(marks[row], 2), side.id());
        }
    }

    private final int limit;
    private final LongTable table = new LongTable(ORIGIN + 1);
    private final Column<Call> calls = new Column<>();
    private final Column<SideTotals> sides = new Column<>();

    /** The rows, the oldest first. */
    private final IntArrayDeque order = new IntArrayDeque();

    /** The client's mark, the server's, the port's, and the low bits of the side's id. */
    private long[] marks = {};

    ProvisionalDeltas(int limit) {
        this.limit = limit;
    }

    boolean isEmpty() {
        return order.isEmpty();
    }

    boolean isFull() {
        return order.size() == limit;
    }

    Delta get(int row) {
        return new Delta(row);
    }

    Delta oldest() {
        return get(order.getFirst());
    }

    void removeOldest() {
        int row = order.removeFirst();
        calls.set(row, null);
        sides.set(row, null);
        table.free(row);
    }

    /** A delta at the end, whose figures the caller sets. There must be room. */
    Delta add(AgentEdge edge, SideTotals side, Instant now) {
        int row = table.add();
        order.addLast(row);
        if (row == marks.length) {
            marks = Arrays.copyOf(marks, Math.min(limit, 2 * row + 64));
        }
        marks[row] = CallMarks.with(edge.endMarks(), edge.portMark(), side.id());
        table.set(row, ORIGIN, (now.getEpochSecond() << Integer.SIZE) | edge.row);
        calls.set(row, edge.call());
        sides.set(row, side);
        return get(row);
    }

    /** Visits each delta that has one of these {@link ChangeMarks}, the oldest first. The visitor may move it to another side. */
    void forEachMarked(BitSet changed, Consumer<Delta> visitor) {
        long[] words = Arrays.copyOf(changed.toLongArray(), (1 << ChangeMarks.BITS) / Long.SIZE);
        for (int at = order.head; at != order.tail; at = next(at)) {
            int row = order.buffer[at];
            long all = marks[row];
            if (has(words, CallMarks.mark(all, 0)) || has(words, CallMarks.mark(all, 1)) || has(words, CallMarks.mark(all, 2))) {
                visitor.accept(get(row));
            }
        }
    }

    private static boolean has(long[] words, int mark) {
        return (words[mark >>> 6] & (1L << mark)) != 0;
    }

    private int next(int at) {
        return at + 1 == order.buffer.length ? 0 : at + 1;
    }

    void forEachPostedTo(Set<SideTotals> some, Consumer<Delta> visitor) {
        BitSet ids = new BitSet();
        some.forEach(side -> ids.set(CallMarks.mark(side.id(), 3)));
        for (int at = order.head; at != order.tail; at = next(at)) {
            int row = order.buffer[at];
            if (ids.get(CallMarks.mark(marks[row], 3)) && some.contains(sides.get(row))) {
                visitor.accept(get(row));
            }
        }
    }
}
