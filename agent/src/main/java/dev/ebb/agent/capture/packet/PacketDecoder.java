package dev.ebb.agent.capture.packet;

import dev.ebb.agent.capture.file.Frame;
import dev.ebb.agent.capture.file.ReplayLimits;
import dev.ebb.agent.capture.file.SkipReason;
import dev.ebb.agent.dns.DnsLookup;
import java.nio.ByteBuffer;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the innermost TCP or UDP header of a frame. Sizes come from the headers, so the payload need not be there.
 *
 * <p>Each method reads the layer that starts at {@code at}, and returns why the frame is skipped, or null.
 */
public final class PacketDecoder {

    private static final int IPV4 = 0x0800;
    private static final int ARP = 0x0806;
    private static final int IPV6 = 0x86dd;
    private static final int BRIDGED_ETHERNET = 0x6558;
    private static final int TCP = 6;
    private static final int UDP = 17;
    private static final int PACKET_OUTGOING = 4;
    private static final int ARPHRD_LOOPBACK = 772;
    private static final long V4_MAPPED = 0xffff_0000_0000L;

    /** How much of a datagram's payload is hashed to know it again. */
    private static final int STAMP_BYTES = 16;

    private final Consumer<Packet> packets;
    private final BiConsumer<Packet, ByteBuffer> fromDns;
    private final Fragments fragments;
    private final Packet packet = new Packet();
    private Frame frame = new Frame();
    private int tunnels;
    private long place;

    // Of the innermost IP header so far.
    private boolean moreFragments;
    private int fragmentOffset;
    private int fragmentId;
    private int fragmentStart;

    /** {@code fromDns} is given each packet that comes from port 53, with as much of its payload as there is. */
    public PacketDecoder(Consumer<Packet> packets, BiConsumer<Packet, ByteBuffer> fromDns, Fragments fragments) {
        this.fromDns = fromDns;
        this.packets = packets;
        this.fragments = fragments;
    }

    public @Nullable SkipReason decode(Frame next) {
        if (next.time == Frame.NO_TIME) {
            return SkipReason.NO_TIME;
        }
        frame = next;
        tunnels = 0;
        place = 0;
        packet.time = frame.time;
        packet.lane = frame.lane;
        packet.outgoing = false;
        packet.vantageShared = false;
        return switch (frame.linkType) {
            case 1 -> ethernet(0);
            case 113 -> cookedV1();
            case 276 -> lacks(20) ? tooShort() : cooked(frame.i32(4), frame.u16(8), frame.u8(10), frame.u16(0), 20);
            case 12, 14, 101, 228, 229 -> ip(0);
            case 0, 108 -> loopback();
            default -> SkipReason.LINK_TYPE;
        };
    }

    private @Nullable SkipReason cookedV1() {
        packet.vantageShared = true;
        return lacks(16) ? tooShort() : cooked(0, frame.u16(2), frame.u16(0), frame.u16(14), 16);
    }

    private @Nullable SkipReason cooked(int device, int hardware, int packetType, int etherType, int at) {
        // Of the two copies of a packet on loopback, libpcap keeps the incoming one.
        packet.outgoing = packetType == PACKET_OUTGOING || hardware == ARPHRD_LOOPBACK;
        packet.vantageShared &= hardware != ARPHRD_LOOPBACK;
        place = (long) device << 16 | packetType;
        return etherType(etherType, at);
    }

    private @Nullable SkipReason loopback() {
        if (lacks(4)) {
            return tooShort();
        }
        int word = frame.i32(0); // the address family, in the capturing host's byte order and numbering
        return switch ((word & 0xffff) == 0 ? Integer.reverseBytes(word) : word) {
            case 2, 10, 23, 24, 28, 30 -> ip(4);
            default -> SkipReason.NOT_IP;
        };
    }

    private @Nullable SkipReason ethernet(int at) {
        return lacks(at + 14) ? tooShort() : etherType(frame.u16(at + 12), at + 14);
    }

    private @Nullable SkipReason etherType(int outerType, int start) {
        int type = outerType;
        int at = start;
        for (; isVlan(type); at += 4) {
            if (lacks(at + 4)) {
                return tooShort();
            }
            place = FiveTuple.mix(place, frame.u16(at));
            type = frame.u16(at + 2);
        }
        return type == IPV4 || type == IPV6 ? ip(at) : SkipReason.NOT_IP;
    }

    private static boolean isVlan(int type) {
        return type == 0x8100 || type == 0x88a8 || type == 0x9100;
    }

