package dev.ebb.cli.options;

import dev.ebb.v1.Prices;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** What resources cost, in any one currency. */
public final class PriceOptions {
    @Option(
            names = "--cpu-price",
            paramLabel = "PRICE",
            converter = Price.class,
            description = "What one CPU costs for an hour.")
    private @Nullable Double cpu;

    @Option(
            names = "--memory-price",
            paramLabel = "PRICE",
            converter = Price.class,
            description = "What one GiB of memory costs for an hour.")
    private @Nullable Double memory;

    @Option(
            names = "--gpu-price",
            paramLabel = "PRICE",
            converter = Price.class,
            description = "What one GPU costs for an hour.")
    private @Nullable Double gpu;

    @Option(
            names = "--storage-price",
            paramLabel = "PRICE",
            converter = Price.class,
            description = "What one GiB of a volume costs for an hour.")
    private @Nullable Double storage;

    public Prices prices() {
        Prices.Builder prices = Prices.newBuilder();
        Optional.ofNullable(cpu).ifPresent(prices::setCpu);
        Optional.ofNullable(memory).ifPresent(prices::setMemory);
        Optional.ofNullable(gpu).ifPresent(prices::setGpu);
        Optional.ofNullable(storage).ifPresent(prices::setStorage);
        return prices.build();
    }

    /** Helm writes a small number with an exponent. */
    public static final class Price implements ITypeConverter<Double> {
        @Override
        public Double convert(String text) {
            if (!text.matches("(\\d{1,9}(\\.\\d{1,20})?|\\.\\d{1,20})([eE]-\\d{1,2})?")) {
                throw new TypeConversionException("'" + text + "' is not a price such as 0.035");
            }
            return Double.valueOf(text);
        }
    }
}
