package dev.ebb.controller;

import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Gap;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.GetIdlenessResponse;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Hello;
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
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reports in; the map, the idle timers and their changes out. It has no thread, socket or file of its own, and any
 * thread may call it. Bad requests are met with a {@link Refusal}.
 */
public final class Controller {
    public static final Duration DEFAULT_IDLE_AFTER = Duration.ofMinutes(15);

    static final int MAX_CONSUMERS = 256;

    /** With its edge, its share of the postings, and room for the collector. */
    private static final int HEAP_BYTES_PER_HALF = 2_560;

    private static final Duration TIMERS_EVERY = Duration.ofSeconds(1);
    private static final Duration EXPIRE_EVERY = Duration.ofSeconds(10);

    /** Past {@code maxHalves}, of which an edge has one or two, new addresses are folded and the oldest edges dropped. */
    public record Settings(Duration retention, List<IgnoreRule> ignored, int maxHalves) {
        public static final Settings DEFAULT = new Settings(Duration.ofDays(7), List.of());

        public Settings(Duration retention, List<IgnoreRule> ignored) {
            this(retention, ignored, Math.clamp(Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_HALF, 1, 5_000_000));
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
    private final List<Subscription> subscriptions = new ArrayList<>();
    private Instant judgedAt = Instant.MIN;
    private Instant expiredAt;

    /** A controller that keeps nothing beyond its own life. */
    public Controller(Inventory inventory, InstantSource clock, Settings settings) {
        this(inventory, clock, settings, null);
    }

    Controller(Inventory inventory, InstantSource clock, Settings settings, @Nullable Saved saved) {
        this.inventory = inventory;
        this.clock = clock;
        this.settings = settings;
        expiredAt = clock.instant();
        changes = new Changes(saved != null);
        map = new NetworkMap(changes, inventory.isLive() ? Postings.NAME_WAIT : Duration.ZERO);
        gaps = new Gaps(changes, this::tell);
        postings = new Postings(inventory, new Naming(inventory, settings.ignored), map, gaps, settings.maxHalves);
        reporters = new Reporters(inventory, postings, gaps, changes);
        timers = new Timers(inventory, reporters, map, changes, settings.retention);
        if (saved != null) {
            saved.halves().forEach(map::restore);
            saved.agents()
                    .forEach(row -> reporters.of(row.node(), row.heardAt()).restore(row));
            saved.pods().forEach(row -> reporters.of(row.node(), expiredAt).restore(row));
            saved.ledger()
                    .forEach(row ->
                            reporters.of(row.key().node(), expiredAt).ledger.restore(row));
            saved.gaps().forEach(gaps::restore);
            timers.restore(saved);
        }
    }

    /** Whether the cluster has been listed, without which no report can be named and no answer is whole. */
    public boolean isReady() {
        return inventory.isSynced();
    }

    private void requireReady() {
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
                reporter.accept(this, report, calls, clock.instant());
            }
        }

