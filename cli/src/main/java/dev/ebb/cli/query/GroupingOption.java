package dev.ebb.cli.query;

import dev.ebb.controller.cost.CostReport;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** What the rows of a report on costs or savings stand for. */
final class GroupingOption {
    @Option(
            names = "--by",
            paramLabel = "GROUP",
            converter = Converter.class,
            description = "namespace (the default), workload, label:KEY or day.")
    String by = "namespace";

    static final class Converter implements ITypeConverter<String> {
        @Override
        public String convert(String text) {
            if (!CostReport.isGrouping(text)) {
                throw new TypeConversionException("'" + text + "' is not namespace, workload, day or label:KEY");
            }
            return text;
        }
    }
}
