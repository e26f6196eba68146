package dev.ebb.agent.kernel;

import dev.ebb.agent.Agent;
import dev.ebb.agent.flow.Flow;
import dev.ebb.agent.flow.Sighting;
import dev.ebb.agent.metering.CgroupTree;
import dev.ebb.agent.metering.ContainerSampler;
import dev.ebb.agent.metering.ExecSessions;
import dev.ebb.agent.table.FlowCursor;
import dev.ebb.bpf.EdgeChange;
import dev.ebb.bpf.EdgeKey;
import dev.ebb.bpf.Probe;
import dev.ebb.common.Address;
import dev.ebb.common.Counts;
import dev.ebb.common.SteadyClock;
import dev.ebb.common.Throttle;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.EdgeReport.Side;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Protocol;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An agent fed by the kernel. Counting starts when it is made; names are needed only from the first step. */
public final class KernelObserver implements AutoCloseable {
    /** How often to {@link #step}. */
    public static final Duration INTERVAL = Duration.ofSeconds(1);

    /** Received payload is counted when it is acknowledged, which Linux delays by at most this. */
    public static final Duration ACK_DELAY = Duration.ofMillis(200);

    private static final Logger LOG = LoggerFactory.getLogger(KernelObserver.class);

    /** The kernel's table as of the last step, and the running totals of {@link Probe.Losses}. */
    public record Stats(int edges, int maxEdges, long folded, long lost) {}

    private final SteadyClock clock = new SteadyClock();
    private final Probe probe;
    private final Instant attachedAt;
    private final CgroupTree cgroups;
    private final ContainerSampler meters;
    private final Agent agent;
    private final @Nullable FlowCursor[] cursors;
    private final Throttle warnings = new Throttle(Duration.ofMinutes(10));
    private volatile Stats stats;
    private Instant steppedAt;

    /** Throws a {@code ProbeFailure} if the probe can't be attached. */
    public KernelObserver(Path cgroup, Path proc, int maxEdges, String node, Inventory inventory) {
        this(Probe.attach(cgroup, maxEdges), cgroup, proc, maxEdges, node, inventory);
    }

    /** Takes over a probe that was attached with these settings. */
    public KernelObserver(Probe probe, Path cgroup, Path proc, int maxEdges, String node, Inventory inventory) {
        this.probe = probe;
        attachedAt = steppedAt = clock.instant();
        stats = new Stats(0, maxEdges, 0, 0);
        cursors = new FlowCursor[probe.slots()];
        cgroups = new CgroupTree(cgroup);
        meters = new ContainerSampler(cgroup, inventory, cgroups::directoryOf, new ExecSessions(proc));
        // Room for a second table's worth, to ride out a controller's absence.
        agent = new Agent(node, inventory, clock, 2 * maxEdges + 1024, cgroups);
    }

    public Agent agent() {
        return agent;
    }

    /** Any thread may call it. */
    public Stats stats() {
        return stats;
    }

    /** Moves what the kernel has counted into the agent. */
    public void step() {
        long nanos = System.nanoTime();
        Instant now = clock.at(nanos);
        cgroups.step(now);
        probe.poll(nanos, change -> accept(change, now));
        dropFreedCursors();
        if (meters.isDue(now)) {
            agent.sampled(meters.read(now));
        }

        Probe.Losses total = probe.losses();
        declare(
                Gap.Kind.FOLDED,
                total.folded() - stats.folded(),
                now,
                "the kernel's table is full, so remote addresses are folded together: raise --max-edges");
        declare(
                Gap.Kind.LOST,
                total.lost() - stats.lost(),
                now,
                "the kernel had no room to count some traffic: raise --max-edges, or the agent's memory limit");
        stats = new Stats(probe.edges(), stats.maxEdges(), total.folded(), total.lost());
        agent.observed(attachedAt, now.minus(ACK_DELAY));
        steppedAt = now;
    }

    private void declare(Gap.Kind kind, long count, Instant now, String detail) {
        if (count == 0) {
            return;
        }
        agent.lose(kind, count, steppedAt, now, detail);
        if (warnings.allows(now)) {
            LOG.warn(detail);
        }
    }

    // Slots are used in turn, so a cursor that was left would pin its edge until the whole table had come round.
    private void dropFreedCursors() {
        for (int slot = 0; slot < cursors.length; slot++) {
            if (cursors[slot] != null && !probe.isUsed(slot)) {
                cursors[slot] = null;
            }
        }
    }

    private void accept(EdgeChange change, Instant now) {
        FlowCursor cursor = cursors[change.slot()];
        if (cursor == null || change.isFirst()) {
            cursor = cursors[change.slot()] = new FlowCursor(flow(change.key()));
        }
        Counts counts = new Counts(
                change.connections(), change.failed(), change.open(), change.bytesToServer(), change.bytesToClient());
        Instant last = change.lastSeenNanos() == 0 ? null : clock.at(change.lastSeenNanos());
        agent.accept(new Sighting(cursor.flow, counts, clock.at(change.firstSeenNanos()), last), cursor, now);
    }

    private static Flow flow(EdgeKey key) {
        return new Flow(
                key.serverSide() ? Side.SERVER : Side.CLIENT,
                key.cgroup(),
                key.originCgroup(),
                key.kubelet(),
                new Address(key.clientHigh(), key.clientLow()),
                new Address(key.serverHigh(), key.serverLow()),
                key.port(),
                key.tcp() ? Protocol.TCP : Protocol.UDP,
                null);
    }

    @Override
    public void close() {
        probe.close();
    }
}
