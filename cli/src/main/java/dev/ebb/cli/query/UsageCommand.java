package dev.ebb.cli.query;

import dev.ebb.cli.options.PriceOptions;
import dev.ebb.cli.views.UsageViews;
import dev.ebb.v1.GetUsageRequest;
import dev.ebb.v1.GetUsageResponse;
import dev.ebb.v1.UsageServiceGrpc;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "usage", description = "Show the CPU and memory that containers request, against what they use.")
public final class UsageCommand extends AnswerCommand<GetUsageResponse> {
    @Option(names = "--by", paramLabel = "GROUP", description = "workload (the default), namespace or pool.")
    private UsageViews.By by = UsageViews.By.WORKLOAD;

    @Mixin
    private PriceOptions prices;

    @Override
    GetUsageResponse answer(List<Query> queries) {
        Query query = queries.getFirst();
        return query.stub(UsageServiceGrpc::newBlockingStub)
                .getUsage(GetUsageRequest.newBuilder()
                        .setFilter(query.filter())
                        .setPrices(prices.prices())
                        .build());
    }

    @Override
    void show(GetUsageResponse answer, PrintWriter out) {
        UsageViews.usage(answer, by, output.isWide(), out);
    }
}
