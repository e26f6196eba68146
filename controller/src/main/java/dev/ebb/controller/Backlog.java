package dev.ebb.controller;

import dev.ebb.inventory.Marks;
import java.util.BitSet;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The postings that may yet be corrected, the oldest first. It is a ring whose objects are used again, with the marks
 * of each in an array beside it, so that half a million can be searched in a millisecond.
 */
final class Backlog {
    /** A change on one of an agent's edges, with no {@code open} in it. */
    static final class Posting extends Figures {
        Ledger.Entry entry;
        Call call;
        Tally tally;
        long postedNanos;

        Posting(Ledger.Entry entry, Call call, Tally tally) {
            this.entry = entry;
            this.call = call;
            this.tally = tally;
        }
    }

    private static final int MARK = (1 << Marks.BITS) - 1;

    private final int limit;
    private Posting[] postings = new Posting[0];

    /** The client's mark, the server's, the port's, and the low bits of the tally's id. */
    private long[] marks = {};

    private int head;
    private int size;

    Backlog(int limit) {
        this.limit = limit;
    }

    boolean isEmpty() {
        return size == 0;
    }

    boolean isFull() {
        return size == limit;
    }

    Posting oldest() {
        return postings[head];
    }

    void removeOldest() {
        head = slot(1);
        size--;
    }

    /** A posting at the end, whose figures and time the caller sets. There must be room. */
    Posting add(Ledger.Entry entry, Call call, Tally tally) {
        if (size == postings.length) {
            grow();
        }
        int slot = slot(size++);
        if (postings[slot] == null) {
            postings[slot] = new Posting(entry, call, tally);
        }
        Posting posting = postings[slot];
        posting.entry = entry;
        posting.call = call;
        posting.tally = tally;
        mark(slot);
        return posting;
    }

    private void mark(int slot) {
        Call call = postings[slot].call;
        marks[slot] = ((long) call.client().mark() << (3 * Marks.BITS))
                | ((long) call.server().mark() << (2 * Marks.BITS))
                | ((long) Marks.ofPort(call.port()) << Marks.BITS)
                | (postings[slot].tally.id & MARK);
    }

    private void grow() {
        int length = Math.clamp(2L * size, Math.min(64, limit), limit);
        Posting[] morePostings = new Posting[length];
        long[] moreMarks = new long[length];
        for (int i = 0; i < size; i++) {
            morePostings[i] = postings[slot(i)];
            moreMarks[i] = marks[slot(i)];
        }
        postings = morePostings;
        marks = moreMarks;
        head = 0;
    }

    private int slot(int index) {
        int slot = head + index;
        return slot < postings.length ? slot : slot - postings.length;
    }

    /** Visits each posting that has one of these {@link Marks}. The visitor may move it to another tally. */
    void forEachMarked(BitSet changed, Consumer<Posting> visitor) {
        for (int i = 0; i < size; i++) {
            int slot = slot(i);
            long all = marks[slot];
            if (changed.get((int) (all >>> (3 * Marks.BITS)))
                    || changed.get((int) (all >>> (2 * Marks.BITS)) & MARK)
                    || changed.get((int) (all >>> Marks.BITS) & MARK)) {
                visitor.accept(postings[slot]);
                mark(slot);
            }
        }
    }

    void forEachPostedTo(Set<Tally> tallies, Consumer<Posting> visitor) {
        BitSet ids = new BitSet();
        tallies.forEach(tally -> ids.set((int) tally.id & MARK));
        for (int i = 0; i < size; i++) {
            int slot = slot(i);
            if (ids.get((int) marks[slot] & MARK) && tallies.contains(postings[slot].tally)) {
                visitor.accept(postings[slot]);
            }
        }
    }
}
