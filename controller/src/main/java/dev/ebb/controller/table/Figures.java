package dev.ebb.controller.table;
import java.util.Arrays;
import dev.ebb.common.Span;
import dev.ebb.common.Counts;
import dev.ebb.common.Nanos;

/** Counts and a span that change in place: the first columns of a row in a {@link LongTable}, or of one that is in no table. */
public class Figures {
    static final int CONNECTIONS = 0;
    static final int FAILED = 1;
    static final int BYTES_TO_SERVER = 2;
    static final int BYTES_TO_CLIENT = 3;
    static final int LAST = 4;
    private static final int OPEN = 5;
    public static final int FIRST = 6;

    /** A subclass numbers its own from here. */
    public static final int COLUMNS = 7;

    private long[] cells;
    private int at;

    /** Empty, and in no table. */
    protected Figures() {
        cells = new long[COLUMNS];
        forgetSpan();
    }

    protected Figures(LongTable table, int row) {
        cells = table.cells(row);
        at = table.offset(row);
    }

    /** Takes its figures along to a row. */
    protected final void moveTo(LongTable table, int row) {
        System.arraycopy(cells, at, table.cells(row), table.offset(row), COLUMNS);
        cells = table.cells(row);
        at = table.offset(row);
    }

    /** Goes on with a copy of so many columns, since its row will be another's. */
    protected final void leaveTable(int columns) {
        cells = Arrays.copyOfRange(cells, at, at + columns);
        at = 0;
    }

    protected final long get(int column) {
        return cells[at + column];
    }

    protected final void put(int column, long value) {
        cells[at + column] = value;
    }

    public final Counts counts() {
        return new Counts(get(CONNECTIONS), get(FAILED), get(OPEN), get(BYTES_TO_SERVER), get(BYTES_TO_CLIENT));
    }

    public final long open() {
        return get(OPEN);
    }

    public final Span seen() {
        return new Span(Nanos.time(firstNanos()), Nanos.time(lastNanos()));
    }

    public final boolean wasSeen() {
        return firstNanos() <= lastNanos();
    }

    /** {@link Long#MAX_VALUE} if it was never seen. */
    public final long firstNanos() {
        return get(FIRST);
    }

    /** {@link Long#MIN_VALUE} if it was never seen. */
    public final long lastNanos() {
        return get(LAST);
    }

    public final boolean isEmpty() {
        return !wasSeen() && counts().equals(Counts.ZERO);
    }

    public final void set(Counts counts) {
        put(CONNECTIONS, counts.connections());
        put(FAILED, counts.failed());
        put(OPEN, counts.open());
        put(BYTES_TO_SERVER, counts.bytesToServer());
        put(BYTES_TO_CLIENT, counts.bytesToClient());
    }

    public final void set(Span seen) {
        put(FIRST, Nanos.of(seen.first()));
        put(LAST, Nanos.of(seen.last()));
    }

    public final void forgetSpan() {
        put(FIRST, Long.MAX_VALUE);
        put(LAST, Long.MIN_VALUE);
    }

    protected final void set(Figures other) {
        System.arraycopy(other.cells, other.at, cells, at, COLUMNS);
    }

    public final void add(Counts change) {
        set(counts().plus(change));
    }

    /** Widens its span to take in the other's. */
    public final void see(Figures other) {
        put(FIRST, Math.min(firstNanos(), other.firstNanos()));
        put(LAST, Math.max(lastNanos(), other.lastNanos()));
    }

    protected final boolean isSameAs(Figures other) {
        return Arrays.equals(cells, at, at + COLUMNS, other.cells, other.at, other.at + COLUMNS);
    }
}
