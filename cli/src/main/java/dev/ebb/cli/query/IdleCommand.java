package dev.ebb.cli.query;

import dev.ebb.cli.options.WindowOption;
import dev.ebb.cli.views.MapViews;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.GetIdlenessResponse;
import dev.ebb.v1.MapServiceGrpc;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "idle", description = "Show which workloads are idle, and who keeps the others awake.")
public final class IdleCommand extends AnswerCommand<GetIdlenessResponse> {
    @Mixin
    private WindowOption window;

    @Override
    GetIdlenessResponse answer(List<Query> queries) {
        Query query = queries.getFirst();
        return query.stub(MapServiceGrpc::newBlockingStub)
                .getIdleness(GetIdlenessRequest.newBuilder()
                        .setFilter(query.filter())
                        .setIdleAfter(window.idleAfter())
                        .build());
    }

    @Override
    void show(GetIdlenessResponse answer, PrintWriter out) {
        MapViews.idleness(answer, output.isWide(), out);
    }
}
