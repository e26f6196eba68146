package dev.ebb.agent.kernel;

import dev.ebb.agent.Agent;
import dev.ebb.agent.dns.DnsLookup;
import dev.ebb.agent.dns.Hostnames;
import dev.ebb.agent.flow.Flow;
import dev.ebb.agent.flow.Sighting;
import dev.ebb.agent.metering.CgroupTree;
import dev.ebb.agent.metering.ContainerSampler;
import dev.ebb.agent.metering.ExecSessions;
import dev.ebb.agent.table.FlowCursor;
import dev.ebb.bpf.DnsAnswer;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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
    public record Stats(int edges, int maxEdges, long folded, long lost, long dnsAnswers) {}

    private final SteadyClock clock = new SteadyClock();
    private final Probe probe;
    private final Instant attachedAt;
    private final CgroupTree cgroups;
    private final ContainerSampler meters;
    private final Agent agent;
    private final @Nullable FlowCursor[] cursors;
    private final List<EdgeChange> waiting = new ArrayList<>();
    private final Hostnames hostnames = new Hostnames();
    private final Throttle warnings = new Throttle(Duration.ofMinutes(10));
    private volatile Stats stats;
    private Instant steppedAt;

    /** Takes over the probe, which was attached to {@code cgroup}. */
    public KernelObserver(Probe probe, Path cgroup, Path proc, String node, Inventory inventory) {
        int maxEdges = probe.settings().maxEdges();
        this.probe = probe;
        attachedAt = steppedAt = clock.instant();
        stats = new Stats(0, maxEdges, 0, 0, 0);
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
        probe.poll(nanos, change -> read(change, now));
        // After the table, so that no connection is read without the answer that led to it.
        probe.takeDnsAnswers().forEach(answer -> read(answer, now));
        waiting.forEach(change -> accept(change, now));
        waiting.clear();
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
        if (total.dnsAnswers() > stats.dnsAnswers() && warnings.allows(now)) {
            LOG.warn("DNS answers come faster than the agent reads them, so some outside peers show as addresses");
        }
        stats = new Stats(probe.edges(), stats.maxEdges(), total.folded(), total.lost(), total.dnsAnswers());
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

    /** A new flow may tell whose another's socket is, so it waits for the rest. So does one that a DNS answer may name. */
    private void read(EdgeChange change, Instant now) {
        boolean isNew = cursors[change.slot()] == null || change.isFirst();
        if (isNew) {
            Flow flow = flow(change.key());
            cursors[change.slot()] = new FlowCursor(flow);
            agent.resolver().meet(flow, now);
        }
        if (isNew || probe.settings().copiesDnsAnswers()) {
            waiting.add(change);
        } else {
            accept(change, now);
        }
    }

    private void read(DnsAnswer answer, Instant now) {
        var socket = new Flow.Socket(answer.cgroup(), answer.netns());
        String asker = agent.resolver().askerOf(socket, new Address(answer.clientHigh(), answer.clientLow()), now);
        DnsLookup.in(answer.payload(), answer.tcp()).forEach(lookup -> hostnames.add(asker, lookup, now));
    }

    /** Only a new connection takes a later name. */
    private void findHostname(FlowCursor cursor, Counts change, Instant now) {
        Flow flow = cursor.flow;
        if (cursor.hostname.isEmpty()
                || flow.protocol() == Protocol.UDP
                || change.connections() + change.failed() > 0) {
            String name =
                    hostnames.nameOf(agent.resolver().askerOf(flow.socket(), flow.client(), now), flow.server(), now);
            cursor.hostname = name.isEmpty() ? cursor.hostname : name;
        }
    }

    private void accept(EdgeChange change, Instant now) {
        FlowCursor cursor = Objects.requireNonNull(cursors[change.slot()]);
        Counts counts = new Counts(
                change.connections(), change.failed(), change.open(), change.bytesToServer(), change.bytesToClient());
        Instant last = change.lastSeenNanos() == 0 ? null : clock.at(change.lastSeenNanos());
        if (probe.settings().copiesDnsAnswers() && cursor.flow.side() == Side.CLIENT) {
            findHostname(cursor, counts, now);
        }
        var fingerprints = new Sighting.Fingerprints(change.firstFingerprint(), change.lastFingerprint());
        agent.accept(
                new Sighting(
                        cursor.flow, counts, clock.at(change.firstSeenNanos()), last, cursor.hostname, fingerprints),
                cursor,
                now);
    }

    private static Flow flow(EdgeKey key) {
        return new Flow(
                key.serverSide() ? Side.SERVER : Side.CLIENT,
                new Flow.Socket(key.cgroup(), key.netns()),
                new Flow.Socket(key.originCgroup(), key.originNetns()),
                key.kubelet(),
                new Address(key.clientHigh(), key.clientLow()),
                new Address(key.serverHigh(), key.serverLow()),
                key.port(),
                key.tcp() ? Protocol.TCP : Protocol.UDP,
                null,
                key.clientPort());
    }

    @Override
    public void close() {
        probe.close();
    }
}
