package dev.ebb.controller.table;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An object for each row of a table. */
public final class Column<T> {
    private @Nullable Object[] values = {};

    @SuppressWarnings("unchecked") // only set writes them
    public @Nullable T find(int row) {
        return row < values.length ? (T) values[row] : null;
    }

    public T get(int row) {
        return Objects.requireNonNull(find(row));
    }

    public void set(int row, @Nullable T value) {
        if (row >= values.length) {
            values = Arrays.copyOf(values, row + row / 4 + 16);
        }
        values[row] = value;
    }
}
