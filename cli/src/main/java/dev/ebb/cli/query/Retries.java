package dev.ebb.cli.query;

import com.google.common.util.concurrent.Uninterruptibles;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** Lets a command that follows a controller get over the loss of a replica, or of a token. */
final class Retries {
    /** It tries this often, a second apart. */
    private static final int MAX = 30;

    private static final Set<Status.Code> PASSING =
            Set.of(Status.Code.UNAVAILABLE, Status.Code.UNAUTHENTICATED, Status.Code.RESOURCE_EXHAUSTED);

    private int left;

    /** Until this is called, each failure is final. */
    void succeeded() {
        left = MAX;
    }

    /** Runs it again after each passing failure, until it returns. */
    void run(Runnable following) {
        while (true) {
            try {
                following.run();
                return;
            } catch (StatusRuntimeException e) {
                if (left == 0 || !PASSING.contains(e.getStatus().getCode())) {
                    throw e;
                }
                if (left-- == MAX) {
                    LoggerFactory.getLogger(Retries.class).info("the stream ended; asking for a new snapshot");
                }
                Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(1));
            }
        }
    }
}
