package dev.ebb.agent.capture.track;

import dev.ebb.agent.capture.packet.Packet;
import dev.ebb.common.Counts;

/** The datagrams between two UDP sockets. Side 0 spoke first. */
final class UdpConversation extends Conversation {
    private boolean news;

    UdpConversation(long serial) {
        super(serial);
    }

    void count(Packet datagram, int sender) {
        addBytes(sender, datagram.payloadBytes);
        touch(datagram.time);
        news = true;
    }

    /** Adds what was counted on another form of this exchange before the two were known to be one. */
    void add(UdpConversation other, boolean sidesSwapped) {
        if (other.news) {
            addBytes(0, other.bytesFrom(sidesSwapped ? 1 : 0));
            addBytes(1, other.bytesFrom(sidesSwapped ? 0 : 1));
            touch(other.firstActive);
            touch(other.lastActive);
            news = true;
        }
    }

    /** Takes back a datagram that was counted on two forms, unless it has been reported. */
    void uncount(Packet datagram, int sender) {
        addBytes(sender, -Math.min(datagram.payloadBytes, bytesFrom(sender)));
    }

    @Override
    Stage stage() {
        return Stage.DATAGRAMS;
    }

    @Override
    boolean hasNews() {
        return news;
    }

    @Override
    Counts take(boolean last) {
        news = false;
        return takeBytes(0, 0);
    }
}
