package dev.ebb.agent.capture.file;

import java.io.IOException;

/** The classic format: a header, then records. Files joined with {@code cat} are read too. */
final class Pcap implements CaptureFormat {
    private static final int MICROSECONDS = 0xa1b2c3d4;
    private static final int NANOSECONDS = 0xa1b23c4d;

    /** Written by some old Linux builds of tcpdump, with 8 more bytes in each record's header. */
    private static final int MODIFIED = 0xa1b2cd34;

    private final BinaryInput input;
    private int magic;
    private int linkType;

    Pcap(BinaryInput input) {
        this.input = input;
    }

    static boolean startsWith(int word) {
        return isMagic(word) || isMagic(Integer.reverseBytes(word));
    }

    private static boolean isMagic(int word) {
        return word == MICROSECONDS || word == NANOSECONDS || word == MODIFIED;
    }

    @Override
    public boolean read(Frame frame) throws IOException {
        while (input.hasMore()) {
            int word = input.i32();
            if (startsWith(word)) { // as a time, it would be one of six seconds in 136 years
                readHeader(word);
                continue;
            }
            frame.setTime(Integer.toUnsignedLong(word), input.u32() * (magic == NANOSECONDS ? 1 : 1000));
            frame.linkType = linkType;
            long captured = input.u32();
            long original = input.u32();
            if (original == 0 && captured == 0 && word == 0) {
                throw new DamagedCapture("zeros stand where a packet should");
            }
            input.skip(magic == MODIFIED ? 8 : 0);
            frame.fill(input, captured, original);
            return true;
        }
        return false;
    }

    private void readHeader(int word) throws IOException {
        magic = word;
        if (!isMagic(word)) {
            magic = Integer.reverseBytes(word);
            input.swapOrder();
        }
        int major = input.u16();
        if (major != 2) {
            throw new DamagedCapture("it claims to be pcap version " + major + ", and only 2 exists");
        }
        input.skip(14); // minor version, two unused words, snap length
        linkType = input.i32() & 0xffff; // the rest tells of frame check sequences
    }
}
