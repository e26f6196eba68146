package dev.ebb.cli.query;

import dev.ebb.controller.cost.CostAnswers;
import dev.ebb.v1.CostServiceGrpc;
import dev.ebb.v1.GetSavingsRequest;
import dev.ebb.v1.GetSavingsResponse;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "savings", description = "Show what sleep and right-sizing have freed, less the wakers.")
public final class SavingsCommand extends PeriodCommand<GetSavingsResponse> {
    @Mixin
    private GroupingOption grouping;

    @Override
    GetSavingsResponse answer(List<Query> queries) {
        return addedUp(
                queries,
                query -> query.stub(CostServiceGrpc::newBlockingStub)
                        .getSavings(GetSavingsRequest.newBuilder()
                                .setFilter(query.filter())
                                .setPeriod(period())
                                .setBy(grouping.by)
                                .setPrices(prices.prices())
                                .build()),
                answers -> CostAnswers.sumSavings(answers, grouping.by));
    }

    @Override
    void show(GetSavingsResponse answer, PrintWriter out) {
        views().savings(answer, grouping.by, out);
    }
}
