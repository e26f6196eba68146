package dev.ebb.controller.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class IngestExecutorTest {
    private final BlockingQueue<String> begun = new LinkedBlockingQueue<>();
    private final Semaphore ends = new Semaphore(0);

    @Test
    void aNewStreamWaitsForTheReportsOfThoseThatAreOpen() throws InterruptedException {
        try (IngestExecutor executor = new IngestExecutor()) {
            Executor first = executor.forStream();
            Executor second = executor.forStream();
            first.execute(task("first stream"));
            second.execute(task("second stream"));
            assertThat(List.of(begun.take(), begun.take())).containsExactlyInAnyOrder("first stream", "second stream");

            executor.forStream().execute(task("third stream"));
            second.execute(task("report of the second"));
            executor.forStream().execute(task("fourth stream"));
            first.execute(task("report of the first"));

            for (String next :
                    List.of("report of the second", "report of the first", "third stream", "fourth stream")) {
                ends.release();
                assertThat(begun.take()).isEqualTo(next);
            }
        } finally {
            ends.release(6);
        }
    }

    private Runnable task(String name) {
        return () -> {
            begun.add(name);
            ends.acquireUninterruptibly();
        };
    }
}
