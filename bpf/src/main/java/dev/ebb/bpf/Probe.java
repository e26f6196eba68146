package dev.ebb.bpf;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import me.bechberger.ebpf.bpf.raw.Lib;
import org.jspecify.annotations.Nullable;

/** The probe, counting the traffic of a cgroup and all below it until it is closed. For one thread at a time. */
public final class Probe implements AutoCloseable {
    public static final int DEFAULT_MAX_EDGES = 16_384;

    /**
     * Running totals.
     *
     * @param folded connections and datagrams counted under a folded address, as the table was full
     * @param lost events that could not be counted at all
     * @param dnsAnswers those that came faster than they were taken
     */
    public record Losses(long folded, long lost, long dnsAnswers) {}

    /** {@code copiesDnsAnswers} is the only setting under which a payload is read. */
    public record Settings(int maxEdges, boolean copiesDnsAnswers) {
        public static final Settings DEFAULT = new Settings(DEFAULT_MAX_EDGES, false);
    }

    private static final long FOLDED = Layout.offset(Layout.LOSSES, "folded");
    private static final long LOST = Layout.offset(Layout.LOSSES, "lost");
    private static final long DNS_ANSWERS = Layout.offset(Layout.LOSSES, "dns_answers");

    private final BpfObject object;
    private final Arena arena;
    private final Slots slots;
    private final MemorySegment losses;

    private final Settings settings;
    private final @Nullable DnsAnswerRing dnsAnswers;

    private Probe(BpfObject object, Arena arena, Settings settings) {
        this.settings = settings;
        this.object = object;
        this.arena = arena;
        this.slots = new Slots(object, settings.maxEdges, arena);
        this.losses = Libc.map(object.descriptor("losses"), Layout.LOSSES.byteSize(), arena);
        this.dnsAnswers = settings.copiesDnsAnswers ? new DnsAnswerRing(object, arena) : null;
    }

    /** Loads the probe and attaches it, or throws a {@link ProbeFailure}. */
    public static Probe attach(Path cgroup, Settings settings) {
        Machine machine = Machine.current();
        machine.requireLinux();
        CgroupRoot.require(cgroup);
        machine.requireCapabilities();
        boolean top = CgroupRoot.isTop(cgroup);
        Probe probe = load(machine, settings, top ? CgroupRoot.id(cgroup) : 0);
        try {
            // No hook sees a connection start before the one that sees it end is there.
            // Only older connections need the release hook, and those are in the cgroups that exist by then.
            probe.object.attach("sockops", cgroup);
            for (Path each : top ? CgroupRoot.children(cgroup) : List.of(cgroup)) {
                probe.object.attach("release", each);
            }
            for (String hook : List.of("create", "ingress", "egress")) {
                probe.object.attach(hook, cgroup);
            }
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

    static Probe load(Machine machine, Settings settings, long cgroupWithoutRelease) {
        Libbpf.load();
        BpfObject object = new BpfObject();
        Arena arena = Arena.ofShared();
        try {
            Slots.size(object, settings.maxEdges);
            if (settings.copiesDnsAnswers) {
                DnsAnswerRing.size(object);
            }
            object.configure(constants(settings, cgroupWithoutRelease, arena));
            object.load(machine);
            return new Probe(object, arena, settings);
        } catch (RuntimeException e) {
            arena.close();
            object.close();
            throw e;
        }
    }

    private static MemorySegment constants(Settings settings, long cgroupWithoutRelease, Arena arena) {
        MemorySegment constants = arena.allocate(Layout.SETTINGS);
        Map.of(
                        "loaded_ns", System.nanoTime(),
                        "cgroup_without_release", cgroupWithoutRelease,
                        "copies_dns_answers", settings.copiesDnsAnswers ? 1L : 0L,
                        "lacks_coarse_clock", lacks(Lib.BPF_PROG_TYPE_CGROUP_SKB(), Lib.BPF_FUNC_ktime_get_coarse_ns()),
                        "lacks_netns_in_sockops", lacks(Lib.BPF_PROG_TYPE_SOCK_OPS(), Lib.BPF_FUNC_get_netns_cookie()))
                .forEach((field, value) -> constants.set(JAVA_LONG, Layout.offset(Layout.SETTINGS, field), value));
        return constants;
    }

    /** The kernel is asked, as its version says little where a vendor backports. */
    private static long lacks(int programType, int helper) {
        return Lib.libbpf_probe_bpf_helper(programType, helper, MemorySegment.NULL) == 0 ? 1 : 0;
    }

    /** Hands over each edge that has changed since the last poll, and retires quiet ones. */
    public void poll(long nowNanos, Consumer<EdgeChange> changes) {
        slots.poll(nowNanos, changes);
    }

    /** Those that have come since the last call. */
    public List<DnsAnswer> takeDnsAnswers() {
        return dnsAnswers == null ? List.of() : dnsAnswers.take();
    }

    public Settings settings() {
        return settings;
    }

    /** Whether a slot held an edge after the last poll. */
    public boolean isUsed(int slot) {
        return slots.isUsed(slot);
    }

    public Losses losses() {
        return new Losses(
                losses.get(JAVA_LONG, FOLDED), losses.get(JAVA_LONG, LOST), losses.get(JAVA_LONG, DNS_ANSWERS));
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
        if (dnsAnswers != null) {
            dnsAnswers.close();
        }
        arena.close();
        object.close();
    }
}
