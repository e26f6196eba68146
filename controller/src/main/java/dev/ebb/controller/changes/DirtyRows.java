package dev.ebb.controller.changes;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.ToIntFunction;

/**
 * The changed rows of one of the two large tables. They are listed as they change, and their numbers are copied when
 * they are taken, so that the store can write them without the controller's lock.
 */
public final class DirtyRows<T extends TrackedRow> {
    private final boolean kept;
    private List<T> changed = new ArrayList<>();
    private List<T> taken = new ArrayList<>();
    private final BitSet deleted = new BitSet();
    private long[] cells = {};

    DirtyRows(boolean kept) {
        this.kept = kept;
    }

    public void put(T row) {
        if (kept && !row.rowState().listed) {
            row.rowState().listed = true;
            changed.add(row);
        }
    }

    /** Lists a row that the store no longer has. For the store's thread. */
    public void putAgain(T row) {
        row.rowState().stored = false;
        put(row);
    }

    public void remove(T row) {
        row.rowState().removed = true;
        put(row);
    }

    /** Copies all that is not yet {@link #written}. The controller's lock must be held. */
    void take() {
        taken.forEach(this::put);
        taken.clear();
        List<T> empty = taken;
        taken = changed;
        changed = empty;
        // What came and went between two writes needs none, so a full disk does not make the list grow.
        taken.removeIf(row -> {
            row.rowState().listed = false;
            return row.rowState().removed && !row.rowState().stored;
        });
        if (cells.length < taken.size() * TrackedRow.CELLS) {
            cells = new long[(taken.size() + taken.size() / 8) * TrackedRow.CELLS];
        }
        deleted.clear();
        for (int index = 0; index < taken.size(); index++) {
            T row = taken.get(index);
            row.copyTo(cells, index * TrackedRow.CELLS);
            deleted.set(index, row.rowState().removed);
        }
    }

    public T row(int index) {
        return taken.get(index);
    }

    /** Whether the store has the row already. */
    public boolean isStored(int index) {
        return taken.get(index).rowState().stored;
    }

    public boolean isDeleted(int index) {
        return deleted.get(index);
    }

    public long cell(int index, int column) {
        return cells[index * TrackedRow.CELLS + column];
    }

    /** The indexes of the rows that were taken, by a number that is close for rows that lie close on disk. */
    public int[] inOrderOf(ToIntFunction<T> place) {
        long[] order = new long[taken.size()];
        Arrays.setAll(order, index -> ((long) place.applyAsInt(taken.get(index)) << Integer.SIZE) | index);
        Arrays.sort(order);
        return Arrays.stream(order).mapToInt(packed -> (int) packed).toArray();
    }

    void written() {
        for (int index = 0; index < taken.size(); index++) {
            taken.get(index).rowState().stored = !deleted.get(index);
        }
        taken.clear();
    }
}
