package dev.ebb.controller;

import dev.ebb.common.IgnoreRule;
import dev.ebb.controller.apps.Applications;
import dev.ebb.controller.changes.PendingChanges;
import dev.ebb.controller.changes.StoredState;
import dev.ebb.controller.clockwork.ClockworkDetector;
import dev.ebb.controller.cost.ClusterFacts;
import dev.ebb.controller.cost.CostAccounting;
import dev.ebb.controller.cost.UsageReport;
import dev.ebb.controller.diagnosis.Diagnoser;
import dev.ebb.controller.idle.CoverageTrackers;
import dev.ebb.controller.idle.ObservedUseReader;
import dev.ebb.controller.ingest.AgentEdges;
import dev.ebb.controller.ingest.AgentSession;
import dev.ebb.controller.ingest.AgentSessions;
import dev.ebb.controller.ingest.EdgeAttributor;
import dev.ebb.controller.ingest.Gaps;
import dev.ebb.controller.map.EdgeFilter;
import dev.ebb.controller.map.MapLimits;
import dev.ebb.controller.map.NetworkMap;
import dev.ebb.controller.map.SideTotals;
import dev.ebb.controller.request.RequestRefused;
import dev.ebb.controller.request.RequestValidator;
import dev.ebb.controller.totals.TotalsArchive;
import dev.ebb.controller.usage.UsageProfiles;
import dev.ebb.controller.use.ContainerActivity;
import dev.ebb.controller.use.ObservedUse;
import dev.ebb.controller.watch.Subscription;
import dev.ebb.controller.watch.Subscriptions;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.NamespaceLabels;
import dev.ebb.v1.Filter;
import dev.ebb.v1.Gap;
import dev.ebb.v1.GetUsageRequest;
import dev.ebb.v1.GetUsageResponse;
import dev.ebb.v1.Hello;
import dev.ebb.v1.Peer;
import dev.ebb.v1.WatchRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reports in; the map, the idle timers and their changes out. It has no thread, socket or file of its own, and any
 * thread may call it. Bad requests are met with a {@link RequestRefused}.
 */
public final class Controller implements Observations {

    static final int MAX_CONSUMERS = 256;

    /** With its edge, its shares of the agents' totals, the deltas and the inventory, and room for the collector. */
    private static final int HEAP_BYTES_PER_HALF = 1_000;

    private static final Duration SILENCES_EVERY = Duration.ofSeconds(1);
    private static final Duration EXPIRE_EVERY = Duration.ofSeconds(10);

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

    /** {@code maxHalves} is as in {@link MapLimits}. */
    public record Settings(Duration retention, List<IgnoreRule> ignored, int maxHalves) {
        public static final Settings DEFAULT = new Settings(Duration.ofDays(7), List.of());

        public Settings(Duration retention, List<IgnoreRule> ignored) {
            this(retention, ignored, Math.clamp(Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_HALF, 1, 5_000_000));
        }
    }

    /** Guards the map, the sessions, the timers and the subscriptions. */
    private final Object lock = new Object();

    private final Inventory inventory;
    private final InstantSource clock;
    private final Settings settings;
    private final MapLimits limits;
    private final StoreAccess storeAccess;
    private final NetworkMap map;
    private final Gaps gaps;
    private final EdgeAttributor attributor;
    private final AgentSessions sessions;
    private final CoverageTrackers trackers;
    private final Applications applications;
    private final Subscriptions subscriptions;
    private final UsageProfiles profiles;
    private final ContainerActivity containers = new ContainerActivity();
    private final ObservedUseReader usages;
    private final ClockworkDetector clockwork;
    private final CostAccounting costs;
    private final SampleRecorder samples;
    private final MapEviction eviction;
    private final MapQueries mapQueries;
    private volatile ClusterFacts facts = ClusterFacts.NONE;
    private Instant announcedAt = Instant.MIN;
    private Instant expiredAt;

    /** A controller that keeps nothing beyond its own life. */
    public Controller(Inventory inventory, InstantSource clock, Settings settings) {
        this(inventory, clock, settings, null);
    }

