package dev.ebb.cli.query;

import dev.ebb.cli.views.MapViews;
import dev.ebb.v1.MapServiceGrpc.MapServiceBlockingStub;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "map", description = "Show who talks to whom.")
public final class MapCommand extends FilteredQueryCommand {
    @Option(
            names = "--gone",
            description = "Also show the edges of workloads that the cluster no longer has. JSON always has them.")
    private boolean gone;

    @Override
    void ask(MapServiceBlockingStub controller) {
        output.print(
                controller.withDeadlineAfter(ANSWER_LIMIT).getMap(output.mapRequest()),
                gone ? MapViews::map : MapViews::currentMap);
    }
}
