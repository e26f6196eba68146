package dev.ebb.cli.query;

import dev.ebb.cli.views.RuleViews;
import dev.ebb.v1.GetRulesRequest;
import dev.ebb.v1.MapServiceGrpc.MapServiceBlockingStub;
import dev.ebb.v1.RuleServiceGrpc;
import picocli.CommandLine.Command;

@Command(name = "rules", description = "Show where each AutoStoppingRule stands, and what its sleeps have freed.")
public final class RulesCommand extends FilteredQueryCommand {
    @Override
    void ask(MapServiceBlockingStub controller) {
        GetRulesRequest request =
                GetRulesRequest.newBuilder().setFilter(output.filter()).build();
        output.print(
                RuleServiceGrpc.newBlockingStub(controller.getChannel())
                        .withDeadlineAfter(ANSWER_LIMIT)
                        .getRules(request),
                RuleViews::rules);
    }
}