    public Controller(Inventory inventory, InstantSource clock, Settings settings, @Nullable StoredState saved) {
        this.inventory = inventory;
        this.clock = clock;
        this.settings = settings;
        limits = new MapLimits(settings.maxHalves);
        expiredAt = clock.instant();
        subscriptions = new Subscriptions(clock);
        profiles = new UsageProfiles(inventory, limits.maxContainers());
        PendingChanges changes = new PendingChanges(saved != null);
        AgentEdges agentEdges = new AgentEdges();
        StoreAccess.Unsaved unsaved = new StoreAccess.Unsaved(changes, SideTotals.newTable(), agentEdges.table);
        changes.track(unsaved.halves());
        changes.track(unsaved.ledger());
        map = new NetworkMap(unsaved.halves(), inventory, subscriptions::changed, () -> subscriptions.size() > 0);
        gaps = new Gaps(changes, subscriptions::tell);
        attributor = new EdgeAttributor(inventory, settings.ignored, agentEdges, map, gaps, limits);
        sessions = new AgentSessions(inventory, attributor, gaps, changes);
        trackers = new CoverageTrackers(inventory, sessions, map, changes, settings.retention, subscriptions::removed);
        clockwork = new ClockworkDetector(
                limits.maxFollowedHalves(),
                (side, failed, last, regular) -> applications().history().use(side, failed, last, regular));
        usages = new ObservedUseReader(inventory, map, trackers, containers, clockwork);
        applications = new Applications(
                inventory, clock, settings.retention, new ApplicationSource(lock, map, trackers, usages, clock));
        costs = new CostAccounting(
                inventory,
                profiles,
                () -> facts,
                () -> applications().idle(RequestValidator.DEFAULT_IDLE_AFTER),
                clock);
        samples = new SampleRecorder(inventory, usages, profiles, containers, applications.history());
        eviction = new MapEviction(map, gaps, limits, settings.retention, expiredAt);
        mapQueries = new MapQueries(this, lock, inventory, map, trackers, gaps, sessions);
        map.listen(clockwork::accept);
        storeAccess = new StoreAccess(lock, clock, unsaved, map, sessions, trackers, gaps, clockwork);
        if (saved != null) {
            storeAccess.restore(saved);
        }
    }

    /** Gives it what it needs of a cluster beyond the inventory, before its first step. */
    public void connect(ClusterFacts facts, TotalsArchive archive, CostAccounting.Settings pricing) {
        this.facts = facts;
        costs.open(archive, pricing);
    }

    public StoreAccess storeAccess() {
        return storeAccess;
    }

    @Override
    public boolean isReady() {
        return inventory.isSynced();
    }

    void requireReady() {
        if (!isReady()) {
            throw new RequestRefused(RequestRefused.Reason.NOT_READY, "the controller has not listed the cluster yet");
        }
    }

    /** Opens a stream of one agent's reports. */
    public ReportStream ingest(Hello hello) {
        synchronized (lock) {
            RequestValidator.hello(hello);
            requireReady();
            AgentSession session = sessions.of(hello.getNode(), clock.instant());
            ReportStream stream = new ReportStream(
                    lock,
                    clock,
                    session,
                    edges -> sessions.hasRoomFor(edges, limits.maxAgentEdges()),
                    round -> samples.add(session.node, round, refresh()));
            session.open(stream, hello.getRun(), clock.instant());
            return stream;
        }
    }

    /** Does all that time alone calls for. */
    public void step() {
        stepMap();
        stepHistories();
    }

    /** Steps the map and the timers, and wakes the consumers that have news. Call it several times a second. */
    public void stepMap() {
        List<Subscription> woken;
        synchronized (lock) {
            Instant now = clock.instant();
            if (isReady() && !expiredAt.plus(EXPIRE_EVERY).isAfter(now)) {
                expire(now);
            }
            publish(now);
            subscriptions.stepped(trackers.step(now), now);
            if (!announcedAt.plus(SILENCES_EVERY).isAfter(now)) {
                announcedAt = now;
                sessions.announceSilences(now, subscriptions::tell);
            }
            woken = subscriptions.withNews();
        }
        woken.forEach(each -> each.wake.run());
    }

