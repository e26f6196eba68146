package dev.ebb.controller;

import dev.ebb.controller.apps.Applications;
import dev.ebb.controller.usage.Profiles;
import dev.ebb.controller.usage.UsageReport;
import dev.ebb.controller.use.ContainerActivity;
import dev.ebb.controller.use.Usage;
import dev.ebb.inventory.Container;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.ContainerSample;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Gap;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.GetIdlenessResponse;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.GetUsageRequest;
import dev.ebb.v1.GetUsageResponse;
import dev.ebb.v1.Hello;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Peer;
import dev.ebb.v1.ReportRequest;
import dev.ebb.v1.ReportResponse;
import dev.ebb.v1.WatchRequest;
import dev.ebb.v1.WatchResponse;
import dev.ebb.wire.Peers;
import dev.ebb.wire.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reports in; the map, the idle timers and their changes out. It has no thread, socket or file of its own, and any
 * thread may call it. Bad requests are met with a {@link Refusal}.
 */
public final class Controller implements Usage.Source {
    public static final Duration DEFAULT_IDLE_AFTER = Duration.ofMinutes(15);

    static final int MAX_CONSUMERS = 256;

    /** With its edge, its shares of the ledgers, the postings and the inventory, and room for the collector. */
    private static final int HEAP_BYTES_PER_HALF = 1_400;

    private static final Duration SILENCES_EVERY = Duration.ofSeconds(1);
    private static final Duration EXPIRE_EVERY = Duration.ofSeconds(10);

    private static final Comparator<Edge> EDGE_ORDER = Comparator.comparing(Edge::getClient, Peers.ORDER)
            .thenComparing(Edge::getServer, Peers.ORDER)
            .thenComparing(edge -> new Row.Key(edge.getPort(), edge.getProtocol(), edge.getClass_()));

    /**
     * How large things are now.
     *
     * @param halves the sides of edges that the map holds, of at most {@code maxHalves}
     * @param agents the nodes that have reported within the retention
     * @param freshAgents those that vouch for their node now
     * @param losses the events in the gaps that are the controller's own, since it started
     */
    public record Stats(
            int edges,
            int halves,
            int maxHalves,
            int workloads,
            int agents,
            int freshAgents,
            int consumers,
            Map<Gap.Kind, Long> losses) {}

    /** Past {@code maxHalves}, of which an edge has one or two, new addresses are folded and the oldest edges dropped. */
    public record Settings(Duration retention, List<IgnoreRule> ignored, int maxHalves) {
        public static final Settings DEFAULT = new Settings(Duration.ofDays(7), List.of());

        public Settings(Duration retention, List<IgnoreRule> ignored) {
            this(retention, ignored, Math.clamp(Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_HALF, 1, 5_000_000));
        }

        /** How many edges all agents together may hold. Agents count by pod, and the map by workload. */
        int maxAgentEdges() {
            return Math.max(maxHalves + maxHalves / 4, 100_000);
        }

        /** How many of the halves may have a bare address. Those cost the most, and must not crowd out the others. */
        int maxAddressHalves() {
            return Math.max(maxHalves / 4, 1_000);
        }
    }

    private final Inventory inventory;
    private final InstantSource clock;
    private final Settings settings;
    private final Changes changes;
    private final NetworkMap map;
    private final Gaps gaps;
    private final Postings postings;
    private final Reporters reporters;
    private final Timers timers;
    private final Applications applications;
    private final Subscriptions subscriptions;
    private final Profiles profiles;
    private final ContainerActivity containers = new ContainerActivity();
    private final Usages usages;
    private Instant announcedAt = Instant.MIN;
    private Instant mapExpiredAt;
    private Instant expiredAt;

    /** A controller that keeps nothing beyond its own life. */
    public Controller(Inventory inventory, InstantSource clock, Settings settings) {
        this(inventory, clock, settings, null);
    }

