package dev.ebb.agent.capture.track;

import dev.ebb.agent.capture.file.Frame;
import dev.ebb.agent.flow.Flow;
import dev.ebb.common.Counts;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What passes between two sockets, which are called side 0 and side 1 as it may not be known which is the client. */
abstract sealed class Conversation permits TcpConversation, UdpConversation {
    static final int UNKNOWN = -1;
    static final long NEVER = -1;

    /** What it is doing, which decides how long it is kept in silence. */
    enum Stage {
        CLOSED(10 * Frame.SECOND),
        DATAGRAMS(30 * Frame.SECOND), // as conntrack does, after which the same ports may lead to another backend
        ATTEMPT(130 * Frame.SECOND), // Linux repeats a SYN for 127 s
        OPEN(Long.MAX_VALUE);

        final long timeout;

        Stage(long timeout) {
            this.timeout = timeout;
        }
    }

    /** In order from side 0 to side 1. */
    final List<NatLeg> legs = new ArrayList<>(1);

    /** Grows with each new conversation. */
    final long serial;

    int clientSide = UNKNOWN;

    /** Its first and latest attempt or payload. */
    long firstActive = NEVER;

    long lastActive = NEVER;

    // The table's.
    @Nullable
    Stage filedUnder;

    long filedAt;

    // The reporter's.
    @Nullable
    Flow flow;

    String hostname = "";
    boolean reported;
    long dueAt = NEVER;

    // Not yet reported.
    private long bytesFrom0;
    private long bytesFrom1;

    Conversation(long serial) {
        this.serial = serial;
    }

    abstract Stage stage();

    /** Whether there is anything to report before its end. */
    abstract boolean hasNews();

    /** What has happened since the last call. The client's side must be known by now. */
    abstract Counts take(boolean last);

    final void touch(long time) {
        firstActive = firstActive == NEVER ? time : Math.min(firstActive, time);
        lastActive = Math.max(lastActive, time);
    }

    final void addBytes(int sender, long bytes) {
        if (sender == 0) {
            bytesFrom0 += bytes;
        } else {
            bytesFrom1 += bytes;
        }
    }

    final long bytesFrom(int sender) {
        return sender == 0 ? bytesFrom0 : bytesFrom1;
    }

    final Counts takeBytes(long connections, long open) {
        Counts counts = new Counts(connections, 0, open, bytesFrom(clientSide), bytesFrom(1 - clientSide));
        bytesFrom0 = 0;
        bytesFrom1 = 0;
        return counts;
    }

    /** The leg next to a side, which shows that side's own address and the one that it sends to. */
    final NatLeg legAt(int side) {
        return side == 0 ? legs.getFirst() : legs.getLast();
    }

    /**
     * Takes on a leg on which a packet from {@code sender} was seen later, or earlier, than on {@code anchor}. Each
     * router lowers the TTL, which orders the legs even if the clocks of two captures disagree; between equals, the order
     * of the sightings does. The leg stays as near to the anchor as that allows, as others may be used one way only.
     */
    final void insert(NatLeg leg, int sender, NatLeg anchor, boolean seenLater) {
        List<NatLeg> way = sender == 0 ? legs : legs.reversed();
        int ttl = leg.ttlFrom(sender);
        int place = way.indexOf(anchor) + (seenLater ? 1 : 0);
        for (int i = 0; i < way.size() && ttl != 0; i++) {
            int otherTtl = way.get(i).ttlFrom(sender);
            if (otherTtl > ttl || (otherTtl == ttl && seenLater)) {
                place = Math.max(place, i + 1);
            } else if (otherTtl != 0) {
                place = Math.min(place, i);
            }
        }
        way.add(place, leg);
        leg.conversation = this;
        flow = null;
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public final int hashCode() {
        return Long.hashCode(serial); // an identity hash costs a call into the JVM
    }
}