    /** Call it every second or more often. In a large cluster it may take seconds. */
    public void stepHistories() {
        if (isReady()) {
            applications.step();
            profiles.step(clock.instant());
        }
    }

    public MapQueries mapQueries() {
        return mapQueries;
    }

    /** Where to ask about applications. */
    public ApplicationQueries applicationQueries() {
        return new ApplicationQueries(this, applications, () -> new Diagnoser(inventory, this::usage, clock.instant()));
    }

    @Override
    public UsageProfiles profiles() {
        return profiles;
    }

    public GetUsageResponse getUsage(GetUsageRequest request) {
        requireReady();
        return new UsageReport(inventory, profiles, costs.asleep(), costs.prices(request.getPrices()))
                .of(filter(request.getFilter())::has, clock.instant())
                .setCurrency(costs.currency())
                .build();
    }

    public EdgeFilter filter(Filter filter) {
        var _ = RequestValidator.selector(filter.getSelector());
        return new EdgeFilter(filter, workload -> facts.labels(workload.getNamespace(), inventory.labels(workload)));
    }

    public NamespaceLabels namespaces() {
        return facts;
    }

    public CostAccounting costs() {
        return costs;
    }

    public Applications applications() {
        return applications;
    }

    private void expire(Instant now) {
        expiredAt = now;
        Instant cutoff = now.minus(settings.retention);
        sessions.expire(cutoff, now);
        eviction.expire(now);
        gaps.expire(cutoff);
        clockwork.expire();
        containers.retain(trackers.workloads(), now);
        eviction.makeRoom(() -> workloadsNow(now), now);
    }

    private Set<Peer> workloadsNow(Instant now) {
        publish(now);
        trackers.refresh(EdgeFilter.ALL, now);
        return trackers.workloads();
    }

    private void publish(Instant now) {
        attributor.review(now);
        clockwork.step(now);
        map.publish(now);
    }

    /** Call it under the lock before any reading: a timer must never count coverage whose traffic is not yet in the map. */
    Instant refresh() {
        requireReady();
        Instant now = clock.instant();
        publish(now);
        return now;
    }

    public Settings settings() {
        return settings;
    }

    /** Opens a stream of changes. {@link #step} runs {@code wake}, which must not block, when there is more to poll. */
    public WatchStream watch(WatchRequest request, Runnable wake) {
        synchronized (lock) {
            Duration window = RequestValidator.window(request.hasIdleAfter(), request.getIdleAfter());
            requireReady();
            if (subscriptions.size() >= MAX_CONSUMERS) {
                throw new RequestRefused(
                        RequestRefused.Reason.TOO_MUCH, "a controller serves at most " + MAX_CONSUMERS + " watches");
            }
            Subscription subscription = new Subscription(filter(request.getFilter()), window, trackers, wake);
            subscriptions.add(subscription);
            return new WatchStream(lock, clock, subscriptions, subscription, mapQueries::snapshot);
        }
    }

    public void declare(Gap.Kind kind, String detail) {
        synchronized (lock) {
            gaps.extend(kind, 1, clock.instant(), detail);
        }
    }

    @Override
    public ObservedUse usage(Set<Peer> workloads) {
        synchronized (lock) {
            Instant now = refresh();
            return usages.of(workloads, now.minus(settings.retention), now);
        }
    }

    @Override
    public void setAsleep(Peer workload, @Nullable String rule) {
        synchronized (lock) {
            trackers.asleep.compute(workload, (_, _) -> rule);
        }
    }

    public MetricsSnapshot metricsSnapshot() {
        return new MetricsSnapshot(lock, clock, map, trackers);
    }

    public Stats stats() {
        synchronized (lock) {
            Instant now = clock.instant();
            return new Stats(
                    map.edgeCount(),
                    map.size(),
                    settings.maxHalves,
                    trackers.workloads().size(),
                    sessions.all().size(),
                    (int) sessions.all().stream()
                            .filter(each -> each.isFresh(now))
                            .count(),
                    subscriptions.size(),
                    gaps.ownCounts());
        }
    }
}
