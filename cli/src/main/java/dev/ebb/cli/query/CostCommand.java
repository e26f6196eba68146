package dev.ebb.cli.query;

import dev.ebb.controller.cost.CostAnswers;
import dev.ebb.v1.CostServiceGrpc;
import dev.ebb.v1.GetCostsRequest;
import dev.ebb.v1.GetCostsResponse;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "cost", description = "Show what workloads have cost: in use, oversized and idle.")
public final class CostCommand extends PeriodCommand<GetCostsResponse> {
    @Mixin
    private GroupingOption grouping;

    @Override
    GetCostsResponse answer(List<Query> queries) {
        return addedUp(
                queries,
                query -> query.stub(CostServiceGrpc::newBlockingStub)
                        .getCosts(GetCostsRequest.newBuilder()
                                .setFilter(query.filter())
                                .setPeriod(period())
                                .setBy(grouping.by)
                                .setPrices(prices.prices())
                                .build()),
                answers -> CostAnswers.sumCosts(answers, grouping.by));
    }

    @Override
    void show(GetCostsResponse answer, PrintWriter out) {
        views().costs(answer, grouping.by, out);
    }
}
