package dev.ebb.agent.capture.file;

import com.google.common.io.CountingInputStream;
import dev.ebb.wire.Failure;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** One open source, and the frame at which it stands. It ends at the first thing that makes no sense. */
final class CaptureFile implements AutoCloseable {
    private static final int GZIP_BUFFER_BYTES = 32 << 10;

    final Frame frame = new Frame();

    private final String name;
    private final boolean isFile;
    private final CountingInputStream raw;
    private InputStream stream;
    private @Nullable CaptureFormat format;
    private @Nullable String fault;
    private long packets;
    private long firstTime;
    private long lastTime;

    CaptureFile(CaptureSource source) {
        name = source.name();
        isFile = source.size().isPresent();
        try {
            raw = new CountingInputStream(source.opener().open());
        } catch (IOException e) {
            throw unreadable(e);
        }
        stream = raw;
    }

    /** Moves to the next frame, if there is one. */
    boolean advance() {
        try {
            if (format == null) {
                format = recognise();
            }
            if (format != null && format.read(frame)) {
                lastTime = Math.max(lastTime, frame.time);
                firstTime = packets++ == 0 ? lastTime : firstTime;
                return true;
            }
        } catch (EOFException _) {
            fault = "is cut off after " + packets + (packets == 1 ? " packet" : " packets");
        } catch (DamagedCapture | ZipException e) {
            fault = "is damaged after " + packets + (packets == 1 ? " packet: " : " packets: ") + e.getMessage();
            if (packets == 0) {
                throw new Failure(name + " " + fault, e);
            }
        } catch (IOException e) {
            throw unreadable(e);
        }
        return false;
    }

    private @Nullable CaptureFormat recognise() throws IOException {
        PushbackInputStream plain = new PushbackInputStream(raw, 2);
        byte[] magic = plain.readNBytes(2);
        plain.unread(magic);
        boolean gzip = magic.length == 2 && magic[0] == 0x1f && magic[1] == (byte) 0x8b;
        stream = gzip ? new GZIPInputStream(plain, GZIP_BUFFER_BYTES) : plain;
        BinaryInput input = new BinaryInput(stream, isFile && !gzip);
        byte[] start = input.peek(4);
        if (start.length == 0) {
            return null;
        }
        int word = start.length == 4 ? ByteBuffer.wrap(start).getInt() : 0;
        if (word == Pcapng.SECTION) {
            return new Pcapng(input);
        }
        if (Pcap.startsWith(word)) {
            return new Pcap(input);
        }
        throw new Failure(name + " is not a pcap or pcapng capture: " + (gzip ? "under its gzip " : "")
                + "it looks like " + WrongFormat.of(input.peek(WrongFormat.BYTES)));
    }

    /** Whether it has turned out to hold not even a header. */
    boolean isEmpty() {
        return format == null && fault == null;
    }

    long bytesRead() {
        return raw.getCount();
    }

    /** Tells what was wrong with the file, once it has ended. */
    void account(CaptureStats stats) {
        if (isEmpty()) {
            stats.warn(name + " is empty");
        }
        if (fault != null) {
            stats.warn(name + " " + fault);
            stats.lose("a capture file is cut off or damaged", 0, lastTime, lastTime);
        }
        if (format != null && format.dropped() > 0) {
            stats.lose(
                    "the capturing program dropped packets; give it a larger buffer with -B",
                    format.dropped(),
                    firstTime,
                    lastTime);
        }
    }

    private Failure unreadable(IOException e) {
        return new Failure("can't read " + name + ": " + e.getMessage(), e);
    }

    @Override
    public void close() {
        try {
            stream.close();
            raw.close();
        } catch (IOException e) {
            throw unreadable(e);
        }
    }
}
