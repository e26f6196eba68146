package dev.ebb.controller;

import dev.ebb.common.IgnoreRule;
import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.controller.apps.Applications;
import dev.ebb.controller.changes.PendingChanges;
import dev.ebb.controller.changes.StoredState;
import dev.ebb.controller.clockwork.ClockworkDetector;
import dev.ebb.controller.cost.CostAccounting;
import dev.ebb.controller.cost.UsageReport;
import dev.ebb.controller.diagnosis.Diagnoser;
import dev.ebb.controller.idle.CoverageTrackers;
import dev.ebb.controller.idle.IdleVerdict;
import dev.ebb.controller.idle.ObservedUseReader;
import dev.ebb.controller.ingest.AgentEdges;
import dev.ebb.controller.ingest.AgentSession;
import dev.ebb.controller.ingest.AgentSessions;
import dev.ebb.controller.ingest.EdgeAttributor;
import dev.ebb.controller.ingest.Gaps;
import dev.ebb.controller.map.EdgeFilter;
import dev.ebb.controller.map.EdgeRow;
import dev.ebb.controller.map.MapLimits;
import dev.ebb.controller.map.NetworkMap;
import dev.ebb.controller.map.SideTotals;
import dev.ebb.controller.request.RequestRefused;
import dev.ebb.controller.request.RequestValidator;
import dev.ebb.controller.usage.UsageProfiles;
import dev.ebb.controller.use.ContainerActivity;
import dev.ebb.controller.use.ObservedUse;
import dev.ebb.controller.watch.Subscription;
import dev.ebb.controller.watch.Subscriptions;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Filter;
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
import dev.ebb.v1.WatchRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;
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

    private static final Comparator<Edge> EDGE_ORDER = Comparator.comparing(Edge::getClient, Peers.ORDER)
            .thenComparing(Edge::getServer, Peers.ORDER)
            .thenComparing(edge -> new EdgeRow.Key(edge.getPort(), edge.getProtocol(), edge.getClass_()));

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
                inventory, profiles, () -> applications().idle(RequestValidator.DEFAULT_IDLE_AFTER), clock);
        samples = new SampleRecorder(inventory, usages, profiles, containers, applications.history());
        eviction = new MapEviction(map, gaps, limits, settings.retention, expiredAt);
        map.listen(clockwork::accept);
        storeAccess = new StoreAccess(lock, clock, unsaved, map, sessions, trackers, gaps, clockwork);
        if (saved != null) {
            storeAccess.restore(saved);
        }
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
        return new EdgeFilter(
                filter, workload -> costs.facts().labels(workload.getNamespace(), inventory.labels(workload)));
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

    // Edges first: a timer must never count coverage whose traffic is not yet in the map.
    private Instant refresh() {
        requireReady();
        Instant now = clock.instant();
        publish(now);
        return now;
    }

    private List<Gap> allGaps(Instant now) {
        List<Gap> all = new ArrayList<>(gaps.all());
        all.addAll(sessions.silences(now));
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
        EdgeFilter selection = filter(request.getFilter());
        GetMapResponse.Builder response = GetMapResponse.newBuilder();
        List<Edge> edges = new ArrayList<>();
        List<Peer> workloads;
        Instant now;
        synchronized (lock) {
            now = refresh();
            List<EdgeRow> rows = map.rows(selection, now);
            admit.accept(rows.size());
            rows.forEach(row -> edges.add(row.edge()));
            workloads = trackers.workloads(selection);
            response.setAsOf(Times.proto(now)).addAllGaps(allGaps(now));
        }
        edges.sort(EDGE_ORDER);
        workloads.sort(Peers.ORDER);
        inventory.entryPoints(now).stream().filter(selection::has).forEach(response::addEntryPoints);
        return response.addAllEdges(edges).addAllWorkloads(workloads).build();
    }

    public GetIdlenessResponse getIdleness(GetIdlenessRequest request) {
        Duration window = RequestValidator.window(request.hasIdleAfter(), request.getIdleAfter());
        Map<Peer, Idleness> answers = new HashMap<>();
        synchronized (lock) {
            Instant now = refresh();
            for (Peer workload : trackers.refresh(filter(request.getFilter()), now)) {
                if (trackers.judge(workload, window, now) instanceof IdleVerdict verdict) {
                    answers.put(workload, trackers.explain(verdict));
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
            return new WatchStream(lock, clock, subscriptions, subscription, this::snapshot);
        }
    }

    private Subscription.Snapshot snapshot(EdgeFilter selection) {
        Instant now = refresh();
        List<Peer> workloads = trackers.refresh(selection, now);
        return new Subscription.Snapshot(map.rows(selection, now), map.serial(), workloads, allGaps(now), now);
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
