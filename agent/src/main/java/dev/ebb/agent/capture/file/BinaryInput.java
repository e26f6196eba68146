package dev.ebb.agent.capture.file;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** Reads numbers from a stream through one fixed buffer. Reading past the end throws an {@link EOFException}. */
public final class BinaryInput {
    private static final int BUFFER_BYTES = 64 << 10;

    /** Seeking past this much takes less time than reading it. */
    private static final int LEAP_BYTES = 8 << 10;

    private final InputStream stream;
    private final boolean seekable;
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private int at;
    private int end;
    private long filled;

    /** Small after a leap, as more long packets are likely to follow. */
    private int readBytes = BUFFER_BYTES;

    private boolean littleEndian;

    BinaryInput(InputStream stream, boolean seekable) {
        this.stream = stream;
        this.seekable = seekable;
    }

    /** Changes to the other byte order. It starts as big-endian. */
    void swapOrder() {
        littleEndian = !littleEndian;
    }

    long position() {
        return filled - (end - at);
    }

    boolean hasMore() throws IOException {
        return at < end || fill(1);
    }

    /** The next bytes, or as many as there are, which stay unread. */
    byte[] peek(int count) throws IOException {
        fill(count);
        return Arrays.copyOfRange(buffer, at, Math.min(at + count, end));
    }

    int u8() throws IOException {
        return buffer[take(1)] & 0xff;
    }

    int u16() throws IOException {
        int from = take(2);
        int first = buffer[from] & 0xff;
        int second = buffer[from + 1] & 0xff;
        return littleEndian ? second << 8 | first : first << 8 | second;
    }

    int i32() throws IOException {
        int from = take(4);
        int value = buffer[from] << 24
                | (buffer[from + 1] & 0xff) << 16
                | (buffer[from + 2] & 0xff) << 8
                | (buffer[from + 3] & 0xff);
        return littleEndian ? Integer.reverseBytes(value) : value;
    }

    long u32() throws IOException {
        return Integer.toUnsignedLong(i32());
    }

    long i64() throws IOException {
        long first = u32();
        long second = u32();
        return littleEndian ? second << 32 | first : first << 32 | second;
    }

    public void read(byte[] into, int count) throws IOException {
        System.arraycopy(buffer, take(count), into, 0, count);
    }

    public void skip(long count) throws IOException {
        long left = count;
        while (left > end - at) {
            left -= end - at;
            at = end;
            if (seekable && left > LEAP_BYTES) {
                // A seek may pass the end of a file, so the last byte is read.
                long leapt = stream.skip(left - 1);
                filled += leapt;
                left -= leapt;
                readBytes = 2 * Frame.KEPT_BYTES;
            }
            if (!fill(1)) {
                throw new EOFException();
            }
        }
        at += (int) left;
    }

    private int take(int count) throws IOException {
        if (end - at < count && !fill(count)) {
            throw new EOFException();
        }
        at += count;
        return at - count;
    }

    private boolean fill(int count) throws IOException {
        System.arraycopy(buffer, at, buffer, 0, end - at);
        end -= at;
        at = 0;
        while (end < count) {
            int got = stream.read(buffer, end, Math.min(buffer.length - end, readBytes));
            readBytes = Math.min(2 * readBytes, BUFFER_BYTES);
            if (got < 0) {
                return false;
            }
            end += got;
            filled += got;
        }
        return true;
    }
}
