package dev.ebb.agent.capture.packet;

/** The innermost TCP segment or UDP datagram of a frame. The decoder fills the same object again and again. */
public final class Packet {
    public static final int FIN = 0x01;
    public static final int SYN = 0x02;
    public static final int RST = 0x04;
    public static final int PSH = 0x08;
    public static final int ACK = 0x10;

    public final FiveTuple ends = new FiveTuple();

    public long time;
    public int lane;

    /** Stands for the file, interface, direction and tunnel in which it was seen. */
    public int vantage;

    /** Whether several interfaces share that vantage, as in the first version of Linux cooked captures. */
    public boolean vantageShared;

    /** Whether the capturing host is known to have sent it, rather than received it from another. */
    public boolean outgoing;

    public int ttl;

    /** The IPv4 identification or the IPv6 flow label, both of which NAT keeps. */
    public int id;

    public int payloadBytes;

    /** What else NAT keeps: TCP's timestamp option or a hash of UDP's first bytes. 0 if there is none. */
    public int stamp;

    int flags;
    public int seq;
    public int ack;

    public boolean has(int flag) {
        return (flags & flag) != 0;
    }

    /** Whether it is the first segment of a handshake. */
    public boolean opens() {
        return (flags & (SYN | ACK | RST)) == SYN;
    }

    Packet copy() {
        Packet copy = new Packet();
        copy.ends.set(ends);
        copy.time = time;
        copy.lane = lane;
        copy.vantage = vantage;
        copy.vantageShared = vantageShared;
        copy.outgoing = outgoing;
        copy.ttl = ttl;
        copy.id = id;
        copy.payloadBytes = payloadBytes;
        copy.stamp = stamp;
        copy.flags = flags;
        copy.seq = seq;
        copy.ack = ack;
        return copy;
    }
}
