package dev.ebb.agent.capture;

/** The innermost TCP segment or UDP datagram of a frame. The decoder fills the same object again and again. */
final class Packet {
    static final int FIN = 0x01;
    static final int SYN = 0x02;
    static final int RST = 0x04;
    static final int PSH = 0x08;
    static final int ACK = 0x10;

    final Ends ends = new Ends();

    long time;
    int lane;

    /** Stands for the file, interface, direction and tunnel in which it was seen. */
    int vantage;

    /** Whether several interfaces share that vantage, as in the first version of Linux cooked captures. */
    boolean vantageShared;

    /** Whether the capturing host is known to have sent it, rather than received it from another. */
    boolean outgoing;

    int ttl;

    /** The IPv4 identification or the IPv6 flow label, both of which NAT keeps. */
    int id;

    int payloadBytes;

    /** What else NAT keeps: TCP's timestamp option or a hash of UDP's first bytes. 0 if there is none. */
    int stamp;

    int flags;
    int seq;
    int ack;

    boolean has(int flag) {
        return (flags & flag) != 0;
    }

    /** Whether it is the first segment of a handshake. */
    boolean opens() {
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
