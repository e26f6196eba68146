package dev.ebb.bpf;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.function.Consumer;

/** The probe, counting the traffic of a cgroup and all below it until it is closed. For one thread at a time. */
public final class Probe implements AutoCloseable {
    public static final int DEFAULT_MAX_EDGES = 16_384;

    /**
     * Running totals.
     *
     * @param folded connections and datagrams counted under a folded address, as the table was full
     * @param lost events that could not be counted at all
     */
    public record Losses(long folded, long lost) {}

    private static final long FOLDED = Layout.offset(Layout.LOSSES, "folded");
    private static final long LOST = Layout.offset(Layout.LOSSES, "lost");

    private final BpfObject object;
    private final Arena arena;
    private final Slots slots;
    private final MemorySegment losses;

    private Probe(BpfObject object, Arena arena, int maxEdges) {
        this.object = object;
        this.arena = arena;
        this.slots = new Slots(object, maxEdges, arena);
        this.losses = Libc.map(object.descriptor("losses"), Layout.LOSSES.byteSize(), arena);
    }

    /** Loads the probe and attaches it, or throws a {@link ProbeFailure}. */
    public static Probe attach(Path cgroup, int maxEdges) {
        Machine machine = Machine.current();
        machine.requireLinux();
        CgroupRoot.require(cgroup);
        machine.requireCapabilities();
        Probe probe = load(machine, maxEdges);
        try {
            probe.object.attach(cgroup);
            return probe;
        } catch (RuntimeException e) {
            probe.close();
            throw e;
        }
    }

    /** Runs what it can of {@link #attach} with no privilege and no libbpf, so that its classes can be archived. */
    public static void rehearse() {
        Machine.current();
        Libc.open(Path.of(""));
        try (Arena arena = Arena.ofShared()) {
            MemorySegment memory = arena.allocate(Layout.EDGE);
            memory.set(JAVA_INT, 0, (int) memory.get(JAVA_LONG, 0));
        }
    }

    static Probe load(Machine machine, int maxEdges) {
        Libbpf.load();
        BpfObject object = new BpfObject();
        Arena arena = Arena.ofShared();
        try {
            Slots.size(object, maxEdges);
            object.load(machine);
            return new Probe(object, arena, maxEdges);
        } catch (RuntimeException e) {
            arena.close();
            object.close();
            throw e;
        }
    }

    /** Hands over each edge that has changed since the last poll, and retires quiet ones. */
    public void poll(long nowNanos, Consumer<EdgeChange> changes) {
        slots.poll(nowNanos, changes);
    }

    /** Whether a slot held an edge after the last poll. */
    public boolean isUsed(int slot) {
        return slots.isUsed(slot);
    }

    public Losses losses() {
        return new Losses(losses.get(JAVA_LONG, FOLDED), losses.get(JAVA_LONG, LOST));
    }

    /** How many slots the table has, its spare ones included. */
    public int slots() {
        return slots.length();
    }

    /** How many slots of the table were in use at the last poll. */
    public int edges() {
        return slots.used();
    }

    @Override
    public void close() {
        arena.close();
        object.close();
    }
}
