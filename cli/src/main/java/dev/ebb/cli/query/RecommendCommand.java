package dev.ebb.cli.query;

import com.google.common.collect.Iterables;
import dev.ebb.cli.options.FormatOption.Format;
import dev.ebb.cli.options.PriceOptions;
import dev.ebb.cli.views.ApplicationViews;
import dev.ebb.common.Printable;
import dev.ebb.v1.ApplicationServiceGrpc;
import dev.ebb.v1.GetRecommendationsRequest;
import dev.ebb.v1.GetRecommendationsResponse;
import dev.ebb.v1.Recommendation;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "recommend",
        description = {
            "Recommend an AutoStoppingRule for each application, from a replay of its last week.",
            "Apply them with: ebb recommend -o yaml | kubectl apply -f -",
            "They are in DryRun mode, and stop nothing until that is set to Enforce."
        })
public final class RecommendCommand extends AnswerCommand<GetRecommendationsResponse> {
    @Option(
            names = "--cpu-price",
            paramLabel = "PRICE",
            converter = PriceOptions.Price.class,
            description = "What one CPU costs for an hour. Default: the cluster's price.")
    private @Nullable Double cpuPrice;

    @Option(
            names = "--memory-price",
            paramLabel = "PRICE",
            converter = PriceOptions.Price.class,
            description = "What one GiB of memory costs for an hour, in the same currency.")
    private @Nullable Double memoryPrice;

    @Override
    GetRecommendationsResponse answer(List<Query> queries) {
        Query query = queries.getFirst();
        var request = GetRecommendationsRequest.newBuilder().setFilter(query.groupFilter());
        Optional.ofNullable(cpuPrice).ifPresent(request::setCpuPrice);
        Optional.ofNullable(memoryPrice).ifPresent(request::setMemoryPrice);
        GetRecommendationsResponse all =
                query.stub(ApplicationServiceGrpc::newBlockingStub).getRecommendations(request.build());
        return all.toBuilder()
                .clearRecommendations()
                .addAllRecommendations(Iterables.filter(
                        all.getRecommendationsList(),
                        each -> query.selects(
                                each.getApplication().getName(),
                                each.getApplication().getWorkloadsList())))
                .build();
    }

    @Override
    void show(GetRecommendationsResponse answer, PrintWriter out) {
        ApplicationViews.recommendations(answer, out);
    }

    /** As YAML it prints the rules. */
    @Override
    void print(GetRecommendationsResponse answer, PrintWriter out) {
        if (!output.is(Format.YAML)) {
            super.print(answer, out);
            return;
        }
        ApplicationViews.rules(answer, out);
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
}
