package dev.ebb.cli.query;

import dev.ebb.cli.views.MapViews;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.MapServiceGrpc;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "map", description = "Show who talks to whom.")
public final class MapCommand extends AnswerCommand<GetMapResponse> {
    @Option(
            names = "--gone",
            description = "Also show the edges of workloads that the cluster no longer has. JSON always has them.")
    private boolean gone;

    @Override
    GetMapResponse answer(List<Query> queries) {
        Query query = queries.getFirst();
        return query.stub(MapServiceGrpc::newBlockingStub)
                .getMap(GetMapRequest.newBuilder().setFilter(query.filter()).build());
    }

    @Override
    void show(GetMapResponse answer, PrintWriter out) {
        if (gone) {
            MapViews.map(answer, output.isWide(), out);
        } else {
            MapViews.currentMap(answer, output.isWide(), out);
        }
    }
}
