package dev.ebb.agent.capture.packet;

import dev.ebb.agent.capture.file.CaptureStats;
import dev.ebb.agent.capture.file.Frame;
import dev.ebb.common.Address;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds the length of a fragmented TCP segment from its first and last fragments, which may come in any order. */
public final class Fragments {
    /** As long as Linux waits for the rest. */
    private static final long TIMEOUT = 30 * Frame.SECOND;

    private record Key(Address source, Address destination, int id) {}

    /** The first fragment and the size of its headers or, with no packet, the size of the whole. */
    private record Half(@Nullable Packet first, int bytes, long time) {}

    private final SequencedMap<Key, Half> halves = new LinkedHashMap<>();
    private final int limit;
    private final CaptureStats stats;

    public Fragments(int limit, CaptureStats stats) {
        this.limit = limit;
        this.stats = stats;
    }

    /** Passes on what the first fragment carries at once, and the whole segment when its length is known. */
    void first(Packet packet, int id, int headerBytes, Consumer<Packet> packets) {
        Packet whole = packet.copy();
        packet.flags &= ~Packet.FIN;
        packets.accept(packet);
        join(packet, id, new Half(whole, headerBytes, packet.time), packets);
    }

    void last(Packet packet, int id, int totalBytes, Consumer<Packet> packets) {
        join(packet, id, new Half(null, totalBytes, packet.time), packets);
    }

    private void join(Packet packet, int id, Half half, Consumer<Packet> packets) {
        Key key = new Key(
                packet.ends.source().address(), packet.ends.destination().address(), id);
        Half other = halves.remove(key);
        if (other != null && Math.abs(half.time - other.time) < TIMEOUT) {
            Half head = half.first == null ? other : half;
            Half tail = half.first == null ? half : other;
            if (head.first instanceof Packet whole && tail.first == null) {
                whole.payloadBytes = Math.max(whole.payloadBytes, tail.bytes - head.bytes);
                whole.time = half.time;
                packets.accept(whole);
                return;
            }
        }
        halves.put(key, half);
        if (halves.size() > limit) {
            long time = halves.pollFirstEntry().getValue().time;
            if (half.time - time < TIMEOUT) {
                stats.lose(
                        "more than " + limit + " fragmented segments were incomplete at once; bytes may be missing",
                        1,
                        time,
                        half.time);
            }
        }
    }
}
