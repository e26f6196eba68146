package dev.ebb.cli.query;

import dev.ebb.cli.options.FormatOption.Format;
import dev.ebb.cli.options.WindowOption;
import dev.ebb.cli.views.MapViews;
import dev.ebb.common.ProtoJson;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.v1.WatchRequest;
import dev.ebb.v1.WatchResponse;
import java.io.PrintWriter;
import java.util.Iterator;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "watch", description = "Show the map and the timers, and then each change, a line each.")
public final class WatchCommand extends QueryCommand {
    @Mixin
    private WindowOption window;

    @Override
    void ask(List<Query> queries) {
        Query query = queries.getFirst();
        WatchRequest request = WatchRequest.newBuilder()
                .setFilter(query.filter())
                .setIdleAfter(window.idleAfter())
                .build();
        PrintWriter out = output.out();
        Retries retries = new Retries();
        retries.run(() -> {
            Iterator<WatchResponse> events =
                    MapServiceGrpc.newBlockingStub(query.channel()).watch(request);
            while (!out.checkError() && events.hasNext()) { // checkError flushes, and tells of a closed pipe
                retries.succeeded();
                WatchResponse event = events.next();
                out.print(output.is(Format.YAML) ? "---\n" : "");
                if (!output.printData(() -> ProtoJson.line(event), out)) {
                    MapViews.event(event, out);
                }
            }
        });
    }
}
