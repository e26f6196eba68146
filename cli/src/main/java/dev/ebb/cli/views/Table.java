package dev.ebb.cli.views;

import static dev.ebb.common.Printable.printable;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Columns of text, aligned. */
public final class Table {
    private final List<List<String>> rows = new ArrayList<>();

    public Table(String... headings) {
        add((Object[]) headings);
    }

    public void add(Object... cells) {
        rows.add(Arrays.stream(cells).map(cell -> printable(cell.toString())).toList());
    }

    /** Leaves out its last columns, unless it is to be wide. */
    public Table narrowed(boolean wide, int columns) {
        rows.replaceAll(row -> wide ? row : row.subList(0, row.size() - columns));
        return this;
    }

    public void print(PrintWriter out) {
        int[] widths = new int[rows.getFirst().size()];
        for (List<String> row : rows) {
            Arrays.setAll(
                    widths, column -> Math.max(widths[column], row.get(column).length()));
        }
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                line.append(row.get(column))
                        .repeat(' ', widths[column] - row.get(column).length() + 2);
            }
            out.println(line.toString().stripTrailing());
        }
    }
}
