package dev.ebb.bpf;

import static dev.ebb.bpf.Layout.EDGE;
import static dev.ebb.bpf.Layout.offset;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import me.bechberger.ebpf.bpf.raw.Lib;
import org.jspecify.annotations.Nullable;

/**
 * The reader's side of {@code table.h}. A slot is retired in two steps. First its key leaves the index and its
 * generation rises, so that no hook finds it again. A hook that had found it may still add to it, so it is read for a
 * while longer, and only then cleared and freed.
 */
final class Slots {
    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(5);
    private static final long QUIET_WHEN_FULL_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long DRAIN_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final int GENERATION = (int) offset(EDGE, "generation");
    private static final int LIVE = (int) offset(EDGE, "live");
    private static final int LAST_SEEN = (int) offset(EDGE, "last_seen_ns");
    private static final int TO_SERVER = (int) offset(EDGE, "bytes_to_server");
    private static final int TO_CLIENT = (int) offset(EDGE, "bytes_to_client");
    private static final int CONNECTIONS = (int) offset(EDGE, "connections");
    private static final int FAILED = (int) offset(EDGE, "failed");
    private static final int ADOPTED = (int) offset(EDGE, "adopted");
    private static final int CLOSED = (int) offset(EDGE, "closed");
    private static final int FIRST_SEEN = (int) offset(EDGE, "first_seen_ns");
    private static final int FIRST_FINGERPRINT = (int) offset(EDGE, "first_fingerprint");
    private static final int LAST_FINGERPRINT = (int) offset(EDGE, "last_fingerprint");
    private static final int KEY = (int) offset(EDGE, "key");
    private static final int BYTES = (int) EDGE.byteSize();

    /** A live slot as it was last read. */
    private static final class Seen {
        final EdgeKey key;
        long connections;
        long failed;
        long open;
        long toServer;
        long toClient;
        long lastSeenNanos;
        long changedNanos;
        boolean told;
        boolean retired;
        long retiredNanos;

        Seen(EdgeKey key, long nowNanos) {
            this.key = key;
            this.changedNanos = nowNanos;
        }
    }

    private final int ordinary;
    private final MemorySegment table;

    /** The same memory. Without the optimising compiler, a buffer is read several times as fast as a segment. */
    private final ByteBuffer numbers;

    private final MemorySegment slotNumber;
    private final int index;
    private final int freeQueue;
    private final int spareQueue;
    private final @Nullable Seen[] seen;
    private int used;

    /** Sizes the maps of an object that is not loaded yet. */
    static void size(BpfObject object, int maxEdges) {
        object.resize("edges", maxEdges + spare(maxEdges));
        object.resize("edge_index", maxEdges + spare(maxEdges));
        object.resize("free_slots", maxEdges);
        object.resize("spare_slots", spare(maxEdges));
    }

    private static int spare(int maxEdges) {
        return Math.max(64, maxEdges / 8);
    }

    Slots(BpfObject object, int maxEdges, Arena arena) {
        ordinary = maxEdges;
        seen = new Seen[maxEdges + spare(maxEdges)];
        table = Libc.map(object.descriptor("edges"), (long) seen.length * BYTES, arena);
        numbers = table.asByteBuffer().order(ByteOrder.nativeOrder());
        slotNumber = arena.allocate(JAVA_INT);
        index = object.descriptor("edge_index");
        freeQueue = object.descriptor("free_slots");
        spareQueue = object.descriptor("spare_slots");
        for (int slot = 0; slot < seen.length; slot++) {
            numbers.putInt(slot * BYTES + GENERATION, 1);
            enqueue(slot);
        }
    }

    int length() {
        return seen.length;
    }

    int used() {
        return used;
    }

    boolean isUsed(int slot) {
        return seen[slot] != null;
    }

    void poll(long nowNanos, Consumer<EdgeChange> changes) {
        long quietNanos = used > ordinary - ordinary / 8 ? QUIET_WHEN_FULL_NANOS : QUIET_NANOS;
        for (int slot = 0; slot < seen.length; slot++) {
            int at = slot * BYTES;
            if (numbers.getInt(at + LIVE) == 0) {
                continue;
            }
            VarHandle.acquireFence();
            Seen edge = seen[slot];
            if (edge == null) {
                edge = seen[slot] = new Seen(EdgeKey.read(key(at)), nowNanos);
                used++;
            }
            read(at, edge, nowNanos, changes);
            if (edge.retired) {
                if (nowNanos - edge.retiredNanos >= DRAIN_NANOS) {
                    free(slot);
                }
            } else if (edge.open <= 0 && nowNanos - edge.changedNanos >= quietNanos) {
                retire(at, edge, nowNanos);
            }
        }
    }

    // In the reverse of the order in which the probe writes: no close is read without its open, and no count
    // without its time.
    private void read(int at, Seen edge, long nowNanos, Consumer<EdgeChange> changes) {
        long closed = numbers.getLong(at + CLOSED);
        VarHandle.acquireFence();
        long connections = numbers.getLong(at + CONNECTIONS);
        long open = connections + numbers.getLong(at + ADOPTED) - closed;
        long failed = numbers.getLong(at + FAILED);
        long toServer = numbers.getLong(at + TO_SERVER);
        long toClient = numbers.getLong(at + TO_CLIENT);
        VarHandle.acquireFence();
        long lastSeenNanos = numbers.getLong(at + LAST_SEEN);
        if (lastSeenNanos == edge.lastSeenNanos
                && connections == edge.connections
                && open == edge.open
                && failed == edge.failed
                && toServer == edge.toServer
                && toClient == edge.toClient) {
            return;
        }
        changes.accept(new EdgeChange(
                edge.key,
                at / BYTES,
                !edge.told,
                connections - edge.connections,
                failed - edge.failed,
                open - edge.open,
                toServer - edge.toServer,
                toClient - edge.toClient,
                numbers.getLong(at + FIRST_SEEN),
                lastSeenNanos,
                numbers.getLong(at + FIRST_FINGERPRINT),
                numbers.getLong(at + LAST_FINGERPRINT)));
        edge.told = true;
        edge.connections = connections;
        edge.failed = failed;
        edge.open = open;
        edge.toServer = toServer;
        edge.toClient = toClient;
        edge.lastSeenNanos = lastSeenNanos;
        edge.changedNanos = nowNanos;
    }

    private void retire(int at, Seen edge, long nowNanos) {
        if (Lib.bpf_map_delete_elem(index, key(at)) == 0) { // else the next poll tries again
            int next = numbers.getInt(at + GENERATION) + 1;
            numbers.putInt(at + GENERATION, next == 0 ? 1 : next);
            edge.retired = true;
            edge.retiredNanos = nowNanos;
        }
    }

    private void free(int slot) {
        table.asSlice((long) slot * BYTES + LIVE, BYTES - LIVE).fill((byte) 0);
        seen[slot] = null;
        used--;
        enqueue(slot);
    }

    private void enqueue(int slot) {
        slotNumber.set(JAVA_INT, 0, slot);
        int result =
                Lib.bpf_map_update_elem(slot < ordinary ? freeQueue : spareQueue, MemorySegment.NULL, slotNumber, 0);
        if (result != 0) {
            throw new IllegalStateException("the kernel refused a free slot: errno " + -result);
        }
    }

    private MemorySegment key(int at) {
        return table.asSlice((long) at + KEY, Layout.EDGE_KEY.byteSize());
    }
}
