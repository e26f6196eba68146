package dev.ebb.cli;

import dev.ebb.v1.MapServiceGrpc.MapServiceBlockingStub;
import dev.ebb.v1.WatchRequest;
import dev.ebb.v1.WatchResponse;
import dev.ebb.wire.Json;
import java.io.PrintWriter;
import java.util.Iterator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "watch", description = "Show the map and the timers, and then each change, a line each.")
final class WatchCommand extends Query {
    @Mixin
    private WindowOption window;

    @Override
    void ask(MapServiceBlockingStub controller) {
        Iterator<WatchResponse> events = controller.watch(WatchRequest.newBuilder()
                .setFilter(output.filter())
                .setIdleAfter(window.idleAfter())
                .build());
        PrintWriter out = output.out();
        while (!out.checkError() && events.hasNext()) { // checkError flushes, and tells of a closed pipe
            if (output.isJson()) {
                out.println(Json.line(events.next()));
            } else {
                Views.event(events.next(), out);
            }
        }
    }
}
