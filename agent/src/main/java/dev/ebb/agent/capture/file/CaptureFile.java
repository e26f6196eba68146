package dev.ebb.agent.capture.file;

import com.google.common.io.CountingInputStream;
import dev.ebb.wire.Failure;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** One open source, and the frame at which it stands. It ends at the first thing that makes no sense. */
final class CaptureFile implements AutoCloseable {
    private static final int GZIP_BUFFER_BYTES = 32 << 10;

    /** A packet this far from both of its neighbours in time, and not between them, has a wrong timestamp. */
    private static final long STRAY = Duration.ofMinutes(1).toNanos();

    /** The same for the first and the last, which have only one. */
    private static final long STRAY_AT_AN_END = Duration.ofDays(30).toNanos();

    final Frame frame = new Frame();

    /** Those that were read only to check the time of an earlier one. */
    private final List<Frame> ahead = new ArrayList<>();

    private final String name;
    private final boolean isFile;
    private final CountingInputStream raw;
    private InputStream stream;
    private @Nullable CaptureFormat format;
    private @Nullable String fault;
    private boolean ended;
    private long packets;
    private long strays;
    private long readTime;
    private long previousTime = Frame.NO_TIME;
    private long firstTime = Frame.NO_TIME;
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
        if (!ahead.isEmpty()) {
            frame.copy(ahead.removeFirst());
        } else if (!read(frame)) {
            return false;
        }
        if (frame.time != Frame.NO_TIME) {
            long time = trustedTime(frame.time);
            strays += time == frame.time ? 0 : 1;
            previousTime = frame.time = time;
            lastTime = Math.max(lastTime, time);
            firstTime = firstTime == Frame.NO_TIME ? time : firstTime;
        }
        return true;
    }

    /** A neighbour's time, if this one is a stray. */
    private long trustedTime(long time) {
        if (previousTime == Frame.NO_TIME) {
            long next = timeAhead(0);
            return next != Frame.NO_TIME
                            && Math.abs(time - next) > STRAY_AT_AN_END
                            && isNearer(timeAhead(1), next, time)
                    ? next
                    : time;
        }
        long jump = Math.abs(time - previousTime);
        if (jump <= STRAY) {
            return time;
        }
        long next = timeAhead(0);
        boolean stray = next == Frame.NO_TIME
                ? jump > STRAY_AT_AN_END
                : Math.abs(next - previousTime) < Math.min(jump, Math.abs(time - next));
        return stray ? previousTime : time;
    }

    private static boolean isNearer(long time, long to, long than) {
        return time != Frame.NO_TIME && Math.abs(time - to) < Math.abs(time - than);
    }

    private long timeAhead(int index) {
        if (ahead.size() == index) {
            Frame next = new Frame();
            if (read(next)) {
                ahead.add(next);
            }
        }
        return index < ahead.size() ? ahead.get(index).time : Frame.NO_TIME;
    }

    private boolean read(Frame into) {
        if (ended) {
            return false;
        }
        try {
            if (format == null) {
                format = recognise();
            }
            into.time = readTime;
            if (format != null && format.read(into)) {
                readTime = into.time;
                packets++;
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
        ended = true;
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
        if (strays > 0) {
            stats.warn(name + " has timestamps far from their neighbours', which were taken in their place: " + strays);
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
