package dev.ebb.cli.views;

import dev.ebb.common.Printable;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.dataformat.csv.CsvMapper;
import tools.jackson.dataformat.csv.CsvWriteFeature;

/** Rows as CSV, in which no text can be taken for a spreadsheet's formula. */
final class Csv {
    private Csv() {}

    /** A heading such as {@code est. cost} becomes {@code est_cost}. */
    static void print(List<String> headings, List<List<@Nullable Object>> rows, PrintWriter out) {
        ObjectWriter writer = CsvMapper.shared().writer().with(CsvWriteFeature.STRICT_CHECK_FOR_QUOTING);
        out.print(writer.writeValueAsString(headings.stream()
                .map(each ->
                        each.toLowerCase(Locale.ROOT).replace("%", "percent").replaceAll("\\W+", "_"))
                .toList()));
        rows.forEach(row ->
                out.print(writer.writeValueAsString(row.stream().map(Csv::cell).toList())));
    }

    private static String cell(@Nullable Object value) {
        return switch (value) {
            case null -> "";
            case Number number ->
                new BigDecimal(number.toString()).stripTrailingZeros().toPlainString();
            default -> Printable.printable(value.toString()).replaceFirst("^(?=\\s*[-=+@])", "'");
        };
    }
}
