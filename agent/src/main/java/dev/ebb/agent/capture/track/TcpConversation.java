package dev.ebb.agent.capture.track;

import static dev.ebb.agent.capture.packet.Packet.ACK;
import static dev.ebb.agent.capture.packet.Packet.FIN;
import static dev.ebb.agent.capture.packet.Packet.PSH;
import static dev.ebb.agent.capture.packet.Packet.RST;
import static dev.ebb.agent.capture.packet.Packet.SYN;

import dev.ebb.agent.capture.packet.Packet;
import dev.ebb.common.Counts;

/**
 * A TCP connection. Bytes are the progress of sequence numbers, so a segment may be shown to it any number of times,
 * and one that the capture missed counts as soon as a later one is seen.
 */
final class TcpConversation extends Conversation {
    /** The largest window that TCP has. A sequence number further away than this is no progress. */
    private static final int MAX_WINDOW = 1 << 30;

    /** How far from its end a closed connection's stragglers may lie. */
    private static final int MAX_STRAGGLE = 1 << 24;

    private enum Phase {
        ATTEMPT,
        ESTABLISHED,
        /** Older than the capture. */
        ADOPTED
    }

    /** One direction. */
    private static final class Half {
        boolean heard;
        boolean finished;

        /** Whether {@code end} is known: where the payload that was counted ends. */
        boolean marked;

        int end;

        /** The other side's first acknowledgement, while there is no mark. */
        boolean acknowledged;

        int acknowledgedEnd;
    }

    private final Half from0 = new Half();
    private final Half from1 = new Half();
    private Phase phase;
    private int clientSeq;
    private boolean sawSyn;
    private boolean reset;
    private boolean keptAlive;
    private boolean handshakeIsNews;

    /** Its first segment came from side 0, and has yet to be passed to {@link #count}. */
    TcpConversation(long serial, Packet first) {
        super(serial);
        phase = first.has(SYN) && !first.has(RST) ? Phase.ATTEMPT : Phase.ADOPTED;
        if (phase == Phase.ATTEMPT) {
            sawSyn = first.opens();
            clientSide = sawSyn ? 0 : 1;
            clientSeq = sawSyn ? first.seq : first.ack - 1;
            mark(half(clientSide), clientSeq + 1);
            touch(first.time);
        }
    }

    boolean sawSyn() {
        return sawSyn;
    }

    boolean isAdopted() {
        return phase == Phase.ADOPTED;
    }

    /** Whether a segment on one of its legs is its own, rather than that of a new connection with the same ports. */
    boolean owns(Packet segment, int sender) {
        if (segment.has(RST)) {
            return true;
        }
        if (segment.has(SYN)) {
            if (phase == Phase.ADOPTED) {
                return false;
            }
            if (sender == clientSide) {
                return segment.seq == clientSeq;
            }
            // It may acknowledge payload in the SYN. With no ACK, both sides are opening at once.
            return segment.has(ACK) ? isWithin(segment.ack - clientSeq - 1, 1 << 16) : phase == Phase.ATTEMPT && !reset;
        }
        Half half = half(sender);
        if (!half.marked || !isClosed()) {
            return true;
        }
        int ahead = segment.seq + segment.payloadBytes - half.end;
        return ahead > -MAX_STRAGGLE && ahead <= (half.finished ? 1 : MAX_STRAGGLE);
    }

    void count(Packet segment, int sender) {
        Half half = half(sender);
        if (segment.has(RST)) {
            reset = true;
            return;
        }
        if (segment.has(SYN)) {
            reset &= phase != Phase.ATTEMPT; // the same SYN may be tried again after a reset
            if (!half.marked) {
                mark(half, segment.seq + 1);
            }
        } else if (phase == Phase.ATTEMPT) {
            if (!completesHandshake(segment, sender)) {
                return;
            }
            phase = Phase.ESTABLISHED;
            handshakeIsNews = true;
            reset = false;
            touch(segment.time);
        }
        half.heard = true;
        Half other = half(1 - sender);
        if (!other.marked && !other.acknowledged && segment.has(ACK)) {
            other.acknowledged = true;
            other.acknowledgedEnd = segment.ack;
            if (phase == Phase.ESTABLISHED && sender == clientSide && segment.seq == clientSeq + 1) {
                mark(other, segment.ack); // the SYN-ACK was missed
            }
        }
        if (segment.payloadBytes > 0 || segment.has(FIN)) {
            advance(half, segment, sender);
        }
        half.finished |= segment.has(FIN);
    }

    /** Anything that the client sends in sequence does, and anything but a SYN-ACK that acknowledges its SYN. */
    private boolean completesHandshake(Packet segment, int sender) {
        int position = sender == clientSide ? segment.seq : segment.ack;
        return segment.has(ACK) && isWithin(position - clientSeq - 1, MAX_STRAGGLE);
    }

    private void advance(Half half, Packet segment, int sender) {
        int start = segment.seq + (segment.has(SYN) ? 1 : 0);
        int end = start + segment.payloadBytes;
        if (!half.marked) {
            // A keep-alive may repeat one old byte. Real data is pushed, and has not been acknowledged yet.
            boolean keepAlive = segment.payloadBytes == 1
                    && (!segment.has(PSH | FIN) || (half.acknowledged && half.acknowledgedEnd == end));
            mark(half, keepAlive ? end : start);
            keptAlive |= keepAlive;
        } else if (!isWithin(start - half.end + MAX_WINDOW, Integer.MAX_VALUE)) {
            mark(half, start);
        }
        int progress = end - half.end;
        if (progress > 0 && !half.finished) {
            half.end = end;
            addBytes(sender, progress);
            touch(segment.time);
        }
    }

    private static void mark(Half half, int end) {
        half.marked = true;
        half.end = end;
    }

    private static boolean isWithin(int distance, int limit) {
        return distance >= 0 && distance < limit;
    }

    private Half half(int side) {
        return side == 0 ? from0 : from1;
    }

    private boolean isClosed() {
        if (phase == Phase.ADOPTED) { // the other FIN may have come before the capture
            return reset || from0.finished || from1.finished;
        }
        // A capture may hold one direction only.
        return reset || ((from0.finished || !from0.heard) && (from1.finished || !from1.heard));
    }

    boolean isOpen() {
        return phase != Phase.ATTEMPT
                && !isClosed()
                // A lone ACK may be the last of a connection that has closed, so it takes more to show life.
                && (lastActive != NEVER || keptAlive || (from0.heard && from1.heard));
    }

    @Override
    Stage stage() {
        if (isClosed()) {
            return Stage.CLOSED;
        }
        return isOpen() ? Stage.OPEN : Stage.ATTEMPT;
    }

    @Override
    boolean hasNews() {
        return phase != Phase.ATTEMPT && (handshakeIsNews || bytesFrom(0) > 0 || bytesFrom(1) > 0);
    }

    /** Whether its end is worth a report of its own. */
    boolean endsWithNews() {
        return phase == Phase.ATTEMPT || keptAlive || isOpen();
    }

    /** Ends it unseen: its ports were taken again, or there is no room to follow it. */
    void abandon() {
        reset = true;
    }

    @Override
    Counts take(boolean last) {
        if (phase == Phase.ATTEMPT) {
            return Counts.ZERO.withFailed(last ? 1 : 0);
        }
        long connections = handshakeIsNews ? 1 : 0;
        handshakeIsNews = false;
        return takeBytes(connections, last && isOpen() ? 1 : 0);
    }
}
