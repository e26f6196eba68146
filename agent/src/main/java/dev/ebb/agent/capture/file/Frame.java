package dev.ebb.agent.capture.file;

import java.io.IOException;
import java.nio.ByteBuffer;

/** The start of one captured frame. A reader fills the same object again and again. */
public final class Frame {
    /** How much of a frame is kept: room for the headers, also in tunnels. */
    public static final int KEPT_BYTES = 2048;

    /** A longer record is taken for damage. Offloaded packets reach 512 KiB. */
    public static final int MAX_BYTES = 16 << 20;

    public static final long NO_TIME = -1;
    public static final long SECOND = 1_000_000_000;
    private static final long YEAR_2200 = 7_258_118_400L;

    final byte[] bytes = new byte[KEPT_BYTES];

    /** How many of the bytes are this frame's. */
    public int kept;

    /** How long it was on the wire. */
    public int length;

    /** Nanoseconds since the epoch, or {@link #NO_TIME}. */
    public long time;

    public int linkType;

    /** Its interface's number in a pcapng file. */
    public int device;

    /** Differs between files that overlap in time, and is the same for those that follow one another. */
    public int lane;

    public void setTime(long seconds, long nanos) {
        time = seconds < 0 || seconds >= YEAR_2200 ? NO_TIME : seconds * SECOND + nanos;
    }

    /** Takes the frame's bytes, all of which must be there. */
    public void fill(BinaryInput input, long captured, long original) throws IOException {
        if (captured > MAX_BYTES) {
            throw new DamagedCapture("a packet claims " + captured + " bytes, and the limit is " + MAX_BYTES);
        }
        kept = (int) Math.min(captured, KEPT_BYTES);
        length = (int) Math.clamp(original, captured, MAX_BYTES);
        input.read(bytes, kept);
        input.skip(captured - kept);
    }

    /** Takes all but the lane. */
    void copy(Frame other) {
        System.arraycopy(other.bytes, 0, bytes, 0, other.kept);
        kept = other.kept;
        length = other.length;
        time = other.time;
        linkType = other.linkType;
        device = other.device;
    }

    /** Those of these bytes that were kept, until the frame is filled again. */
    public ByteBuffer slice(int from, int to) {
        int end = Math.min(to, kept);
        return ByteBuffer.wrap(bytes, 0, end).position(Math.min(from, end)).slice();
    }

    public int u8(int at) {
        return bytes[at] & 0xff;
    }

    public int u16(int at) {
        return u8(at) << 8 | u8(at + 1);
    }

    public int i32(int at) {
        return u16(at) << 16 | u16(at + 2);
    }

    public long i64(int at) {
        return (long) i32(at) << 32 | Integer.toUnsignedLong(i32(at + 4));
    }
}
