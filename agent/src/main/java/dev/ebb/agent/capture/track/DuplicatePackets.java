package dev.ebb.agent.capture.track;

import dev.ebb.agent.capture.file.CaptureStats;
import dev.ebb.agent.capture.file.Frame;
import dev.ebb.agent.capture.packet.FiveTuple;
import dev.ebb.agent.capture.packet.Packet;
import dev.ebb.agent.capture.track.RecentPackets.Seen;
import org.jspecify.annotations.Nullable;

/**
 * Knows a packet again on another interface or in another file, by what NAT leaves alone. TCP has its sequence numbers
 * and timestamps. UDP has only its length, its first bytes and the IP header's id, so it is held to narrower times.
 */
final class DuplicatePackets {
    /** How long a bridge may take, which unlike a router leaves the TTL as it is. */
    private static final long BRIDGE_WINDOW = Frame.SECOND / 500;

    /** How close two equal datagrams are taken to be one, if nothing else can tell. */
    private static final long BLIND_WINDOW = Frame.SECOND / 5000;

    private final RecentPackets syns;
    private final RecentPackets segments;
    private final RecentPackets datagrams;
    private final CaptureStats stats;
    private final String overflow;
    private boolean severalLanes;

    /** Until when some connection that began without a SYN may still turn out to be another's translation. */
    private long unsettledUntil = -1;

    DuplicatePackets(int size, CaptureStats stats) {
        syns = new RecentPackets(size);
        segments = new RecentPackets(size);
        datagrams = new RecentPackets(size);
        this.stats = stats;
        overflow = "more than " + size + " SYNs or datagrams came within the time that a copy may take;"
                + " some may be counted twice";
    }

    /**
     * Whether a segment has nothing to tell: its connection was matched by its handshake, and no other is waiting to be.
     * Should one appear, the segments that follow will do. This spares most packets the tables.
     */
    boolean canIgnore(Packet segment, TcpConversation connection, long clock) {
        severalLanes |= segment.lane > 0;
        if (!connection.sawSyn() && !connection.reported) {
            unsettledUntil = clock + RecentPackets.WINDOW;
        }
        // Another file's clock may lag, and then what follows in this one comes too early.
        return clock > unsettledUntil && !severalLanes && !segment.has(Packet.SYN);
    }

    /** An earlier sighting of this packet in another conversation, which is then the same one, translated. */
    @Nullable
    Seen translated(Packet packet, NatLeg leg, long clock) {
        RecentPackets.Test test =
                packet.ends.tcp ? DuplicatePackets::isTranslatedSegment : DuplicatePackets::isTranslatedDatagram;
        Seen seen = table(packet).find(fingerprint(packet), packet, leg, clock, test);
        if (seen == null && packet.has(Packet.SYN) && packet.has(Packet.ACK)) {
            return syns.find(FiveTuple.mix(packet.ack - 1, 0), packet, leg, clock, DuplicatePackets::isAnswered);
        }
        return seen;
    }

    /** Whether this datagram has been counted in its own conversation. */
    boolean isCounted(Packet datagram, NatLeg leg, long clock) {
        Seen seen = datagrams.find(fingerprint(datagram), datagram, leg, clock, DuplicatePackets::isSameWay);
        if (seen == null) {
            return false;
        }
        // Equal datagrams are counted where the first of them was seen, and are copies anywhere else.
        long apart = apart(seen, datagram);
        return seen.vantage != datagram.vantage
                || (hasId(datagram) && isV4(datagram) && apart < RecentPackets.HOST_WINDOW)
                || (datagram.vantageShared && apart < BLIND_WINDOW);
    }

    void remember(Packet packet, NatLeg leg, long clock) {
        RecentPackets table = table(packet);
        severalLanes |= packet.lane > 0;
        // Any later segment can stand in for one that was forgotten, so that is no loss.
        if (table != segments
                && table.oldest() instanceof Seen oldest
                && clock - oldest.clock < (severalLanes ? RecentPackets.WINDOW : RecentPackets.HOST_WINDOW)) {
            stats.lose(overflow, 1, oldest.time, packet.time);
        }
        table.add(fingerprint(packet), packet, leg, clock);
    }

    private RecentPackets table(Packet packet) {
        if (!packet.ends.tcp) {
            return datagrams;
        }
        return packet.opens() ? syns : segments;
    }

    // A segment's length is no part of it, as offloading may cut it up between two sightings.
    private static long fingerprint(Packet packet) {
        if (!packet.ends.tcp) {
            return FiveTuple.mix((long) packet.id << 32 | packet.payloadBytes, packet.stamp);
        }
        return FiveTuple.mix(packet.seq, packet.opens() ? 0 : packet.ack);
    }

    private static boolean isTranslatedSegment(Seen seen, Packet segment, NatLeg leg) {
        if (!areApart(seen.leg, leg) || seen.stamp != segment.stamp) {
            return false;
        }
        // Two that both began with a SYN were compared then.
        if (!segment.opens() && sawSyn(seen.leg) && sawSyn(leg)) {
            return false;
        }
        if (segment.stamp != 0) {
            return true;
        }
        // Scanners and packet generators use one sequence number for many connections.
        return seen.id == segment.id
                && (seen.vantage != segment.vantage
                        || (apart(seen, segment) < BRIDGE_WINDOW
                                && seen.leg.end(seen.sender()).equals(segment.ends.source())));
    }

    /** On a bridge, a SYN may be seen only after its translation and the answer only after the reverse. */
    private static boolean isAnswered(Seen syn, Packet answer, NatLeg leg) {
        return areApart(syn.leg, leg)
                && !sawSyn(leg)
                && (syn.leg.end(syn.sender()).equals(answer.ends.destination())
                        || syn.leg.end(1 - syn.sender()).equals(answer.ends.source()));
    }

    private static boolean isTranslatedDatagram(Seen seen, Packet datagram, NatLeg leg) {
        if (!areApart(seen.leg, leg)) {
            return false;
        }
        if (seen.lane != datagram.lane) {
            return hasId(datagram) && seen.leg.end(seen.sender()).equals(datagram.ends.source());
        }
        if (seen.ttl == datagram.ttl) {
            return hasId(datagram)
                    && (seen.vantage != datagram.vantage || datagram.vantageShared)
                    && apart(seen, datagram) < BRIDGE_WINDOW;
        }
        return seen.ttl == datagram.ttl + 1
                && apart(seen, datagram) < (hasId(datagram) ? RecentPackets.WINDOW : BRIDGE_WINDOW);
    }

    private static boolean isSameWay(Seen seen, Packet datagram, NatLeg leg) {
        return !areApart(seen.leg, leg) && seen.sender() == leg.sender(datagram);
    }

    private static boolean areApart(NatLeg a, NatLeg b) {
        return a.conversation == null || !a.conversation.equals(b.conversation);
    }

    private static boolean sawSyn(NatLeg leg) {
        return leg.conversation instanceof TcpConversation connection && connection.sawSyn();
    }

    /** Senders that don't number their packets write 0, and packet generators 1. */
    private static boolean hasId(Packet packet) {
        return packet.id > 1;
    }

    /** IPv6's flow label is the same for a whole conversation. */
    private static boolean isV4(Packet packet) {
        return packet.ends.source().address().isV4();
    }

    private static long apart(Seen seen, Packet packet) {
        return Math.abs(packet.time - seen.time);
    }
}
