package dev.ebb.agent;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.ebb.agent.flow.Sighting;
import dev.ebb.agent.resolve.EdgeName;
import dev.ebb.agent.resolve.LocalPods;
import dev.ebb.agent.resolve.LocalPods.LocalPod;
import dev.ebb.agent.resolve.PodCgroups;
import dev.ebb.agent.resolve.Resolver;
import dev.ebb.agent.table.EdgeTable;
import dev.ebb.agent.table.FlowCursor;
import dev.ebb.agent.table.ReportEncoder;
import dev.ebb.common.Address;
import dev.ebb.common.Counts;
import dev.ebb.common.Nanos;
import dev.ebb.common.Times;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.ContainerSample;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Heartbeat;
import dev.ebb.v1.Hello;
import dev.ebb.v1.ReportRequest;
import dev.ebb.v1.ReportResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Takes a source's sightings, names them, keeps their totals, and makes reports of them. Any thread may call it. */
public final class Agent implements Consumer<Sighting> {

    /** Each message costs as much as some hundreds of edges do. An edge with its name counts as several. */
    private static final int EDGES_PER_REPORT = 2_000;

    private static final int EDGES_PER_NAME = 4;
    private static final int FORGOTTEN_PER_REPORT = 50_000;

    /** For this long after traffic that has no owner, the pods whose containers it may have been are not vouched for. */
    private static final Duration OWNERLESS_FOR = Duration.ofMinutes(1);

    /**
     * How the agent stands.
     *
     * @param evicted the edges dropped for want of room before every controller had stored them
     * @param covered how long the node has been observed without a gap
     * @param unseenPods those of the pods whose traffic the agent can't see
     */
    public record Stats(int edges, int maxEdges, long evicted, Duration covered, int pods, int unseenPods) {}

    private final Hello hello;
    private final Inventory inventory;
    private final PodCgroups cgroups;
    private final InstantSource clock;
    private final Resolver resolver;
    private final EdgeTable table;
    private final AgentCoverage coverage = new AgentCoverage();
    private final ReportEncoder encoder = new ReportEncoder();
    private final List<Feed> feeds = new ArrayList<>();
    private List<LocalPod> pods = List.of();
    private List<ContainerSample> samples = List.of();
    private long rounds;
    private long podsVersion;
    private boolean allPodsSeen;
    private @Nullable Address ownerless;
    private Instant ownerlessUntil = Instant.MIN;

    /**
     * An agent for a source that knows no cgroups.
     *
     * @param clock the source's own
     * @param maxEdges past this many, the edges that have been quiet longest are dropped, stored or not
     */
    public Agent(String node, Inventory inventory, InstantSource clock, int maxEdges) {
        this(node, inventory, clock, maxEdges, PodCgroups.NONE);
    }

    public Agent(String node, Inventory inventory, InstantSource clock, int maxEdges, PodCgroups cgroups) {
        this.hello = Hello.newBuilder()
                .setNode(node)
                .setRun(UUID.randomUUID().toString())
                .build();
        this.inventory = inventory;
        this.cgroups = cgroups;
        this.clock = clock;
        this.resolver = new Resolver(inventory, cgroups, node);
        this.table = new EdgeTable(maxEdges, entry -> {
            coverage.forgot(entry);
            feeds.forEach(feed -> feed.forgot(entry));
        });
    }

    public Hello hello() {
        return hello;
    }

    @Override
    public void accept(Sighting sighting) {
        accept(sighting, resolver::name);
    }

    /** For a source that names its sightings itself. */
    public synchronized void accept(Sighting sighting, Function<Sighting, EdgeName> naming) {
        var _ = add(sighting, naming, clock.instant());
    }

    /** For the source's thread, before it hands over sightings. */
    public Resolver resolver() {
        return resolver;
    }

    /** Returns the edge, if it is the one that the resolver names for the flow. */
    private EdgeTable.@Nullable Entry add(Sighting sighting, Function<Sighting, EdgeName> naming, Instant now) {
        boolean echo = resolver.isEcho(sighting.flow(), sighting.time());
        if (echo) {
            if (sighting.change().failed() == 0) {
                return null;
            }
            Counts failed = Counts.ZERO.withFailed(sighting.change().failed());
            sighting = new Sighting(sighting.flow(), failed, sighting.first(), sighting.last());
        }
        if (table.nameOfClosing(sighting) instanceof EdgeName name) {
            table.add(sighting, name, now);
            return null;
        }
        EdgeTable.Entry entry = table.add(sighting, naming.apply(sighting), now);
        noteOwnerless(entry.name, sighting, now);
        return echo ? null : entry;
    }

    private void noteOwnerless(EdgeName name, Sighting sighting, Instant now) {
        if (name.ownerless() && sighting.last() != null) {
            if (ownerless == null) {
                ownerless = sighting.flow().local();
                allPodsSeen = false;
            }
            ownerlessUntil = now.plus(OWNERLESS_FOR);
        }
    }

    /** Like {@link #accept(Sighting)}, for a flow that is seen again and again. */
    public synchronized void accept(Sighting sighting, FlowCursor cursor, Instant now) {
        long version = resolver.version();
        // In a cluster the agent names by cgroup alone, so a name does not depend on the time.
        if (inventory.isLive()
                && cursor.version == version
                && sighting.change().open() == 0
                && cursor.entry instanceof EdgeTable.Entry entry
                && !entry.isForgotten()
                && entry.name.hostname().equals(sighting.hostname())) {
            table.add(sighting, entry, now);
            noteOwnerless(entry.name, sighting, now);
        } else {
            cursor.version = version;
            cursor.entry = add(sighting, resolver::name, now);
        }
    }

