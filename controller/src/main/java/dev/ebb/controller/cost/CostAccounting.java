package dev.ebb.controller.cost;

import dev.ebb.common.Span;
import dev.ebb.common.Throttle;
import dev.ebb.common.Times;
import dev.ebb.controller.nodes.NodePlanner;
import dev.ebb.controller.nodes.StoppedPods;
import dev.ebb.controller.request.RequestRefused;
import dev.ebb.controller.totals.Amounts;
import dev.ebb.controller.totals.DailyTotals;
import dev.ebb.controller.totals.MemoryArchive;
import dev.ebb.controller.totals.TotalsArchive;
import dev.ebb.controller.totals.TotalsLedger;
import dev.ebb.controller.totals.TotalsSample;
import dev.ebb.controller.totals.TotalsSample.Line;
import dev.ebb.controller.usage.UsageProfiles;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.kube.KubeClients;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Period;
import dev.ebb.v1.Prices;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Meters the cluster each minute, adds that to the daily totals, and gives the reports their data. Any thread may call it. */
public final class CostAccounting {
    private static final Logger LOG = LoggerFactory.getLogger(CostAccounting.class);
    private static final Duration METER_EVERY = Duration.ofMinutes(1);
    private static final Duration STORE_EVERY = Duration.ofMinutes(5);

    /** After a sleep has ended, which nothing else could tell again, and after a failure. */
    private static final Duration STORE_SOON = Duration.ofSeconds(30);

    /** By then a watch has told of a sleep's start or end. */
    private static final Duration WATCH_LAG = Duration.ofSeconds(10);

    /** A longer stretch is not measured, as pods that ended in it may be forgotten. */
    private static final Duration LONGEST_SAMPLE = Duration.ofMinutes(10);

    /** While the totals can't be stored, the oldest lines past this many are dropped, and their time reads as unobserved. */
    private static final int MAX_UNSTORED_LINES = 300_000;

    /** {@code prices} are those of the resources for which a node states none. */
    public record Settings(PriceList prices, String currency) {
        public static final Settings NONE = new Settings(PriceList.NONE, "");
    }

    private record Unstored(
            List<TotalsSample> samples, @Nullable Instant meteredTo, Instant sleepsSince) {}

    private final Inventory inventory;
    private final UsageProfiles profiles;
    private final Supplier<ClusterFacts> facts;
    private final Supplier<Set<Peer>> idle;
    private final InstantSource clock;
    private final SleepLog sleeps;
    private final Throttle warnings = new Throttle(Duration.ofMinutes(10));

    /** The most that each pool's pods have requested on {@link #peakDay}. */
    private final Map<String, Amounts> peaks = new HashMap<>();

    private LocalDate peakDay = LocalDate.MIN;
    private Instant triedAt;
    private boolean failing;
    private volatile TotalsLedger ledger;
    private volatile Settings settings = Settings.NONE;
    private volatile Unstored unstored = new Unstored(List.of(), null, Instant.MIN);
    private volatile List<Line> latest = List.of();

    /** {@code idle} tells the workloads that a rule could stop, and that nobody uses. */
    public CostAccounting(
            Inventory inventory,
            UsageProfiles profiles,
            Supplier<ClusterFacts> facts,
            Supplier<Set<Peer>> idle,
            InstantSource clock) {
        this.inventory = inventory;
        this.profiles = profiles;
        this.facts = facts;
        this.idle = idle;
        this.clock = clock;
        sleeps = new SleepLog(inventory, clock);
        triedAt = clock.instant();
        ledger = new TotalsLedger(new MemoryArchive(), clock);
    }

    /** Has it keep its totals in this archive, and follow the cluster's rules. Before the first step. */
    public void open(TotalsArchive archive, Settings settings) {
        ledger = new TotalsLedger(archive, clock);
        this.settings = settings;
        facts().followRules(sleeps::changed);
    }

    private boolean isReady() {
        return inventory.isSynced() && facts().isSynced();
    }

    /** Call it every few seconds, on a thread that may wait for the archive. */
    public synchronized void step() {
        Instant now = clock.instant();
        if (!isReady()) {
            return;
        }
        if (!(unstored.meteredTo instanceof Instant last)
                || !last.plus(METER_EVERY).isAfter(now)) {
            meter(now);
        }
        if (!triedAt.plus(failing || sleeps.hasEnded() ? STORE_SOON : STORE_EVERY)
                .isAfter(now)) {
            store(now.minus(WATCH_LAG));
        }
    }

