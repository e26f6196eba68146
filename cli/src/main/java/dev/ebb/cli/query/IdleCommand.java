package dev.ebb.cli.query;

import dev.ebb.cli.options.WindowOption;
import dev.ebb.cli.views.MapViews;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.MapServiceGrpc.MapServiceBlockingStub;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "idle", description = "Show which workloads are idle, and who keeps the others awake.")
public final class IdleCommand extends FilteredQueryCommand {
    @Mixin
    private WindowOption window;

    @Override
    void ask(MapServiceBlockingStub controller) {
        GetIdlenessRequest request = GetIdlenessRequest.newBuilder()
                .setFilter(output.filter())
                .setIdleAfter(window.idleAfter())
                .build();
        output.print(controller.withDeadlineAfter(ANSWER_LIMIT).getIdleness(request), MapViews::idleness);
    }
}
