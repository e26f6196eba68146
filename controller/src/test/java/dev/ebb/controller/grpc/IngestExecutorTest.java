package dev.ebb.controller.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Context;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class IngestExecutorTest {
    private static final int REPORTS = 3;

    private final IngestExecutor executor = new IngestExecutor();
    private final Semaphore begun = new Semaphore(0);
    private final Semaphore ends = new Semaphore(0);

    @BeforeEach
    void leaveOneReportWaiting() throws InterruptedException {
        for (int each = 0; each < REPORTS; each++) {
            Executor stream = executor.forStream();
            stream.execute(() -> {});
            stream.execute(() -> {
                begun.release();
                ends.acquireUninterruptibly();
            });
        }
        begun.acquire(REPORTS - 1);
    }

    @AfterEach
    void close() {
        ends.release(REPORTS);
        executor.close();
    }

    @Test
    void aNewStreamIsHeldWhileReportsWait() throws InterruptedException {
        Thread stream = held(Context.ROOT);

        ends.release(REPORTS);

        stream.join();
        assertThat(begun.tryAcquire(1, TimeUnit.MINUTES)).isTrue();
    }

    @Test
    void itIsLetGoWhenItsAgentGivesUp() throws InterruptedException {
        Context.CancellableContext call = Context.ROOT.withCancellation();
        Thread stream = held(call);

        call.close();

        stream.join();
        assertThat(begun.availablePermits()).isZero();
    }

    private Thread held(Context call) {
        Thread stream = Thread.ofPlatform().start(call.wrap(executor::awaitRoom));
        Thread.State state = stream.getState();
        while (state != Thread.State.WAITING && state != Thread.State.TERMINATED) {
            Thread.onSpinWait();
            state = stream.getState();
        }
        assertThat(state).isEqualTo(Thread.State.WAITING);
        return stream;
    }
}