    Controller(Inventory inventory, InstantSource clock, Settings settings, @Nullable Saved saved) {
        this.inventory = inventory;
        this.clock = clock;
        this.settings = settings;
        expiredAt = mapExpiredAt = clock.instant();
        subscriptions = new Subscriptions(clock);
        profiles = new Profiles(inventory);
        changes = new Changes(saved != null);
        map = new NetworkMap(changes.halves, inventory, subscriptions::changed);
        gaps = new Gaps(changes, subscriptions::tell);
        postings = new Postings(inventory, new Naming(inventory, settings.ignored), map, gaps, settings);
        reporters = new Reporters(inventory, postings, gaps, changes);
        timers = new Timers(inventory, reporters, map, changes, settings.retention, subscriptions::removed);
        usages = new Usages(inventory, map, timers, containers);
        applications = new Applications(
                inventory, clock, settings.retention, new ApplicationSource(this, map, timers, usages, clock));
        map.listen((half, change, last) -> ApplicationSource.post(applications.history(), half, change, last));
        if (saved != null) {
            saved.agents()
                    .forEach(row -> reporters.of(row.node(), row.heardAt()).restore(row));
            saved.pods().forEach(row -> reporters.of(row.node(), expiredAt).restore(row));
            saved.gaps().forEach(gaps::restore);
            timers.restore(saved);
        }
    }

    void restore(Saved.HalfRow row) {
        map.restore(row);
    }

    void restore(Saved.LedgerRow row) {
        reporters.of(row.node(), expiredAt).ledger.restore(row);
    }

    /** Whether the cluster has been listed, without which no report can be named and no answer is whole. */
    public boolean isReady() {
        return inventory.isSynced();
    }

    void requireReady() {
        if (!isReady()) {
            throw new Refusal(Refusal.Reason.NOT_READY, "the controller has not listed the cluster yet");
        }
    }

    /** Opens a stream of one agent's reports. */
    public synchronized Ingest ingest(Hello hello) {
        Checks.hello(hello);
        requireReady();
        Ingest ingest = new Ingest(reporters.of(hello.getNode(), clock.instant()));
        ingest.reporter.open(ingest, hello.getRun(), clock.instant());
        return ingest;
    }

    public final class Ingest implements AutoCloseable {
        private final Reporter reporter;

        private Ingest(Reporter reporter) {
            this.reporter = reporter;
        }

        public void accept(ReportRequest report) {
            List<Call> calls = Checks.report(report);
            synchronized (Controller.this) {
                reporter.accept(
                        this,
                        report,
                        calls,
                        edges -> reporters.hasRoomFor(edges, settings.maxAgentEdges()),
                        clock.instant());
                if (report.getSamplesCount() > 0) {
                    Instant now = refresh();
                    report.getSamplesList().forEach(sample -> add(reporter.node, sample, now));
                }
            }
        }

        public ReportResponse response() {
            synchronized (Controller.this) {
                return ReportResponse.newBuilder()
                        .setTime(Times.proto(clock.instant()))
                        .setStoredRevision(reporter.storedRevision())
                        .setKeepsNames(true)
                        .build();
            }
        }

        @Override
        public void close() {
            synchronized (Controller.this) {
                reporter.close(this);
            }
        }
    }

    /** A node speaks only for its own pods. */
    private void add(String node, ContainerSample sample, Instant now) {
        if (inventory.pod(sample.getPod()) instanceof Pod pod && pod.node().equals(node)) {
            for (Container container : pod.containers()) {
                if (container.name().equals(sample.getContainer())) {
                    Instant lastTraffic = usages.lastBusy(pod.workload());
                    profiles.add(pod, container, sample, lastTraffic, now);
                    if (containers.add(
                            pod, container, sample, profiles.baseline(pod.workload(), container), lastTraffic, now)) {
                        applications.history().use(pod.workload(), now.minusMillis(sample.getSpanMillis()), now);
                    }
                }
            }
        }
    }

