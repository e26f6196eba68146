package dev.ebb.agent.capture;

import dev.ebb.common.Address;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** An IP packet to write, in the version of its addresses. For IPv6 the id is the flow label. */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Ip(Address source, Address destination, int ttl, int id, int protocol, byte[] body) {
    static final int TCP = 6;
    static final int UDP = 17;

    static byte[] udp(int sourcePort, int destinationPort, byte[] payload) {
        int length = payload.length + 8;
        return new Bytes()
                .u16(sourcePort)
                .u16(destinationPort)
                .u16(length > 0xffff ? 0 : length)
                .u16(0)
                .add(payload)
                .done();
    }

    /** A stamp of 0 leaves the timestamp option out. */
    static byte[] tcp(int sourcePort, int destinationPort, int flags, int seq, int ack, int stamp, int payloadBytes) {
        Bytes header = new Bytes().u16(sourcePort).u16(destinationPort).u32(seq).u32(ack);
        header.u8(stamp == 0 ? 0x50 : 0x80).u8(flags).u16(65535).u32(0);
        if (stamp != 0) {
            header.u32(0x0101080a).u32(stamp).u32(0);
        }
        return header.zeros(payloadBytes).done();
    }

    static int etherType(byte[] packet) {
        return packet[0] >> 4 == 4 ? 0x0800 : 0x86dd;
    }

    /** With a length of 0 if it is too long for the field. */
    byte[] bytes() {
        return source.isV4() ? v4(0, body) : v6(protocol, body);
    }

    /** Behind hop-by-hop, routing, authentication and destination headers, if it is IPv6. */
    byte[] withExtensionHeaders() {
        Bytes headers = new Bytes().u8(43).u8(0).u16(0x0104).zeros(4);
        headers.u8(51).u8(2).u8(4).u8(0).zeros(20);
        headers.u8(60).u8(4).zeros(22);
        headers.u8(protocol).u8(1).u16(0x010c).zeros(12);
        return source.isV4() ? bytes() : v6(0, headers.add(body).done());
    }

    List<byte[]> fragments(int size, int fragmentId) {
        if (body.length <= size || body.length > 65_000) {
            return List.of(bytes());
        }
        List<byte[]> fragments = new ArrayList<>();
        for (int at = 0; at < body.length; at += size) {
            byte[] part = Arrays.copyOfRange(body, at, Math.min(at + size, body.length));
            int more = at + size < body.length ? 1 : 0;
            Bytes header = new Bytes().u8(protocol).u8(0).u16(at | more).u32(fragmentId);
            fragments.add(
                    source.isV4()
                            ? v4(more << 13 | at / 8, part)
                            : v6(44, header.add(part).done()));
        }
        return fragments;
    }

    private byte[] v4(int fragment, byte[] payload) {
        int length = 20 + payload.length;
        Bytes header = new Bytes().u16(0x4500).u16(length > 0xffff ? 0 : length);
        header.u16(id).u16(fragment).u8(ttl).u8(protocol).u16(0);
        return header.u32(source.low()).u32(destination.low()).add(payload).done();
    }

    private byte[] v6(int next, byte[] payload) {
        Bytes header = new Bytes().u32(0x60000000 | id).u16(payload.length > 0xffff ? 0 : payload.length);
        header.u8(next).u8(ttl).u64(source.high()).u64(source.low());
        return header.u64(destination.high())
                .u64(destination.low())
                .add(payload)
                .done();
    }
}
