package dev.ebb.cli.query;

import com.google.common.collect.Iterables;
import dev.ebb.cli.views.RuleViews;
import dev.ebb.v1.GetRulesRequest;
import dev.ebb.v1.GetRulesResponse;
import dev.ebb.v1.RuleServiceGrpc;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "rules", description = "Show where each AutoStoppingRule stands, and what its sleeps have freed.")
public final class RulesCommand extends AnswerCommand<GetRulesResponse> {

    @Override
    GetRulesResponse answer(List<Query> queries) {
        Query query = queries.getFirst();
        GetRulesResponse all = query.stub(RuleServiceGrpc::newBlockingStub)
                .getRules(GetRulesRequest.newBuilder()
                        .setFilter(query.groupFilter())
                        .build());
        return all.toBuilder()
                .clearRules()
                .addAllRules(Iterables.filter(
                        all.getRulesList(), each -> query.selects(each.getName(), each.getWorkloadsList())))
                .build();
    }

    @Override
    void show(GetRulesResponse answer, PrintWriter out) {
        RuleViews.rules(answer, output.isWide(), out);
    }
}
