package dev.ebb.controller.table;

import java.util.Arrays;
import java.util.BitSet;

/** Rows of a fixed number of longs. A new row takes the lowest free number, and the table grows without being copied. */
public final class LongTable {
    private static final int CHUNK_BITS = 8;
    private static final int CHUNK_ROWS = 1 << CHUNK_BITS;

    private final int width;
    private final Column<long[]> chunks = new Column<>();
    private final BitSet used = new BitSet();
    private int noneFreeBefore;

    public LongTable(int width) {
        this.width = width;
    }

    /** The number of a row that has all zeros. */
    public int add() {
        int row = used.nextClearBit(noneFreeBefore);
        noneFreeBefore = row;
        take(row);
        Arrays.fill(cells(row), offset(row), offset(row) + width, 0);
        return row;
    }

    /** Puts a row in use with the numbers that it has. */
    void take(int row) {
        used.set(row);
        if (chunks.find(row >>> CHUNK_BITS) == null) {
            chunks.set(row >>> CHUNK_BITS, new long[CHUNK_ROWS * width]);
        }
    }

    public void free(int row) {
        used.clear(row);
        noneFreeBefore = Math.min(noneFreeBefore, row);
    }

    long[] cells(int row) {
        return chunks.get(row >>> CHUNK_BITS);
    }

    int offset(int row) {
        return (row & (CHUNK_ROWS - 1)) * width;
    }

    public long get(int row, int column) {
        return cells(row)[offset(row) + column];
    }

    public void set(int row, int column, long value) {
        cells(row)[offset(row) + column] = value;
    }
}
