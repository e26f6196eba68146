package dev.ebb.waker.tcp;

import dev.ebb.waker.port.PortContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** One direction of a splice. It reads only once all that it read before has been written. */
final class Pipe {
    private static final int SPARING_READ_BYTES = 1 << 10;

    /** So that one fast stream can't keep the others waiting. */
    private static final int READS_AT_ONCE = 4;

    enum State {
        OPEN,
        /** The source has ended, and the sink has been given all of it. */
        ENDED,
        SOURCE_FAILED,
        SINK_FAILED
    }

    private final PortContext context;
    private final SocketChannel source;
    private final SocketChannel sink;
    private @Nullable ByteBuffer unwritten;
    private State state = State.OPEN;
    private long bytesRead;

    Pipe(PortContext context, SocketChannel source, SocketChannel sink) {
        this.context = context;
        this.source = source;
        this.sink = sink;
    }

    /** These were read from the source earlier, and go first. */
    void begin(ByteBuffer bytes) {
        bytesRead = bytes.remaining();
        keep(bytes);
    }

    private void keep(ByteBuffer bytes) {
        if (bytes.hasRemaining()) {
            unwritten = bytes;
            context.budget().buffer(bytes.capacity());
        }
    }

    void move() {
        if (unwritten != null && write(unwritten)) {
            discard();
        }
        for (int reads = 0; reads < READS_AT_ONCE && wantsToRead(); reads++) {
            ByteBuffer bytes = context.loop()
                    .scratch(
                            context.budget().isShortOfMemory()
                                    ? SPARING_READ_BYTES
                                    : context.budget().socketBufferBytes());
            if (!read(bytes)) {
                return;
            }
            bytesRead += bytes.position();
            if (!write(bytes.flip())) {
                keep(ByteBuffer.allocate(bytes.remaining()).put(bytes).flip());
            }
        }
    }

    private boolean read(ByteBuffer bytes) {
        try {
            int count = source.read(bytes);
            state = count < 0 ? State.ENDED : state;
            return count > 0;
        } catch (IOException _) {
            state = State.SOURCE_FAILED;
            return false;
        }
    }

    /** Says whether it is done with these bytes. */
    private boolean write(ByteBuffer bytes) {
        try {
            sink.write(bytes);
            return !bytes.hasRemaining();
        } catch (IOException _) {
            state = State.SINK_FAILED;
            return true;
        }
    }

    void discard() {
        if (unwritten != null) {
            context.budget().buffer(-unwritten.capacity());
            unwritten = null;
        }
    }

    long bytesRead() {
        return bytesRead;
    }

    State state() {
        return state;
    }

    boolean wantsToRead() {
        return state == State.OPEN && unwritten == null;
    }

    boolean wantsToWrite() {
        return unwritten != null;
    }

    boolean sourceEndedWithoutAByte() {
        return bytesRead == 0 && (state == State.ENDED || state == State.SOURCE_FAILED);
    }
}
