package dev.ebb.cli.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.controller.Controller;
import dev.ebb.controller.ReportStream;
import dev.ebb.controller.request.RequestRefused;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.Hello;
import dev.ebb.v1.ReportRequest;
import dev.ebb.v1.ReportResponse;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** One stream to one life of the controller. What was sent on it may arrive after its agent has given it up, or died. */
final class AgentConnection {
    private record Sent(ReportRequest report, Runnable onArrival) {}

    final Queue<ReportResponse> responses = new ArrayDeque<>();

    private final Schedule schedule;
    private final Controller controller;
    private final Hello hello;
    private final Queue<Sent> inFlight = new ArrayDeque<>();
    private final Map<Long, EdgeReport> firstSent = new HashMap<>();
    private @Nullable ReportStream ingest;
    private Instant heldUntil = Instant.MIN;
    private boolean abandoned;
    private boolean ended;
    private boolean runEnded;

    AgentConnection(Schedule schedule, Controller controller, Hello hello) {
        this.schedule = schedule;
        this.controller = controller;
        this.hello = hello;
        if (schedule.strikes(Fault.REORDERING, 4)) {
            heldUntil = schedule.within(40);
        }
    }

    void send(ReportRequest report, Runnable onArrival) {
        inFlight.add(new Sent(report, onArrival));
    }

    /** The controller learns of this after all that was sent. */
    void abandon() {
        abandoned = true;
    }

    boolean hasEnded() {
        return ended;
    }

    /** Whether the controller told the agent to start anew. */
    boolean hasEndedRun() {
        return runEnded;
    }

    void step(@Nullable Controller running, boolean passable) {
        if (!controller.equals(running) || schedule.strikes(Fault.RESET, 60)) {
            end();
        } else if (schedule.strikes(Fault.REORDERING, 80)) {
            heldUntil = schedule.within(40);
        } else if (passable && schedule.isDue(heldUntil)) {
            try {
                deliver();
            } catch (RequestRefused refusal) {
                assertThat(refusal.reason())
                        .isIn(
                                RequestRefused.Reason.STREAM_REPLACED,
                                RequestRefused.Reason.NODE_TAKEN,
                                RequestRefused.Reason.RUN_ENDED);
                runEnded = refusal.reason() == RequestRefused.Reason.RUN_ENDED;
                end();
            }
        }
    }

    private void deliver() {
        if (ingest == null) {
            ingest = controller.ingest(hello);
            responses.add(ingest.response());
        }
        for (Sent sent; (sent = inFlight.poll()) != null; ) {
            ingest.accept(sent.report);
            sent.onArrival.run();
            responses.add(ingest.response());
            repeat(sent.report);
        }
        if (abandoned) {
            end();
        }
    }

    /** Sends a report's edges twice, or an edge's earlier totals after its later ones. */
    private void repeat(ReportRequest report) {
        if (schedule.oneIn(10)) {
            ingest.accept(report.toBuilder().clearHeartbeat().build());
        }
        report.getForgottenEdgesList().forEach(firstSent::remove);
        for (EdgeReport edge : report.getEdgesList()) {
            if (firstSent.putIfAbsent(edge.getId(), edge) instanceof EdgeReport earlier
                    && earlier.getConnections() < edge.getConnections()
                    && schedule.strikes(Fault.REORDERING, 3)) {
                ingest.accept(ReportRequest.newBuilder().addEdges(earlier).build());
            }
        }
    }

    private void end() {
        ended = true;
        if (ingest != null) {
            ingest.close();
        }
    }
}
