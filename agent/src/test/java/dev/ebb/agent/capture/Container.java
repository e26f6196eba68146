package dev.ebb.agent.capture;

import dev.ebb.agent.capture.file.Frame;
import dev.ebb.agent.capture.file.Pcapng;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;

/** The file formats that a test can write. */
enum Container {
    PCAP,
    PCAP_BIG_ENDIAN,
    PCAP_NANO,
    PCAP_NANO_BIG_ENDIAN,
    PCAP_MODIFIED,
    PCAP_GZIP,
    PCAPNG,
    /** A new section every 7 packets, in the other byte order, with other interfaces and another clock. */
    PCAPNG_SECTIONS,
    PCAPNG_GZIP;

    static final int WHOLE = Integer.MAX_VALUE;

    private static final int[] RESOLUTIONS = {6, 9, 0x80 | 30, 12};

    byte[] write(List<Tapped> packets, Link link) {
        return write(packets, link, WHOLE);
    }

    byte[] write(List<Tapped> packets, Link link, int snapLength) {
        return switch (this) {
            case PCAP_GZIP -> gzip(PCAP.write(packets, link, snapLength));
            case PCAPNG_GZIP -> gzip(PCAPNG.write(packets, link, snapLength));
            case PCAPNG, PCAPNG_SECTIONS -> pcapng(packets, link, snapLength);
            default -> pcap(packets, link, snapLength);
        };
    }

    private byte[] pcap(List<Tapped> packets, Link link, int snapLength) {
        boolean nano = this == PCAP_NANO || this == PCAP_NANO_BIG_ENDIAN;
        Bytes file = new Bytes(this != PCAP_BIG_ENDIAN && this != PCAP_NANO_BIG_ENDIAN);
        long microMagic = this == PCAP_MODIFIED ? 0xa1b2cd34L : 0xa1b2c3d4L;
        file.u32(nano ? 0xa1b23c4dL : microMagic)
                .u16(2)
                .u16(4)
                .zeros(8)
                .u32(snapLength)
                .u32(link.type);
        for (Tapped tapped : packets) {
            byte[] frame = link.frame(tapped);
            int captured = Math.min(frame.length, snapLength);
            file.u32(tapped.time() / Frame.SECOND).u32(tapped.time() % Frame.SECOND / (nano ? 1 : 1000));
            file.u32(captured).u32(frame.length).zeros(this == PCAP_MODIFIED ? 8 : 0);
            file.add(Arrays.copyOf(frame, captured));
        }
        return file.done();
    }

    private byte[] pcapng(List<Tapped> packets, Link link, int snapLength) {
        Bytes file = new Bytes();
        int perSection = this == PCAPNG ? Integer.MAX_VALUE : 7;
        for (int section = 0; section == 0 || (long) section * perSection < packets.size(); section++) {
            boolean little = section % 2 == 0;
            int resolution = RESOLUTIONS[section % RESOLUTIONS.length];
            long offset = resolution == 12 ? packets.get(section * perSection).time() / Frame.SECOND - 100 : 0;
            file.add(section(little));
            file.add(device(little, 127, 3, 0));
            file.add(block(little, 0xbad, new Bytes(little).zeros(40)));
            file.add(device(little, link.type, resolution, offset));
            for (Tapped tapped : packets.stream()
                    .skip((long) section * perSection)
                    .limit(perSection)
                    .toList()) {
                long ticks = BigInteger.valueOf(tapped.time() - offset * Frame.SECOND)
                        .multiply(BigInteger.valueOf(resolution < 0x80 ? 10 : 2).pow(resolution & 0x7f))
                        .add(BigInteger.valueOf(Frame.SECOND - 1))
                        .divide(BigInteger.valueOf(Frame.SECOND))
                        .longValue();
                file.add(packet(little, 1, ticks, link.frame(tapped), snapLength));
            }
        }
        return file.done();
    }

    static byte[] section(boolean little) {
        return block(
                little,
                Pcapng.SECTION,
                new Bytes(little).u32(0x1a2b3c4d).u16(1).u16(0).u64(-1));
    }

    static byte[] device(boolean little, int linkType, int resolution, long offsetSeconds) {
        Bytes body = new Bytes(little).u16(linkType).u16(0).u32(0);
        body.u16(2).u16(3).add(new byte[] {'a', 'n', 'y'}).padded();
        body.u16(9).u16(1).u8(resolution).padded();
        return block(little, 1, body.u16(14).u16(8).u64(offsetSeconds).u32(0));
    }

    static byte[] packet(boolean little, int device, long ticks, byte[] frame, int snapLength) {
        int captured = Math.min(frame.length, snapLength);
        Bytes body = new Bytes(little).u32(device).u32(ticks >>> 32).u32(ticks);
        body.u32(captured).u32(frame.length).add(Arrays.copyOf(frame, captured)).padded();
        return block(little, 6, body.u16(1).u16(4).u32(0x2e2e2e2e).u32(0)); // with a comment
    }

    static byte[] block(boolean little, int type, Bytes body) {
        byte[] bytes = body.padded().done();
        return new Bytes(little)
                .u32(type)
                .u32(bytes.length + 12)
                .add(bytes)
                .u32(bytes.length + 12)
                .done();
    }

    static byte[] gzip(byte[] plain) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (GZIPOutputStream zip = new GZIPOutputStream(out)) {
            zip.write(plain);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toByteArray();
    }
}
