package dev.ebb.operator.sleep;

import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerReport;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The controller's end of the link to one waker, as waker.proto describes it. */
public interface WakerLink extends AutoCloseable {

    record Latest(WakerReport report, Instant at) {}

    void send(WakerPlan plan);

    /** Null while the link is down. */
    @Nullable
    Latest latest();

    /** Null while the link is down. */
    default @Nullable WakerReport report() {
        return latest() instanceof Latest heard ? heard.report : null;
    }

    /** Why the link was last down. */
    String trouble();

    @Override
    void close();
}