    private @Nullable SkipReason ip(int at) {
        if (tunnels > ReplayLimits.MAX_TUNNELS) {
            return SkipReason.NESTED;
        }
        if (lacks(at + 20)) {
            return tooShort();
        }
        return switch (frame.u8(at) >> 4) {
            case 4 -> ipv4(at);
            case 6 -> ipv6(at);
            default -> SkipReason.MALFORMED;
        };
    }

    private @Nullable SkipReason ipv4(int at) {
        int headerBytes = (frame.u8(at) & 0xf) * 4;
        int length = frame.u16(at + 2); // 0 in a packet that the card was to cut up, or one over 64 KiB
        if (headerBytes < 20) {
            return SkipReason.MALFORMED;
        }
        packet.id = frame.u16(at + 4);
        packet.ttl = frame.u8(at + 8);
        packet.ends.sourceHigh = 0;
        packet.ends.sourceLow = V4_MAPPED | Integer.toUnsignedLong(frame.i32(at + 12));
        packet.ends.destinationHigh = 0;
        packet.ends.destinationLow = V4_MAPPED | Integer.toUnsignedLong(frame.i32(at + 16));
        moreFragments = (frame.u8(at + 6) & 0x20) != 0;
        fragmentOffset = (frame.u16(at + 6) & 0x1fff) * 8;
        fragmentId = packet.id;
        fragmentStart = at + headerBytes;
        return transport(frame.u8(at + 9), at + headerBytes, length == 0 ? frame.length : at + length);
    }

    private @Nullable SkipReason ipv6(int start) {
        if (lacks(start + 40)) {
            return tooShort();
        }
        packet.id = frame.i32(start) & 0xfffff;
        packet.ttl = frame.u8(start + 7);
        packet.ends.sourceHigh = frame.i64(start + 8);
        packet.ends.sourceLow = frame.i64(start + 16);
        packet.ends.destinationHigh = frame.i64(start + 24);
        packet.ends.destinationLow = frame.i64(start + 32);
        moreFragments = false;
        fragmentOffset = 0;
        int length = frame.u16(start + 4);
        int end = length == 0 ? frame.length : start + 40 + length;
        int next = frame.u8(start + 6);
        int at = start + 40;
        while (isExtension(next) && fragmentOffset == 0) {
            if (lacks(at + 8)) {
                return tooShort();
            }
            int bytes = (frame.u8(at + 1) + 1) * 8;
            if (next == 0 && length == 0 && frame.u16(at + 2) == 0xc204) { // a jumbogram's length
                end = start + 40 + Math.clamp(frame.i32(at + 4), 0, Frame.MAX_BYTES);
            } else if (next == 43 && frame.u8(at + 3) > 0 && bytes >= 24 && !lacks(at + bytes)) {
                finalDestination(at, bytes);
            } else if (next == 44) {
                bytes = 8;
                moreFragments = (frame.u8(at + 3) & 1) != 0;
                fragmentOffset = frame.u16(at + 2) & ~7;
                fragmentId = frame.i32(at + 4);
                fragmentStart = at + 8;
            } else if (next == 51) {
                bytes = (frame.u8(at + 1) + 2) * 4;
            }
            next = frame.u8(at);
            at += bytes;
        }
        // A later fragment names only the first header of the whole, behind which TCP may follow.
        return transport(isExtension(next) ? TCP : next, at, end);
    }

    /** Hop-by-hop options, routing, fragment, authentication, destination options. */
    private static boolean isExtension(int next) {
        return next == 0 || next == 43 || next == 44 || next == 51 || next == 60;
    }

    /** While a routing header has segments left, the IPv6 header holds only the next hop. */
    private void finalDestination(int at, int bytes) {
        int type = frame.u8(at + 2);
        if (type == 0 || type == 2 || type == 4) {
            int address = type == 4 ? at + 8 : at + bytes - 16; // segment routing lists them backwards
            packet.ends.destinationHigh = frame.i64(address);
            packet.ends.destinationLow = frame.i64(address + 8);
        }
    }

    private @Nullable SkipReason transport(int protocol, int at, int end) {
        if (end < at) {
            return SkipReason.MALFORMED;
        }
        if (protocol != TCP && protocol != UDP && protocol != 4 && protocol != 41) {
            return SkipReason.NOT_TCP_OR_UDP;
        }
        if (fragmentOffset > 0) {
            // UDP and a tunnelled IP header give their whole length in the first fragment. TCP does not.
            if (protocol == TCP && !moreFragments) {
                fragments.last(packet, fragmentId, fragmentOffset + end - at, packets);
            }
            return null;
        }
        if (protocol == TCP) {
            return tcp(at, end);
        }
        if (protocol == UDP) {
            return udp(at, end);
        }
        tunnels++;
        return ip(at);
    }