    /** Stores all that it knows, as before this replica ends or another one starts. */
    public synchronized void flush() {
        if (isReady()) {
            Instant now = clock.instant();
            meter(now);
            store(now);
        }
    }

    private void meter(Instant now) {
        TotalsSample pods = pods(unstored, now);
        if (pods.span().first().isBefore(now)) {
            latest = Stream.concat(pods.lines().stream(), sleeps.sample(now, now).lines().stream())
                    .filter(line -> !line.span().last().isBefore(now))
                    .toList();
        }
        List<TotalsSample> samples = new ArrayList<>(unstored.samples);
        samples.add(new TotalsSample(pods.source(), pods.span(), pods.lines(), neededAtNewPeak(pods)));
        while (samples.size() > 1
                && samples.stream().mapToInt(each -> each.lines().size() + 10).sum() > MAX_UNSTORED_LINES) {
            samples.removeFirst();
        }
        unstored = new Unstored(List.copyOf(samples), now, unstored.sleepsSince);
    }

    private TotalsSample pods(Unstored state, Instant now) {
        Instant from = Times.later(Objects.requireNonNullElse(state.meteredTo, now), now.minus(LONGEST_SAMPLE));
        Span span = new Span(from, now);
        sleeps.note(inventory.podsSince(from), facts().namespaceLabels());
        List<Line> lines = new PodMeter(inventory, profiles, span).measure(facts(), idle.get(), settings.prices);
        return new TotalsSample(TotalsSample.Source.PODS, span, lines, Map.of());
    }

    /** Packing takes a while, so it is done only when a pool's requests are higher than before on this day. */
    private Map<String, Integer> neededAtNewPeak(TotalsSample sample) {
        Instant now = sample.span().last();
        if (!sample.span().first().isBefore(now)) {
            return Map.of();
        }
        if (!peakDay.equals(DailyTotals.dayOf(now))) {
            peakDay = DailyTotals.dayOf(now);
            peaks.clear();
        }
        Map<String, Amounts> before = Map.copyOf(peaks);
        inventory.podsSince(now).stream()
                .collect(Collectors.toMap(
                        pod -> inventory.poolOf(pod.node()),
                        pod -> Amounts.of(pod.requests(), pod.placement().gpus())
                                .counting(1),
                        Amounts::plus))
                .forEach((pool, requested) -> peaks.merge(pool, requested, (most, next) -> most.with(next, Math::max)));
        return peaks.equals(before) ? Map.of() : planner().needed(Pod::requests, Set.of());
    }

    private void store(Instant sleepsUntil) {
        triedAt = clock.instant();
        Instant until = Times.later(sleepsUntil, unstored.sleepsSince);
        List<TotalsSample> samples = new ArrayList<>(unstored.samples);
        samples.add(sleeps.sample(unstored.sleepsSince, until));
        try {
            ledger.add(samples);
            unstored = new Unstored(List.of(), unstored.meteredTo, until);
            sleeps.stored(until);
            failing = false;
        } catch (IOException e) {
            failing = true;
            if (warnings.allows(triedAt)) {
                LOG.warn("can't store the daily totals ({}); they are kept in memory", KubeClients.cause(e));
            }
        }
    }

    /** The days of a period, up to this moment. {@code override} has the prices that come before all others. */
    public PricedDays days(Period period, Prices override) {
        if (!isReady()) {
            throw new RequestRefused(RequestRefused.Reason.NOT_READY, "the controller has not listed the cluster yet");
        }
        Unstored state = unstored;
        Instant now = clock.instant();
        List<TotalsSample> samples = new ArrayList<>(state.samples);
        samples.add(pods(state, now));
        samples.add(sleeps.sample(state.sleepsSince, now));
        return new PricedDays(
                ledger, samples, Days.of(period, ledger.firstDay(), now), settings, PriceList.of(override));
    }

    /** Those of the nodes that there are now. */
    public PoolPrices prices(Prices override) {
        Instant now = clock.instant();
        PriceList usual = settings.prices;
        return PoolPrices.of(
                new PodMeter(inventory, profiles, new Span(now, now)).measureNodes(usual),
                usual,
                PriceList.of(override));
    }

    public String currency() {
        return settings.currency;
    }

    /** What lasted to the end of the last minute that was metered. */
    public List<Line> latest() {
        return latest;
    }

    public List<StoppedPods> asleep() {
        return sleeps.asleep();
    }

    public NodePlanner planner() {
        return new NodePlanner(inventory, facts().volumes(), facts().namespaceLabels(), clock.instant());
    }

    ClusterFacts facts() {
        return facts.get();
    }
}
