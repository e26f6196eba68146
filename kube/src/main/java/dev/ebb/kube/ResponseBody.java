package dev.ebb.kube;

import io.fabric8.kubernetes.client.http.AsyncBody;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

/** A response as it arrives. Where fabric8's own stream would wait for ever on a dead connection, this one fails. */
final class ResponseBody extends InputStream {
    private final AsyncBody source;
    private final BlockingQueue<ByteBuffer> arrived;
    private final Duration timeout;
    private final ByteBuffer end = ByteBuffer.allocate(0);
    private ByteBuffer current = ByteBuffer.allocate(0);
    private boolean ended;

    @SuppressWarnings("FutureReturnValueIgnored") // The reader looks at the outcome.
    ResponseBody(AsyncBody source, BlockingQueue<ByteBuffer> arrived, Duration timeout) {
        this.source = source;
        this.arrived = arrived;
        this.timeout = timeout;
        source.done().whenComplete((_, _) -> arrived.add(end));
    }

    @Override
    public int read() throws IOException {
        return fill() ? current.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        if (!fill()) {
            return -1;
        }
        int count = Math.min(length, current.remaining());
        current.get(bytes, offset, count);
        return count;
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean fill() throws IOException {
        while (!ended && !current.hasRemaining()) {
            if (arrived.isEmpty()) {
                source.consume();
            }
            current = next();
            ended = current == end;
        }
        if (ended && source.done().isCompletedExceptionally()) {
            throw new IOException("the connection broke");
        }
        return !ended;
    }

    private ByteBuffer next() throws IOException {
        try {
            if (arrived.poll(timeout.toMillis(), TimeUnit.MILLISECONDS) instanceof ByteBuffer buffer) {
                return buffer;
            }
            throw new IOException("the connection was silent for " + timeout.toSeconds() + "s");
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    @Override
    public void close() {
        if (!source.done().isDone()) {
            source.cancel();
        }
    }
}
