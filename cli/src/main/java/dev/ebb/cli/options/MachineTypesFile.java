package dev.ebb.cli.options;

import com.google.common.base.Throwables;
import dev.ebb.controller.totals.Amounts;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.resources.PodRequests;
import dev.ebb.v1.MachineType;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import tools.jackson.core.JacksonException;
import tools.jackson.dataformat.csv.CsvMapper;
import tools.jackson.dataformat.csv.CsvReadFeature;
import tools.jackson.dataformat.csv.CsvSchema;

/** Machine types and their prices, in CSV. Other columns than Ebb's are passed over. */
public record MachineTypesFile(Path file) {
    private static final int MAX_BYTES = 16 << 20;
    private static final List<String> REQUIRED = List.of("name", "cpu", "memory", "price");

    private static final String NO_HEADER = "needs a row with the columns name,cpu,memory,price";

    /** Any title may come before it. The group is what parts its columns. */
    private static final Pattern HEADER =
            Pattern.compile("(?im)^(?=.*\\bcpu\\b)(?=.*\\bprice\\b)[^#,;\\t\\n]*([,;\\t])");

    /** Throws a {@link Failure} that names the file and what is wrong with it. */
    public List<MachineType> read() {
        List<List<String>> rows = rows();
        List<String> header = rows.getFirst().stream()
                .map(each -> each.strip().toLowerCase(Locale.ROOT))
                .toList();
        if (!header.containsAll(REQUIRED)) {
            throw failure(NO_HEADER);
        }
        List<MachineType> types = new ArrayList<>();
        for (List<String> row : rows.subList(1, rows.size())) {
            UnaryOperator<String> cell = column -> header.contains(column) && header.indexOf(column) < row.size()
                    ? row.get(header.indexOf(column)).strip()
                    : "";
            if (row.stream().skip(header.size()).anyMatch(each -> !each.isBlank())) {
                throw failure("has more cells than columns for " + cell.apply("name")
                        + ": write a price as 0.19, with a point");
            }
            if (cell.apply("name").isEmpty()) {
                throw failure("has a row with no name: " + String.join(",", row));
            }
            types.add(MachineType.newBuilder()
                    .setName(cell.apply("name"))
                    .setCpus(number("cpu", cell))
                    .setMemoryGib(memory(cell))
                    .setHourlyPrice(number("price", cell))
                    .setGpus(cell.apply("gpu").isEmpty() ? 0 : number("gpu", cell))
                    .setMaxPods(cell.apply("pods").isEmpty() ? 0 : (int) number("pods", cell))
                    .build());
        }
        if (types.isEmpty()) {
            throw failure("holds no machine type");
        }
        return types;
    }

    /** The header first. */
    private List<List<String>> rows() {
        try (Reader reader = new YamlUnicodeReader(Files.newInputStream(file))) {
            if (Files.size(file) > MAX_BYTES) {
                throw failure("is larger than 16 MiB");
            }
            String text = reader.readAllAsString();
            Matcher header = HEADER.matcher(text);
            if (!header.find()) {
                throw failure(NO_HEADER);
            }
            return CsvMapper.shared()
                    .readerForListOf(String.class)
                    .with(CsvSchema.emptySchema()
                            .withColumnSeparator(header.group(1).charAt(0)))
                    .with(CsvReadFeature.WRAP_AS_ARRAY)
                    .with(CsvReadFeature.TRIM_SPACES)
                    .with(CsvReadFeature.ALLOW_COMMENTS)
                    .<List<String>>readValues(text.substring(header.start()))
                    .readAll()
                    .stream()
                    .filter(row -> !String.join("", row).isBlank())
                    .toList();
        } catch (IOException | JacksonException e) {
            throw failure(
                    Throwables.getRootCause(e) instanceof CharacterCodingException
                            ? "is not text in UTF-8, or in UTF-16 with a byte-order mark"
                            : "can't be read: " + KubeClients.cause(e));
        }
    }

    private double number(String column, UnaryOperator<String> cell) {
        String text = cell.apply(column);
        if (!text.matches("(\\d{1,9}(\\.\\d*)?|\\.\\d+)([eE][-+]?0?\\d)?")) {
            throw failure("has the %s '%s' for %s, which is not a number such as 4 or 0.19"
                    .formatted(column, text, cell.apply("name")));
        }
        return Double.parseDouble(text);
    }

    /** Clouds write 16 GiB for what Kubernetes writes as 16Gi. */
    private double memory(UnaryOperator<String> cell) {
        String quantity = cell.apply("memory").replaceFirst("\\h*([MGT]i?)B?$", "$1");
        long bytes = PodRequests.amount(quantity, "memory");
        if (bytes < 1 << 20) {
            throw failure("has the memory '%s' for %s, which needs a unit, as in 16Gi"
                    .formatted(cell.apply("memory"), cell.apply("name")));
        }
        return bytes / Amounts.GIB;
    }

    private Failure failure(String problem) {
        return new Failure("the file " + file + " " + problem);
    }
}