    /**
     * Vouches that all traffic of the node's pods between two times has been accepted, or declared lost. Without this,
     * nothing that the agent reports can make a workload idle.
     */
    public synchronized void observed(Instant from, Instant to) {
        coverage.observed(from, to);
        if (to.isAfter(ownerlessUntil)) {
            ownerless = null;
        }
        long version = resolver.version();
        if (version != podsVersion || !allPodsSeen) {
            podsVersion = version;
            pods = LocalPods.of(inventory, cgroups, hello.getNode(), ownerless);
            allPodsSeen = inventory.isLive()
                    && pods.stream().allMatch(pod -> pod.unseenBecause().isEmpty());
        }
    }

    /** Each stream that is open gets these once. One that has not sent the last ones by now never will. */
    public synchronized void sampled(List<ContainerSample> round) {
        samples = round;
        rounds++;
    }

    /** Declares a gap. {@code detail} gives the cause and the cure, and is the same for each loss of one cause. */
    public synchronized void lose(Gap.Kind kind, long count, Instant from, Instant to, String detail) {
        coverage.lose(kind, count, from, to, detail);
    }

    /** Drops the quiet edges up to a revision, which every controller has stored. */
    public synchronized void expire(long storedRevision) {
        table.expire(storedRevision, clock.instant());
    }

    /** Grows with each change to an edge. */
    public synchronized long revision() {
        return table.revision();
    }

    synchronized int edges() {
        return table.size();
    }

    public synchronized Stats stats() {
        long unseen =
                pods.stream().filter(pod -> !pod.unseenBecause().isEmpty()).count();
        return new Stats(table.size(), table.limit(), table.evicted(), coverage.length(), pods.size(), (int) unseen);
    }

    /** Starts a stream of reports, the first of which hold everything. */
    public synchronized Feed feed() {
        Feed feed = new Feed();
        feeds.add(feed);
        return feed;
    }

    /** One controller's place in the agent's state. Reports are made as they are sent, so none is ever queued. */
    public final class Feed implements AutoCloseable {
        private final Queue<Long> forgotten = new ArrayDeque<>();
        private long sentRound = rounds;
        private long sentRevision;
        private EdgeTable.@Nullable Entry lastSent;

        /** Every edge with an id up to this has been sent with its name. */
        private long namedRevision;

        private @Nullable List<LocalPod> sentPods;
        private @Nullable ReportResponse response;
        private Instant respondedAt = Instant.MIN;

        private Feed() {}

        private void forgot(EdgeTable.Entry entry) {
            if (entry.id <= sentRevision) { // an id is the edge's first revision
                forgotten.add(entry.id);
            }
        }

        public void accept(ReportResponse response) {
            synchronized (Agent.this) {
                this.response = response;
                respondedAt = clock.instant();
            }
        }

        /** The next report. It has a heartbeat once the controller is up to date. */
        public ReportRequest next() {
            try {
                return ReportRequest.parseFrom(nextEncoded().bytes());
            } catch (InvalidProtocolBufferException e) {
                throw new IllegalStateException(e);
            }
        }

        /** The same, as it goes over the wire. */
        public EncodedReport nextEncoded() {
            synchronized (Agent.this) {
                Instant now = clock.instant();
                ReportRequest.Builder report = ReportRequest.newBuilder();
                while (!forgotten.isEmpty()) {
                    if (report.getForgottenEdgesCount() == FORGOTTEN_PER_REPORT) {
                        return encode(report);
                    }
                    report.addForgottenEdges(forgotten.remove());
                }

                long nanos = Nanos.of(now);
                int room = EDGES_PER_REPORT;
                while (table.firstAfter(sentRevision, lastSent) instanceof EdgeTable.Entry entry) {
                    if (room <= 0) {
                        return encode(report);
                    }
                    boolean named = entry.id > namedRevision;
                    room -= named ? EDGES_PER_NAME : 1;
                    encoder.add(entry, named, nanos);
                    sentRevision = entry.revision;
                    lastSent = entry;
                }
                namedRevision = table.revision();
                if (sentRound != rounds) {
                    sentRound = rounds;
                    report.addAllSamples(samples);
                }
                return encode(report.setHeartbeat(heartbeat(now)));
            }
        }

        private EncodedReport encode(ReportRequest.Builder rest) {
            return new EncodedReport(encoder.finish(rest.build()), rest.hasHeartbeat());
        }

        private Heartbeat.Builder heartbeat(Instant now) {
            Heartbeat.Builder heartbeat = coverage.heartbeat(now).setRevision(table.revision());
            if (response != null) {
                heartbeat.setEcho(response.getTime()).setEchoAge(Times.age(respondedAt, now));
            }
            if (!pods.equals(sentPods)) {
                Instant coveredFrom = coverage.from() instanceof Instant from ? from : now;
                Heartbeat.Pods.Builder all = heartbeat.getPodsBuilder();
                pods.forEach(pod -> all.addPods(pod.report(coveredFrom, now)));
                sentPods = pods;
            }
            return heartbeat;
        }

        /** Hands over reports until the controller is up to date. */
        public void drain(Consumer<ReportRequest> controller) {
            ReportRequest report;
            do {
                report = next();
                controller.accept(report);
            } while (!report.hasHeartbeat());
        }

        @Override
        public void close() {
            synchronized (Agent.this) {
                feeds.remove(this);
            }
        }
    }
}