    private @Nullable SkipReason tcp(int at, int end) {
        if (lacks(at + 14)) {
            return tooShort();
        }
        int headerBytes = (frame.u8(at + 12) >> 4) * 4;
        if (headerBytes < 20 || (end < at + headerBytes && !moreFragments)) {
            return SkipReason.MALFORMED;
        }
        ports(true, at);
        packet.seq = frame.i32(at + 4);
        packet.ack = frame.i32(at + 8);
        packet.flags = frame.u8(at + 13);
        packet.payloadBytes = Math.max(0, end - at - headerBytes);
        packet.stamp = timestamp(at + 20, Math.min(at + headerBytes, frame.kept));
        payload(at + headerBytes);
        if (moreFragments) {
            fragments.first(packet, fragmentId, at + headerBytes - fragmentStart, packets);
        } else {
            packets.accept(packet);
        }
        return null;
    }

    private int timestamp(int start, int end) {
        int at = start;
        while (at + 6 <= end && frame.u8(at) != 0) {
            if (frame.u8(at) == 8) {
                return frame.i32(at + 2);
            }
            at += frame.u8(at) == 1 ? 1 : Math.max(2, frame.u8(at + 1));
        }
        return 0;
    }

    private @Nullable SkipReason udp(int at, int end) {
        if (lacks(at + 8)) {
            return tooShort();
        }
        int length = frame.u16(at + 4) == 0 ? end - at : frame.u16(at + 4);
        if (length < 8 || (at + length > end && !moreFragments)) {
            return SkipReason.MALFORMED;
        }
        int port = frame.u16(at + 2);
        int body = at + 8;
        boolean vxlan = port == 4789 || port == 8472;
        if ((vxlan || port == 6081) && length >= 8 + 8 + 20) {
            // A client may have such a port by chance, so what follows has to look the part too.
            if (lacks(body + 8)) {
                return tooShort();
            }
            int inner = body + 8 + (vxlan ? 0 : (frame.u8(body) & 0x3f) * 4);
            int type = vxlan ? BRIDGED_ETHERNET : frame.u16(body + 2);
            boolean marked = vxlan ? (frame.u8(body) & 0x08) != 0 : frame.u8(body) >> 6 == 0;
            if (marked && frame.u8(body + 7) == 0 && isTunnelled(type, inner)) {
                tunnels++;
                return type == BRIDGED_ETHERNET ? ethernet(inner) : ip(inner);
            }
        }
        ports(false, at);
        packet.flags = 0;
        packet.payloadBytes = length - 8;
        packet.stamp = 0;
        int stop = Math.min(Math.min(body + STAMP_BYTES, frame.kept), Math.min(at + length, end));
        for (int i = body; i < stop; i++) {
            packet.stamp = packet.stamp * 0x01000193 + frame.u8(i);
        }
        payload(body);
        packets.accept(packet);
        return null;
    }

    private void payload(int at) {
        if (packet.ends.sourcePort == DnsLookup.PORT && packet.payloadBytes > 0) {
            fromDns.accept(packet, frame.slice(at, at + packet.payloadBytes));
        }
    }

    private boolean isTunnelled(int type, int inner) {
        if (type != BRIDGED_ETHERNET) {
            return type == IPV4 || type == IPV6;
        }
        if (lacks(inner + 14)) {
            return frame.length >= inner + 14;
        }
        int innerType = frame.u16(inner + 12);
        return innerType == IPV4 || innerType == IPV6 || innerType == ARP || isVlan(innerType);
    }

    private void ports(boolean tcp, int at) {
        packet.ends.tcp = tcp;
        packet.ends.sourcePort = frame.u16(at);
        packet.ends.destinationPort = frame.u16(at + 2);
        packet.vantage =
                (int) FiveTuple.mix(place, (long) frame.device << 32 | frame.lane << 16 | tunnels << 8 | packet.ttl);
    }

    private boolean lacks(int bytes) {
        return frame.kept < bytes;
    }

    private SkipReason tooShort() {
        return frame.kept < frame.length && frame.kept < Frame.KEPT_BYTES ? SkipReason.SNAPPED : SkipReason.MALFORMED;
    }
}