        public ReportResponse response() {
            synchronized (Controller.this) {
                return ReportResponse.newBuilder()
                        .setTime(Times.proto(clock.instant()))
                        .setStoredRevision(reporter.storedRevision())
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

    /** Does what time alone calls for, and wakes the consumers that have news. Call it several times a second. */
    public void step() {
        List<Subscription> woken;
        synchronized (this) {
            Instant now = clock.instant();
            if (isReady() && !expiredAt.plus(EXPIRE_EVERY).isAfter(now)) {
                expire(now);
            }
            publish(now);
            if (!judgedAt.plus(TIMERS_EVERY).isAfter(now)) {
                judgedAt = now;
                timers.step(now);
                reporters.announceSilences(now, this::tell);
                subscriptions.forEach(each -> each.update(timers.judge(each.selection::has, each.window, now), now));
            }
            woken = subscriptions.stream()
                    .filter(each -> each.hasNews() || each.needsSnapshot())
                    .toList();
        }
        woken.forEach(each -> each.wake.run());
    }

    private void expire(Instant now) {
        expiredAt = now;
        Instant cutoff = now.minus(settings.retention);
        reporters.expire(cutoff, now);
        map.expire(cutoff);
        gaps.expire(cutoff);
        if (map.size() >= settings.maxHalves) {
            refresh();
            int dropped = map.shrink(settings.maxHalves - settings.maxHalves / 10, timers.workloads());
            gaps.extend(
                    Gap.Kind.DROPPED,
                    dropped,
                    now,
                    "the controller's map is full, so its oldest edges are dropped: shorten --retention");
        }
    }

    private void publish(Instant now) {
        postings.review(now);
        map.publish(now, this::tell);
    }

    // Edges first: a timer must never count coverage whose traffic is not yet in the map.
    private Instant refresh() {
        requireReady();
        Instant now = clock.instant();
        publish(now);
        timers.step(now);
        return now;
    }

    private void tell(Gap gap) {
        tell(WatchResponse.newBuilder().setGap(gap));
    }

    private void tell(WatchResponse.Builder event) {
        if (!subscriptions.isEmpty()) {
            WatchResponse timed = event.setTime(Times.proto(clock.instant())).build();
            subscriptions.forEach(each -> each.offer(timed));
        }
    }

    private List<Gap> allGaps(Instant now) {
        List<Gap> all = new ArrayList<>(gaps.all());
        all.addAll(reporters.silences(now));
        all.sort(Comparator.comparing((Gap gap) -> Times.instant(gap.getFrom())).thenComparing(Gap::getNode));
        return all;
    }

    public GetMapResponse getMap(GetMapRequest request) {
        Selection selection = new Selection(request.getFilter());
        GetMapResponse.Builder response = GetMapResponse.newBuilder();
        List<Edge> edges;
        synchronized (this) {
            requireReady();
            Instant now = clock.instant();
            publish(now);
            edges = map.edges(selection::has);
            response.setAsOf(Times.proto(now))
                    .addAllGaps(allGaps(now))
                    .addAllWorkloads(timers.workloads().stream()
                            .filter(selection::has)
                            .sorted(Peers.ORDER)
                            .toList())
                    .addAllEntryPoints(inventory.entryPoints(now).stream()
                            .filter(selection::has)
                            .toList());
        }
        edges.sort(NetworkMap.ORDER);
        return response.addAllEdges(edges).build();
    }

    public GetIdlenessResponse getIdleness(GetIdlenessRequest request) {
        Duration window = Checks.window(request.hasIdleAfter(), request.getIdleAfter());
        List<Verdict> verdicts;
        synchronized (this) {
            verdicts = timers.judge(new Selection(request.getFilter())::has, window, refresh());
        }
        verdicts.sort(Comparator.comparing(Verdict::workload, Peers.ORDER));
        return GetIdlenessResponse.newBuilder()
                .addAllWorkloads(verdicts.stream().map(Verdict::idleness).toList())
                .build();
    }

    /** Opens a stream of changes. {@link #step} runs {@code wake}, which must not block, when there is more to poll. */
    public synchronized Watch watch(WatchRequest request, Runnable wake) {
        Duration window = Checks.window(request.hasIdleAfter(), request.getIdleAfter());
        requireReady();
        if (subscriptions.size() >= MAX_CONSUMERS) {
            throw new Refusal(Refusal.Reason.TOO_MUCH, "a controller serves at most " + MAX_CONSUMERS + " watches");
        }
        Subscription subscription = new Subscription(new Selection(request.getFilter()), window, wake);
        subscriptions.add(subscription);
        return new Watch(subscription);
    }

    public final class Watch implements AutoCloseable {
        private final Subscription subscription;

        private Watch(Subscription subscription) {
            this.subscription = subscription;
        }

        /** The next message, or null if there is none yet. */
        public @Nullable WatchResponse poll() {
            synchronized (Controller.this) {
                if (subscription.needsSnapshot()) {
                    Instant now = refresh();
                    Selection selection = subscription.selection;
                    List<Edge> edges = map.edges(selection::has);
                    edges.sort(NetworkMap.ORDER);
                    List<Verdict> verdicts = timers.judge(selection::has, subscription.window, now);
                    verdicts.sort(Comparator.comparing(Verdict::workload, Peers.ORDER));
                    subscription.snapshot(edges, verdicts, allGaps(now), now);
                }
                return subscription.poll();
            }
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

    /** Moves what has changed on top of {@code unsaved}. */
    synchronized void takeChanges(Changes unsaved) {
        changes.moveTo(unsaved);
        unsaved.lookedAt = timers.lookedAt();
    }

    /** Lets agents know that they may drop what these changes hold. */
    synchronized void stored(Changes saved) {
        saved.agents.all().values().stream().flatMap(Optional::stream).forEach(row -> {
            if (reporters.find(row.node()) instanceof Reporter reporter) {
                reporter.stored(row);
            }
        });
    }
}
