package dev.ebb.controller.table;
import com.google.common.base.Preconditions;
import java.util.BitSet;
import java.util.function.IntFunction;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table of {@link Figures} that knows what the store lacks of it.
 *
 * <p>What a row stands for is stored once: its owner, and one column that hardly ever changes. Its figures are appended to a journal
 * whenever they have changed. Each write also repeats some rows that have not, in turn, so that after each round through the table the
 * entries of the earlier rounds can go. So the writes follow the changes, and the journal stays a few times the size of the table.
 *
 * @param <T> the owner of a row, of which the store reads only what never changes
 */
public final class StoredTable<T> {
    /** One row is repeated for this many that have changed. */
    private static final int CHANGES_PER_REPEAT = 2;

    /** How far the repeats have come: all rows before {@code row} are in an entry of this round. */
    public record Progress(long round, int row) {}

    public interface NameWriter<T, E extends Exception> {
        /** {@code owner} is null if the row has gone. */
        void write(int row, @Nullable T owner, long number) throws E;
    }

    public final LongTable rows;
    private final int nameColumn;
    private final Column<T> owners = new Column<>();
    private final BitSet present = new BitSet();
    private final BitSet changed = new BitSet();
    private final BitSet renamed = new BitSet();

    // From here on, all belongs to the store's thread.
    private final BitSet takenChanged = new BitSet();
    private final BitSet takenRenamed = new BitSet();
    private final JournalEntries entries = new JournalEntries();
    private List<@Nullable T> takenOwners = List.of();
    private long[] takenNumbers = {};
    private Progress progress = new Progress(0, 0);
    private int repeatedTo;
    private boolean endsRound;
    private final BitSet journalled = new BitSet();

    public StoredTable(int width, int nameColumn) {
        rows = new LongTable(width);
        this.nameColumn = nameColumn;
    }

    /** The number of a new row, which its owner is given too. */
    public int add(IntFunction<T> owner) {
        int row = rows.add();
        renamed(row);
        changed(row);
        return own(row, owner);
    }

    private int own(int row, IntFunction<T> owner) {
        owners.set(row, owner.apply(row));
        present.set(row);
        return row;
    }

    public T owner(int row) {
        return owners.get(row);
    }

    public Stream<T> owners() {
        return present.stream().mapToObj(owners::get);
    }

    public void changed(int row) {
        changed.set(row);
    }

    /** Notes a change to the column that is stored with the owner. */
    public void renamed(int row) {
        renamed.set(row);
    }

    /** Has the store delete it. It can be read until it is {@linkplain #free freed}. */
    public void remove(int row) {
        present.clear(row);
        renamed(row);
    }

    public boolean isRemoved(int row) {
        return !present.get(row);
    }

    public void free(int row) {
        owners.set(row, null);
        rows.free(row);
    }

    /** Takes in the journal's entries, the oldest first, before any row is {@linkplain #restore restored}. */
    public void replay(byte[] entry, Progress after) {
        progress = after;
        JournalEntries.read(entry, (row, numbers) -> {
            rows.take(row);
            System.arraycopy(numbers, 0, rows.cells(row), rows.offset(row), numbers.length);
            journalled.set(row);
        });
    }

    /** Throws an {@link IllegalArgumentException} if the journal did not have the row. */
    public int restore(long row, long number, IntFunction<T> owner) {
        Preconditions.checkArgument(
                row >= 0 && row < JournalEntries.MAX_ROWS && journalled.get((int) row), "the journal lacks a row");
        rows.set((int) row, nameColumn, number);
        return own((int) row, owner);
    }

    /** Frees the rows that only the journal still had. */
    public void endRestore() {
        journalled.andNot(present);
        journalled.stream().forEach(rows::free);
        journalled.clear();
    }

    /** Counts every row as changed, for a store that starts empty. */
    public void storeAllAgain() {
        changed.or(present);
        renamed.or(present);
    }

    /** Copies all that is not yet {@link #written}. The controller's lock must be held. */
    public void take() {
        takenChanged.or(changed);
        takenRenamed.or(renamed);
        changed.clear();
        renamed.clear();

        int repeats = Math.ceilDiv(takenChanged.cardinality(), CHANGES_PER_REPEAT);
        repeatedTo = progress.row + repeats;
        endsRound = repeats > 0 && repeatedTo >= present.length();
        BitSet due = (BitSet) takenChanged.clone();
        due.set(progress.row, repeatedTo);
        due.and(present);
        entries.clear();
        due.stream().forEach(row -> entries.add(row, rows.cells(row), rows.offset(row)));
        entries.end();

        takenOwners = takenRenamed.stream().<@Nullable T>mapToObj(row -> isRemoved(row) ? null : owner(row)).toList();
        takenNumbers = takenRenamed.stream().mapToLong(row -> rows.get(row, nameColumn)).toArray();
    }

    public <E extends Exception> void writeNames(NameWriter<T, E> writer) throws E {
        for (int index = 0, row = takenRenamed.nextSetBit(0); row >= 0; row = takenRenamed.nextSetBit(row + 1), index++) {
            writer.write(row, takenOwners.get(index), takenNumbers[index]);
        }
    }

    public JournalEntries entries() {
        return entries;
    }

    /** With the entries that were taken. */
    public Progress progress() {
        return new Progress(progress.round, repeatedTo);
    }

    /** Whether the entries that were taken make those of earlier rounds needless. */
    public boolean endsRound() {
        return endsRound;
    }

    public void written() {
        progress = endsRound ? new Progress(progress.round + 1, 0) : progress();
        takenChanged.clear();
        takenRenamed.clear();
        takenOwners = List.of();
        takenNumbers = new long[0];
    }
}
