package dev.ebb.cli;

import dev.ebb.v1.MapServiceGrpc.MapServiceBlockingStub;
import picocli.CommandLine.Command;

@Command(name = "map", description = "Show who talks to whom.")
final class MapCommand extends Query {
    @Override
    void ask(MapServiceBlockingStub controller) {
        output.print(controller.withDeadlineAfter(ANSWER_LIMIT).getMap(output.mapRequest()), Views::map);
    }
}
