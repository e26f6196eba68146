package dev.ebb.cli.query;

import dev.ebb.cli.views.UsageViews;
import dev.ebb.v1.GetUsageRequest;
import dev.ebb.v1.MapServiceGrpc.MapServiceBlockingStub;
import dev.ebb.v1.UsageServiceGrpc;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "usage", description = "Show the CPU and memory that containers request, against what they use.")
public final class UsageCommand extends FilteredQueryCommand {
    @Option(names = "--by", paramLabel = "GROUP", description = "workload (the default), namespace or pool.")
    private UsageViews.By by = UsageViews.By.WORKLOAD;

    @Override
    void ask(MapServiceBlockingStub controller) {
        GetUsageRequest request =
                GetUsageRequest.newBuilder().setFilter(output.filter()).build();
        output.print(
                UsageServiceGrpc.newBlockingStub(controller.getChannel())
                        .withDeadlineAfter(ANSWER_LIMIT)
                        .getUsage(request),
                (answer, out) -> UsageViews.usage(answer, by, out));
    }
}
