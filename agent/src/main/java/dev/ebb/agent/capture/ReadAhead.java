package dev.ebb.agent.capture;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

/** A regular file, of which another thread fetches the next part while this one is being decoded. */
final class ReadAhead extends InputStream {
    static final int PART_BYTES = 256 << 10;

    private final AsynchronousFileChannel file;
    private ByteBuffer current = ByteBuffer.allocate(PART_BYTES).flip();
    private ByteBuffer next = ByteBuffer.allocate(PART_BYTES);
    private Future<Integer> fetching;
    private long position;

    ReadAhead(Path path) throws IOException {
        file = AsynchronousFileChannel.open(path);
        fetching = file.read(next, 0);
    }

    @Override
    public int read() throws IOException {
        return hasMore() ? current.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (length > 0 && !hasMore()) {
            return -1;
        }
        int count = Math.min(length, current.remaining());
        current.get(into, offset, count);
        return count;
    }

    /** GZIPInputStream goes on to a file's next member only if this is above zero. */
    @Override
    public int available() throws IOException {
        return hasMore() ? current.remaining() : 0;
    }

    private boolean hasMore() throws IOException {
        if (!current.hasRemaining() && fetched() > 0) {
            ByteBuffer spent = current;
            current = next.flip();
            position += current.remaining();
            next = spent.clear();
            fetching = file.read(next, position);
        }
        return current.hasRemaining();
    }

    private int fetched() throws IOException {
        try {
            return Objects.requireNonNull(Uninterruptibles.getUninterruptibly(fetching));
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
