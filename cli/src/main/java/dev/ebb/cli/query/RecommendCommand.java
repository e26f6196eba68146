package dev.ebb.cli.query;

import dev.ebb.cli.options.FormatOption.Format;
import dev.ebb.cli.views.ApplicationViews;
import dev.ebb.common.Printable;
import dev.ebb.v1.GetRecommendationsRequest;
import dev.ebb.v1.GetRecommendationsResponse;
import dev.ebb.v1.MapServiceGrpc.MapServiceBlockingStub;
import dev.ebb.v1.Recommendation;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(
        name = "recommend",
        description = {
            "Recommend an AutoStoppingRule for each application, from a replay of its last week.",
            "Apply them with: ebb recommend -o yaml | kubectl apply -f -",
            "They are in DryRun mode, and stop nothing until that is set to Enforce."
        })
public final class RecommendCommand extends FilteredQueryCommand {
    @Option(
            names = "--cpu-price",
            paramLabel = "PRICE",
            converter = Price.class,
            description = "What one CPU costs for an hour, to estimate the money saved.")
    private @Nullable Double cpuPrice;

    @Option(
            names = "--memory-price",
            paramLabel = "PRICE",
            converter = Price.class,
            description = "What one GiB of memory costs for an hour, in the same currency.")
    private @Nullable Double memoryPrice;

    @Override
    void ask(MapServiceBlockingStub controller) {
        var request = GetRecommendationsRequest.newBuilder().setFilter(output.filter());
        if (cpuPrice != null) {
            request.setCpuPrice(cpuPrice);
        }
        if (memoryPrice != null) {
            request.setMemoryPrice(memoryPrice);
        }
        GetRecommendationsResponse answer =
                applications(controller.getChannel()).getRecommendations(request.build());
        if (!output.is(Format.YAML)) {
            output.print(answer, ApplicationViews::recommendations);
            return;
        }
        output.print(answer, ApplicationViews::rules);
        // Comments vanish in a pipe to kubectl, and these must be read.
        for (Recommendation each : answer.getRecommendationsList()) {
            if (each.getOutcome() != Recommendation.Outcome.RECOMMENDED) {
                output.err().println(Printable.printable("ebb: " + ApplicationViews.headline(each)));
            }
        }
        output.err()
                .println(
                        answer.getRecommendationsCount() == 0
                                ? "ebb: no applications known"
                                : Printable.printable("ebb: " + answer.getNotice()));
    }

    static final class Price implements ITypeConverter<Double> {
        @Override
        public Double convert(String text) {
            if (!text.matches("\\d{1,9}(\\.\\d{1,12})?|\\.\\d{1,12}")) {
                throw new TypeConversionException("'" + text + "' is not a price such as 0.035");
            }
            return Double.valueOf(text);
        }
    }
}