    /** Does what time alone calls for, and wakes the consumers that have news. Call it several times a second. */
    public void step() {
        List<Subscription> woken;
        synchronized (this) {
            Instant now = clock.instant();
            if (isReady() && !expiredAt.plus(EXPIRE_EVERY).isAfter(now)) {
                expire(now);
            }
            publish(now);
            subscriptions.stepped(timers.step(now), now);
            if (!announcedAt.plus(SILENCES_EVERY).isAfter(now)) {
                announcedAt = now;
                reporters.announceSilences(now, subscriptions::tell);
            }
            woken = subscriptions.withNews();
        }
        woken.forEach(each -> each.wake.run());
        if (isReady()) {
            applications.step();
            profiles.step(clock.instant());
        }
    }

    /** Where to ask about applications. */
    public Insight insight() {
        return new Insight(this, applications);
    }

    public Profiles profiles() {
        return profiles;
    }

    public GetUsageResponse getUsage(GetUsageRequest request) {
        requireReady();
        return new UsageReport(inventory, profiles).of(new Selection(request.getFilter())::has, clock.instant());
    }

    Applications applications() {
        return applications;
    }

    private void expire(Instant now) {
        expiredAt = now;
        Instant cutoff = now.minus(settings.retention);
        reporters.expire(cutoff, now);
        // This looks at every half, so it waits until a thousandth of them may be due.
        if (!mapExpiredAt.plus(settings.retention.dividedBy(1_000)).isAfter(now)) {
            mapExpiredAt = now;
            map.expire(cutoff);
        }
        gaps.expire(cutoff);
        containers.retain(timers.workloads(), now);
        shrink(map.addressHalves(), settings.maxAddressHalves(), Half::hasAddress, now);
        shrink(map.size(), settings.maxHalves, _ -> true, now);
    }

    private void shrink(int size, int limit, Predicate<Half> among, Instant now) {
        if (size >= limit) {
            timers.refresh(Selection.ALL, refresh());
            gaps.extend(
                    Gap.Kind.DROPPED,
                    map.dropOldest(size - limit + limit / 10, among, timers.workloads()),
                    now,
                    "the controller's map is full, so its oldest edges are dropped: shorten --retention");
        }
    }

    private void publish(Instant now) {
        postings.review(now);
        map.publish(now);
    }

    // Edges first: a timer must never count coverage whose traffic is not yet in the map.
    private Instant refresh() {
        requireReady();
        Instant now = clock.instant();
        publish(now);
        return now;
    }

    private List<Gap> allGaps(Instant now) {
        List<Gap> all = new ArrayList<>(gaps.all());
        all.addAll(reporters.silences(now));
        all.sort(Comparator.comparing((Gap gap) -> Times.instant(gap.getFrom())).thenComparing(Gap::getNode));
        return all;
    }

    public Settings settings() {
        return settings;
    }

    public GetMapResponse getMap(GetMapRequest request) {
        return getMap(request, _ -> {});
    }

    /** {@code admit} is told the number of edges before any is copied, and may refuse by throwing. */
    public GetMapResponse getMap(GetMapRequest request, IntConsumer admit) {
        Selection selection = new Selection(request.getFilter());
        GetMapResponse.Builder response = GetMapResponse.newBuilder();
        List<Edge> edges = new ArrayList<>();
        List<Peer> workloads;
        Instant now;
        synchronized (this) {
            now = refresh();
            List<Row> rows = map.rows(selection);
            admit.accept(rows.size());
            rows.forEach(row -> edges.add(row.edge()));
            workloads = timers.workloads(selection);
            response.setAsOf(Times.proto(now)).addAllGaps(allGaps(now));
        }
        edges.sort(EDGE_ORDER);
        workloads.sort(Peers.ORDER);
        inventory.entryPoints(now).stream().filter(selection::has).forEach(response::addEntryPoints);
        return response.addAllEdges(edges).addAllWorkloads(workloads).build();
    }

