package dev.ebb.cli.options;

import dev.ebb.kube.meta.LabelSelector;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;

/** Selects by labels, as kubectl does. */
public final class SelectorOption {
    @Option(
            names = {"-l", "--selector"},
            paramLabel = "LABELS",
            converter = Checked.class,
            description = "Only what has these labels, or is in a namespace that does.")
    private String text = "";

    /** Empty if there is none. */
    public String text() {
        return text;
    }

    static final class Checked implements ITypeConverter<String> {
        @Override
        public String convert(String given) throws Exception {
            var _ = Converters.of(LabelSelector::parse).convert(given);
            return given;
        }
    }
}
