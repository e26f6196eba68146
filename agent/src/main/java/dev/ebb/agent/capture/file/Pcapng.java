package dev.ebb.agent.capture.file;

import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/** The block format: sections, each with its own byte order and interfaces. Unknown blocks are passed over. */
public final class Pcapng implements CaptureFormat {
    public static final int SECTION = 0x0a0d0d0a;
    static final int MAX_INTERFACES = 4096;

    private static final int INTERFACE = 1;
    private static final int OBSOLETE_PACKET = 2;
    private static final int SIMPLE_PACKET = 3;
    private static final int STATISTICS = 5;
    private static final int ENHANCED_PACKET = 6;
    private static final int BYTE_ORDER = 0x1a2b3c4d;

    private static final int IF_TSRESOL = 9;
    private static final int IF_TSOFFSET = 14;
    private static final int ISB_IFDROP = 5;
    private static final int ISB_OSDROP = 7;

    private static final class Device {
        int linkType;
        long snapLength;
        long ticksPerSecond = 1_000_000;
        long offsetSeconds;
        long dropped;
    }

    private interface OptionReader {
        void read(int code, int length) throws IOException;
    }

    private final BinaryInput input;
    private final List<Device> devices = new ArrayList<>();
    private long bodyEnd;
    private long dropped;

    Pcapng(BinaryInput input) {
        this.input = input;
    }

    @Override
    public long dropped() {
        return dropped;
    }

    @Override
    public boolean read(Frame frame) throws IOException {
        while (input.hasMore()) {
            long start = input.position();
            int type = input.i32();
            long length = type == SECTION ? startSection() : input.u32();
            if (length < 12 || length % 4 != 0) {
                throw new DamagedCapture("a block claims " + length + " bytes");
            }
            bodyEnd = start + length - 4;
            boolean packet = readBody(type, frame);
            need(0);
            input.skip(bodyEnd - input.position());
            if (input.u32() != length) {
                throw new DamagedCapture("a block's two lengths differ");
            }
            if (packet) {
                return true;
            }
        }
        return false;
    }

    /** Returns the block's length, which comes before the mark that says how to read it. */
    private long startSection() throws IOException {
        int length = input.i32();
        int mark = input.i32();
        if (mark == Integer.reverseBytes(BYTE_ORDER)) {
            input.swapOrder();
            length = Integer.reverseBytes(length);
        } else if (mark != BYTE_ORDER) {
            throw new DamagedCapture("a section has no byte-order mark");
        }
        int major = input.u16();
        if (major != 1) {
            throw new DamagedCapture("it claims to be pcapng version " + major + ", and only 1 exists");
        }
        devices.clear();
        return Integer.toUnsignedLong(length);
    }

    private boolean readBody(int type, Frame frame) throws IOException {
        switch (type) {
            case INTERFACE -> readInterface();
            case STATISTICS -> readStatistics();
            case ENHANCED_PACKET, OBSOLETE_PACKET -> {
                need(20);
                frame.device = type == ENHANCED_PACKET ? input.i32() : input.u16();
                input.skip(type == ENHANCED_PACKET ? 0 : 2);
                Device device = device(frame.device);
                setTime(frame, device, input.u32() << 32 | input.u32());
                long captured = input.u32();
                fill(frame, device, captured, input.u32());
                return true;
            }
            case SIMPLE_PACKET -> { // it has no time, so the frame keeps that of the one before
                need(4);
                frame.device = 0;
                Device device = device(0);
                long original = input.u32();
                fill(
                        frame,
                        device,
                        device.snapLength == 0 ? original : Math.min(original, device.snapLength),
                        original);
                return true;
            }
            default -> {}
        }
        return false;
    }

    private void fill(Frame frame, Device device, long captured, long original) throws IOException {
        need(captured);
        frame.linkType = device.linkType;
        frame.fill(input, captured, original);
    }

    private static void setTime(Frame frame, Device device, long ticks) {
        long rate = device.ticksPerSecond;
        long seconds = Long.divideUnsigned(ticks, rate);
        long rest = ticks - seconds * rate;
        long nanos = rate <= Frame.SECOND
                ? rest * Frame.SECOND / rate
                : BigInteger.valueOf(rest)
                        .multiply(BigInteger.valueOf(Frame.SECOND))
                        .divide(BigInteger.valueOf(rate))
                        .longValue();
        frame.setTime(seconds + device.offsetSeconds, nanos);
    }

    private void readInterface() throws IOException {
        if (devices.size() == MAX_INTERFACES) {
            throw new DamagedCapture("a section has more than " + MAX_INTERFACES + " interfaces");
        }
        need(8);
        Device device = new Device();
        device.linkType = input.u16();
        input.skip(2);
        device.snapLength = input.u32();
        readOptions((code, length) -> {
            if (code == IF_TSRESOL && length == 1) {
                device.ticksPerSecond = ticksPerSecond(input.u8());
            } else if (code == IF_TSOFFSET && length == 8) {
                device.offsetSeconds = input.i64();
            }
        });
        devices.add(device);
    }

    private static long ticksPerSecond(int resolution) throws DamagedCapture {
        try {
            return Math.powExact(resolution < 0x80 ? 10L : 2L, resolution & 0x7f);
        } catch (ArithmeticException _) {
            throw new DamagedCapture("an interface's clock ticks too fast for 64 bits");
        }
    }

    private void readStatistics() throws IOException {
        need(12);
        Device device = device(input.i32());
        input.skip(8);
        long[] total = {0};
        readOptions((code, length) -> {
            if ((code == ISB_IFDROP || code == ISB_OSDROP) && length == 8) {
                total[0] += Math.clamp(input.i64(), 0, Integer.MAX_VALUE);
            }
        });
        if (total[0] > device.dropped) { // each block gives the totals so far
            dropped += total[0] - device.dropped;
            device.dropped = total[0];
        }
    }

    private void readOptions(OptionReader reader) throws IOException {
        while (bodyEnd - input.position() >= 4) {
            int code = input.u16();
            int length = input.u16();
            if (code == 0) {
                return;
            }
            int padded = (length + 3) & ~3;
            need(padded);
            long next = input.position() + padded;
            reader.read(code, length);
            input.skip(next - input.position());
        }
    }

    private Device device(int number) throws DamagedCapture {
        if (number < 0 || number >= devices.size()) {
            throw new DamagedCapture(
                    "a block names interface " + Integer.toUnsignedString(number) + ", which is not described");
        }
        return devices.get(number);
    }

    private void need(long bytes) throws DamagedCapture {
        if (bodyEnd - input.position() < bytes) {
            throw new DamagedCapture("a block is shorter than its contents");
        }
    }
}