    public GetIdlenessResponse getIdleness(GetIdlenessRequest request) {
        Duration window = Checks.window(request.hasIdleAfter(), request.getIdleAfter());
        Map<Peer, Idleness> answers = new HashMap<>();
        synchronized (this) {
            Instant now = refresh();
            for (Peer workload : timers.refresh(new Selection(request.getFilter()), now)) {
                if (timers.judge(workload, window, now) instanceof Verdict verdict) {
                    answers.put(workload, timers.explain(verdict));
                }
            }
        }
        return GetIdlenessResponse.newBuilder()
                .addAllWorkloads(answers.entrySet().stream()
                        .sorted(Map.Entry.comparingByKey(Peers.ORDER))
                        .map(Map.Entry::getValue)
                        .toList())
                .build();
    }

    /** Opens a stream of changes. {@link #step} runs {@code wake}, which must not block, when there is more to poll. */
    public synchronized Watch watch(WatchRequest request, Runnable wake) {
        Duration window = Checks.window(request.hasIdleAfter(), request.getIdleAfter());
        requireReady();
        if (subscriptions.size() >= MAX_CONSUMERS) {
            throw new Refusal(Refusal.Reason.TOO_MUCH, "a controller serves at most " + MAX_CONSUMERS + " watches");
        }
        Subscription subscription = new Subscription(new Selection(request.getFilter()), window, timers, wake);
        subscriptions.add(subscription);
        return new Watch(subscription);
    }

    public final class Watch implements AutoCloseable {
        private final Subscription subscription;

        private Watch(Subscription subscription) {
            this.subscription = subscription;
        }

        /** The next message, or null if there is none yet. For one thread at a time. */
        public @Nullable WatchResponse poll() {
            Subscription.Snapshot snapshot;
            synchronized (Controller.this) {
                if (!subscription.needsSnapshot()) {
                    return subscription.poll(clock.instant());
                }
                Instant now = refresh();
                List<Peer> workloads = timers.refresh(subscription.selection, now);
                snapshot = new Subscription.Snapshot(
                        map.rows(subscription.selection), map.serial(), workloads, allGaps(now), now);
                subscription.begin(snapshot);
            }
            snapshot.sort();
            return poll();
        }

        @Override
        public void close() {
            synchronized (Controller.this) {
                subscriptions.remove(subscription);
            }
        }
    }

    synchronized void declare(Gap.Kind kind, String detail) {
        gaps.extend(kind, 1, clock.instant(), detail);
    }

    @Override
    public synchronized Usage usage(Set<Peer> workloads) {
        Instant now = refresh();
        return usages.of(workloads, now.minus(settings.retention), now);
    }

    /** Notes the rule that has stopped a workload, or that none has. */
    public synchronized void setAsleep(Peer workload, @Nullable String rule) {
        timers.asleep.compute(workload, (_, _) -> rule);
    }

    public Readings readings() {
        return new Readings(this, clock, map, timers);
    }

    public synchronized Stats stats() {
        Instant now = clock.instant();
        return new Stats(
                map.edgeCount(),
                map.size(),
                settings.maxHalves,
                timers.workloads().size(),
                reporters.all().size(),
                (int) reporters.all().stream().filter(each -> each.isFresh(now)).count(),
                subscriptions.size(),
                gaps.ownCounts());
    }

    /** Sets aside for the store all that it has not written yet. */
    synchronized Changes takeChanges() {
        changes.take(timers.lookedAt());
        return changes;
    }

    /** Counts everything as changed, for a store that starts empty. */
    synchronized void storeAllAgain() {
        map.storeAllAgain();
        reporters.all().forEach(Reporter::storeAllAgain);
        timers.storeAllAgain();
        gaps.storeAllAgain();
    }

    /** Lets agents know that they may drop what was taken. */
    synchronized void stored() {
        changes.agents.taken().values().stream().flatMap(Optional::stream).forEach(row -> {
            if (reporters.find(row.node()) instanceof Reporter reporter) {
                reporter.stored(row);
            }
        });
    }
}
