package dev.ebb.controller.ingest;

import dev.ebb.controller.map.Figures;
import dev.ebb.controller.map.SideTotals;
import dev.ebb.controller.naming.Call;
import dev.ebb.inventory.ChangeMarks;
import dev.ebb.inventory.Inventory;
import java.util.BitSet;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The deltas that may yet be corrected, the oldest first. It is a ring whose objects are used again, with the marks
 * of each in an array beside it, so that half a million can be searched in a millisecond.
 */
final class ProvisionalDeltas {
    /** A change on one of an agent's edges, with no {@code open} in it. */
    static final class Delta extends Figures {
        AgentTotals.Entry entry;
        Call call;
        SideTotals sideTotals;
        long postedNanos;

        Delta(AgentTotals.Entry entry, Call call, SideTotals sideTotals) {
            this.entry = entry;
            this.call = call;
            this.sideTotals = sideTotals;
        }
    }

    private static final int MARK = (1 << ChangeMarks.BITS) - 1;

    private final Inventory inventory;
    private final int limit;
    private Delta[] deltas = new Delta[0];

    /** The client's mark, the server's, the port's, and the low bits of the side's totals's id. */
    private long[] marks = {};

    private int head;
    private int size;

    ProvisionalDeltas(Inventory inventory, int limit) {
        this.inventory = inventory;
        this.limit = limit;
    }

    boolean isEmpty() {
        return size == 0;
    }

    boolean isFull() {
        return size == limit;
    }

    Delta oldest() {
        return deltas[head];
    }

    void removeOldest() {
        head = slot(1);
        size--;
    }

    /** A delta at the end, whose figures and time the caller sets. There must be room. */
    Delta add(AgentTotals.Entry entry, Call call, SideTotals sideTotals) {
        if (size == deltas.length) {
            grow();
        }
        int slot = slot(size++);
        if (deltas[slot] == null) {
            deltas[slot] = new Delta(entry, call, sideTotals);
        }
        Delta delta = deltas[slot];
        delta.entry = entry;
        delta.call = call;
        delta.sideTotals = sideTotals;
        mark(slot);
        return delta;
    }

    private void mark(int slot) {
        Call call = deltas[slot].call;
        marks[slot] = ((long) call.client().mark(inventory) << (3 * ChangeMarks.BITS))
                | ((long) call.server().mark(inventory) << (2 * ChangeMarks.BITS))
                | ((long) ChangeMarks.ofPort(call.port()) << ChangeMarks.BITS)
                | (deltas[slot].sideTotals.id & MARK);
    }

    private void grow() {
        int length = Math.clamp(2L * size, Math.min(64, limit), limit);
        Delta[] moreDeltas = new Delta[length];
        long[] moreMarks = new long[length];
        for (int i = 0; i < size; i++) {
            moreDeltas[i] = deltas[slot(i)];
            moreMarks[i] = marks[slot(i)];
        }
        deltas = moreDeltas;
        marks = moreMarks;
        head = 0;
    }

    private int slot(int index) {
        int slot = head + index;
        return slot < deltas.length ? slot : slot - deltas.length;
    }

    /** Visits each delta that has one of these {@link ChangeMarks}. The visitor may move it to another side's totals. */
    void forEachMarked(BitSet changed, Consumer<Delta> visitor) {
        for (int i = 0; i < size; i++) {
            int slot = slot(i);
            long all = marks[slot];
            if (changed.get((int) (all >>> (3 * ChangeMarks.BITS)))
                    || changed.get((int) (all >>> (2 * ChangeMarks.BITS)) & MARK)
                    || changed.get((int) (all >>> ChangeMarks.BITS) & MARK)) {
                visitor.accept(deltas[slot]);
                mark(slot);
            }
        }
    }

    void forEachPostedTo(Set<SideTotals> allTotals, Consumer<Delta> visitor) {
        BitSet ids = new BitSet();
        allTotals.forEach(sideTotals -> ids.set((int) sideTotals.id & MARK));
        for (int i = 0; i < size; i++) {
            int slot = slot(i);
            if (ids.get((int) marks[slot] & MARK) && allTotals.contains(deltas[slot].sideTotals)) {
                visitor.accept(deltas[slot]);
            }
        }
    }
}
