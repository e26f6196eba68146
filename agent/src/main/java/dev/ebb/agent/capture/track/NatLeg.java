package dev.ebb.agent.capture.track;

import dev.ebb.agent.capture.packet.FiveTuple;
import dev.ebb.agent.capture.packet.Packet;
import org.jspecify.annotations.Nullable;

/** One form of a conversation: its addresses and ports on a stretch of the way between two translations. */
final class NatLeg {
    final FiveTuple ends = new FiveTuple();

    /** Null once it has left the table. */
    @Nullable
    Conversation conversation;

    /** The conversation's side, 0 or 1, that the source of {@link #ends} stands for. */
    int sourceSide;

    /** Whether its first packet was a SYN that the capturing host sent, and that no router had passed on. */
    final boolean startedHere;

    // The highest seen in each direction; 0 if none was.
    private int sourceTtl;
    private int destinationTtl;

    NatLeg(Packet first) {
        ends.set(first.ends);
        startedHere = first.opens() && first.outgoing && (first.ttl == 64 || first.ttl == 128 || first.ttl == 255);
    }

    boolean isForward(Packet packet) {
        return ends.hasSourceOf(packet.ends);
    }

    /** The side that sent a packet in this direction. */
    int sender(boolean forward) {
        return forward ? sourceSide : 1 - sourceSide;
    }

    int sender(Packet packet) {
        return sender(isForward(packet));
    }

    FiveTuple.End end(int side) {
        return side == sourceSide ? ends.source() : ends.destination();
    }

    void noteTtl(Packet packet) {
        if (isForward(packet)) {
            sourceTtl = Math.max(sourceTtl, packet.ttl);
        } else {
            destinationTtl = Math.max(destinationTtl, packet.ttl);
        }
    }

    int ttlFrom(int side) {
        return side == sourceSide ? sourceTtl : destinationTtl;
    }
}
