package dev.ebb.controller;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.ToIntFunction;

/**
 * The changed rows of one of the two large tables. They are listed as they change, and their numbers are copied when
 * they are taken, so that the store can write them without the controller's lock.
 */
final class Sheet<T extends Stored> {
    private final boolean kept;
    private List<T> changed = new ArrayList<>();
    private List<T> taken = new ArrayList<>();
    private final BitSet deleted = new BitSet();
    private long[] cells = {};

    Sheet(boolean kept) {
        this.kept = kept;
    }

    void put(T row) {
        if (kept && !row.listed) {
            row.listed = true;
            changed.add(row);
        }
    }

    /** Lists a row that the store no longer has. For the store's thread. */
    void putAgain(T row) {
        row.hasRow = false;
        put(row);
    }

    void remove(T row) {
        row.removed = true;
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
            row.listed = false;
            return row.removed && !row.hasRow;
        });
        if (cells.length < taken.size() * Figures.CELLS) {
            cells = new long[(taken.size() + taken.size() / 8) * Figures.CELLS];
        }
        deleted.clear();
        for (int index = 0; index < taken.size(); index++) {
            T row = taken.get(index);
            row.copyTo(cells, index * Figures.CELLS);
            deleted.set(index, row.removed);
        }
    }

    T row(int index) {
        return taken.get(index);
    }

    boolean isDeleted(int index) {
        return deleted.get(index);
    }

    long cell(int index, int column) {
        return cells[index * Figures.CELLS + column];
    }

    /** The indexes of the rows that were taken, by a number that is close for rows that lie close on disk. */
    int[] inOrderOf(ToIntFunction<T> place) {
        long[] order = new long[taken.size()];
        Arrays.setAll(order, index -> ((long) place.applyAsInt(taken.get(index)) << Integer.SIZE) | index);
        Arrays.sort(order);
        return Arrays.stream(order).mapToInt(packed -> (int) packed).toArray();
    }

    void written() {
        for (int index = 0; index < taken.size(); index++) {
            taken.get(index).hasRow = !deleted.get(index);
        }
        taken.clear();
    }
}
