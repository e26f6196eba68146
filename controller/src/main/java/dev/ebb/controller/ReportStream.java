package dev.ebb.controller;

import dev.ebb.common.Times;
import dev.ebb.controller.ingest.AgentSession;
import dev.ebb.controller.naming.Call;
import dev.ebb.controller.request.RequestValidator;
import dev.ebb.v1.ContainerSample;
import dev.ebb.v1.ReportRequest;
import dev.ebb.v1.ReportResponse;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/** One stream of an agent's reports to a {@link Controller}. */
public final class ReportStream implements AutoCloseable {
    private final Object lock;
    private final InstantSource clock;
    private final AgentSession session;
    private final IntPredicate hasRoomFor;
    private final Consumer<List<ContainerSample>> samples;

    /** The last two are called under the controller's lock. */
    ReportStream(
            Object lock,
            InstantSource clock,
            AgentSession session,
            IntPredicate hasRoomFor,
            Consumer<List<ContainerSample>> samples) {
        this.lock = lock;
        this.clock = clock;
        this.session = session;
        this.hasRoomFor = hasRoomFor;
        this.samples = samples;
    }

    public void accept(ReportRequest report) {
        List<Call> calls = RequestValidator.report(report);
        synchronized (lock) {
            session.accept(this, report, calls, hasRoomFor, clock.instant());
            if (report.getSamplesCount() > 0) {
                samples.accept(report.getSamplesList());
            }
        }
    }

    public ReportResponse response() {
        return ReportResponse.newBuilder()
                .setTime(Times.proto(clock.instant()))
                .setStoredRevision(session.storedRevision())
                .build();
    }

    @Override
    public void close() {
        synchronized (lock) {
            session.close(this);
        }
    }
}
