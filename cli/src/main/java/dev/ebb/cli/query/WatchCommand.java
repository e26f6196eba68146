package dev.ebb.cli.query;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ebb.cli.options.WindowOption;
import dev.ebb.cli.views.MapViews;
import dev.ebb.common.ProtoJson;
import dev.ebb.v1.MapServiceGrpc.MapServiceBlockingStub;
import dev.ebb.v1.WatchRequest;
import dev.ebb.v1.WatchResponse;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Iterator;
import java.util.Set;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "watch", description = "Show the map and the timers, and then each change, a line each.")
public final class WatchCommand extends FilteredQueryCommand {
    /** A stream ends when its replica goes or its token expires, and a new one is tried this often, a second apart. */
    private static final int RETRIES = 30;

    private static final Set<Status.Code> PASSING =
            Set.of(Status.Code.UNAVAILABLE, Status.Code.UNAUTHENTICATED, Status.Code.RESOURCE_EXHAUSTED);

    @Mixin
    private WindowOption window;

    private int retriesLeft;

    @Override
    void ask(MapServiceBlockingStub controller) {
        while (true) {
            try {
                follow(controller);
                return;
            } catch (StatusRuntimeException e) {
                if (retriesLeft == 0 || !PASSING.contains(e.getStatus().getCode())) {
                    throw e;
                }
                if (retriesLeft-- == RETRIES) {
                    LoggerFactory.getLogger(WatchCommand.class).info("the stream ended; asking for a new snapshot");
                }
                Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(1));
            }
        }
    }

    private void follow(MapServiceBlockingStub controller) {
        Iterator<WatchResponse> events = controller.watch(WatchRequest.newBuilder()
                .setFilter(output.filter())
                .setIdleAfter(window.idleAfter())
                .build());
        PrintWriter out = output.out();
        while (!out.checkError() && events.hasNext()) { // checkError flushes, and tells of a closed pipe
            retriesLeft = RETRIES;
            if (output.isJson()) {
                out.println(ProtoJson.line(events.next()));
            } else {
                MapViews.event(events.next(), out);
            }
        }
    }
}
