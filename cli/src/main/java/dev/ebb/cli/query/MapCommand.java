package dev.ebb.cli.query;

import dev.ebb.cli.views.MapViews;
import dev.ebb.v1.MapServiceGrpc.MapServiceBlockingStub;
import picocli.CommandLine.Command;

@Command(name = "map", description = "Show who talks to whom.")
public final class MapCommand extends FilteredQueryCommand {
    @Override
    void ask(MapServiceBlockingStub controller) {
        output.print(controller.withDeadlineAfter(ANSWER_LIMIT).getMap(output.mapRequest()), MapViews::map);
    }
}
