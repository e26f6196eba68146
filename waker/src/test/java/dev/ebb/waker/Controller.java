package dev.ebb.waker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerReport;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.time.Instant;
import java.util.function.Predicate;
import javax.net.ssl.SSLSocket;

/** The controller's end of one link. */
final class Controller implements AutoCloseable {
    private final Socket plain;
    private boolean heard;
    private final SSLSocket secure;
    private final WakerPlan.Builder plan = WakerPlan.newBuilder();
    private WakerReport latest = WakerReport.getDefaultInstance();

    Controller(int port, Identity identity) throws IOException {
        plain = Rig.connect(port);
        secure = (SSLSocket) identity.tls().getSocketFactory().createSocket(plain, null, true);
        secure.startHandshake();
    }

    /** Its plans are for this namespace from now on. */
    Controller in(String namespace) {
        plan.setNamespace(namespace);
        return this;
    }

    /** Returns once the plan is in force. */
    WakerReport enforce(WakerPlan.Application.Builder... applications) throws IOException {
        plan.clearApplications();
        for (WakerPlan.Application.Builder application : applications) {
            plan.addApplications(application);
        }
        return ask();
    }

    /** A report that was written after now. */
    WakerReport ask() throws IOException {
        plan.setRevision(plan.getRevision() + 1).build().writeDelimitedTo(out());
        return await(report -> report.getRevision() == plan.getRevision());
    }

    WakerReport await(Predicate<WakerReport> condition) throws IOException {
        Instant deadline = Instant.now().plus(Rig.TIMEOUT);
        while (!condition.test(latest)) {
            assertThat(Instant.now()).as(() -> "the latest report is " + latest).isBefore(deadline);
            plan.build().writeDelimitedTo(out());
            next();
        }
        return latest;
    }

    WakerReport next() throws IOException {
        latest = WakerReport.parseDelimitedFrom(secure.getInputStream());
        if (latest == null) {
            throw new EOFException("the waker ended the link");
        }
        heard = true;
        return latest;
    }

    /** Reads reports until the waker ends the link. */
    void awaitEnd() {
        Instant deadline = Instant.now().plus(Rig.TIMEOUT);
        try {
            while (Instant.now().isBefore(deadline)) {
                next();
            }
        } catch (IOException e) {
            assertThat(e).hasMessageNotContaining("timed out");
        }
        assertThat(Instant.now()).as("the link's end").isBefore(deadline);
    }

    boolean hasHeard() {
        return heard;
    }

    WakerReport latest() {
        return latest;
    }

    OutputStream out() throws IOException {
        return secure.getOutputStream();
    }

    @Override
    public void close() throws IOException {
        plain.close();
    }
}
