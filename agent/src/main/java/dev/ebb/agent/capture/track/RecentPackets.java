package dev.ebb.agent.capture.track;

import dev.ebb.agent.capture.file.Frame;
import dev.ebb.agent.capture.packet.Packet;
import org.jspecify.annotations.Nullable;

/** The latest packets by fingerprint: a ring of reused entries, each chained to the one before it in its bucket. */
final class RecentPackets {
    /** How far apart two sightings of one packet may be, which allows for the clocks of two nodes. */
    static final long WINDOW = 2 * Frame.SECOND;

    /** How far apart they may be on one host. */
    static final long HOST_WINDOW = Frame.SECOND / 100;

    private static final int MAX_STEPS = 32;

    static final class Seen {
        long fingerprint;
        long clock;
        long time;
        NatLeg leg;
        boolean forward;
        int lane;
        int vantage;
        int ttl;
        int id;
        int stamp;
        private long serial;
        private @Nullable Seen before;

        private Seen(NatLeg leg) {
            this.leg = leg;
        }

        int sender() {
            return leg.sender(forward);
        }
    }

    private final @Nullable Seen[] ring;
    private final @Nullable Seen[] buckets;
    private long added;

    RecentPackets(int size) {
        ring = new Seen[size];
        buckets = new Seen[size];
    }

    /** The entry that the next {@link #add} will overwrite. */
    @Nullable
    Seen oldest() {
        return ring[index(added)];
    }

    void add(long fingerprint, Packet packet, NatLeg leg, long clock) {
        Seen seen = oldest();
        if (seen == null) {
            seen = new Seen(leg);
            ring[index(added)] = seen;
        }
        seen.serial = added++;
        seen.fingerprint = fingerprint;
        seen.clock = clock;
        seen.time = packet.time;
        seen.leg = leg;
        seen.forward = leg.isForward(packet);
        seen.lane = packet.lane;
        seen.vantage = packet.vantage;
        seen.ttl = packet.ttl;
        seen.id = packet.id;
        seen.stamp = packet.stamp;
        seen.before = buckets[index(fingerprint)];
        buckets[index(fingerprint)] = seen;
    }

    interface Test {
        boolean matches(Seen seen, Packet packet, NatLeg leg);
    }

    /** The latest entry within the window that has the fingerprint and passes the test. */
    @Nullable
    Seen find(long fingerprint, Packet packet, NatLeg leg, long clock, Test test) {
        Seen seen = buckets[index(fingerprint)];
        long newer = added;
        // An entry that is no older than the one before it has been overwritten, and so have all behind it.
        for (int step = 0; step < MAX_STEPS && seen != null && seen.serial < newer; step++) {
            if (clock - seen.clock > WINDOW || index(seen.fingerprint) != index(fingerprint)) {
                break;
            }
            if (seen.fingerprint == fingerprint && seen.leg.conversation != null && test.matches(seen, packet, leg)) {
                return seen;
            }
            newer = seen.serial;
            seen = seen.before;
        }
        return null;
    }

    private int index(long number) {
        return (int) number & (ring.length - 1);
    }
}
