package dev.ebb.cli;

import dev.ebb.v1.GetRulesRequest;
import dev.ebb.v1.MapServiceGrpc.MapServiceBlockingStub;
import dev.ebb.v1.RuleServiceGrpc;
import picocli.CommandLine.Command;

@Command(name = "rules", description = "Show where each AutoStoppingRule stands, and what its sleeps have freed.")
final class RulesCommand extends Query {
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
