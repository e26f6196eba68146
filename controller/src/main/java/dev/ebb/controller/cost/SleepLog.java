package dev.ebb.controller.cost;

import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.PodFootprint;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.api.rule.Savings;
import dev.ebb.api.rule.WakerCost;
import dev.ebb.common.Span;
import dev.ebb.common.Times;
import dev.ebb.controller.nodes.StoppedPods;
import dev.ebb.controller.totals.Account;
import dev.ebb.controller.totals.Amounts;
import dev.ebb.controller.totals.Category;
import dev.ebb.controller.totals.TotalsSample;
import dev.ebb.controller.totals.TotalsSample.Line;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sleeps that are under way, and those that have ended and are not stored yet. Any thread may call it. */
final class SleepLog {
    /** How far back a sleep that was found under way is counted. */
    private static final Duration REACH = Duration.ofDays(35);

    private record Key(String rule, Category category, Instant from) {}

    /** {@code to} is {@link Instant#MAX} while it lasts. */
    private record Sleep(String namespace, List<StoppedPods> stopped, Instant to) {}

    private final Inventory inventory;
    private final InstantSource clock;
    private final Map<Key, Sleep> sleeps = new HashMap<>();

    /** By UID. The inventory forgets a pod sooner than an outage may end. */
    private final Map<String, Pod> wakers = new HashMap<>();

    /** Kept while they have a sleep, which may outlast them. */
    private final Map<String, Map<String, String>> namespaceLabels = new HashMap<>();

    SleepLog(Inventory inventory, InstantSource clock) {
        this.inventory = inventory;
        this.clock = clock;
    }

    synchronized void changed(@Nullable Rule before, @Nullable Rule after) {
        follow(Category.SLEEP, RuleStatus::saved, before, after);
        follow(Category.DRY_RUN, RuleStatus::wouldHaveSaved, before, after);
    }

    private void follow(
            Category category, Function<RuleStatus, Savings> savings, @Nullable Rule before, @Nullable Rule after) {
        Savings next = after == null ? null : savings.apply(after.status());
        if (before != null
                && savings.apply(before.status()) instanceof Savings last
                && last.asOf() instanceof Instant from
                && (next == null || !from.equals(next.asOf()))) {
            // A status says how long a sleep has lasted, however late the watch tells of it.
            Instant to = next == null
                    ? clock.instant()
                    : from.plusMillis(Math.round(Math.clamp(next.hours() - last.hours(), 0, 1e6) * 3.6e6));
            sleeps.computeIfPresent(
                    new Key(before.uid(), category, from), (_, sleep) -> new Sleep(sleep.namespace, sleep.stopped, to));
        }
        if (after != null && next != null && next.asOf() instanceof Instant from) {
            sleeps.put(
                    new Key(after.uid(), category, from),
                    new Sleep(after.namespace(), stopped(after, next), Instant.MAX));
        }
    }

    /** A rule in DryRun records no footprints, and neither did one that has slept since an earlier release. */
    private List<StoppedPods> stopped(Rule rule, Savings savings) {
        List<StoppedPods> recorded = new ArrayList<>();
        for (Member member : rule.status().workloads()) {
            if (member.footprint() instanceof PodFootprint footprint && member.replicas() > 0 && !member.isCronJob()) {
                recorded.add(new StoppedPods(
                        member.peer(rule.namespace()), member.replicas(), footprint, member.podLabels()));
            }
        }
        if (!recorded.isEmpty()) {
            return recorded;
        }
        Peer whole = Kind.RULE.peer(rule.namespace(), rule.name());
        return List.of(rule.status().workloads().stream()
                .flatMap(member -> inventory.runningPods(member.peer(rule.namespace())).stream())
                .findFirst()
                .map(pod -> new StoppedPods(
                        whole, 0, Footprints.of(savings.freed(), pod.workload(), inventory), pod.labels()))
                .orElseGet(() -> new StoppedPods(whole, 0, PodFootprint.of(savings.freed(), 0, ""), Map.of())));
    }

    /** The workloads that are asleep now. */
    synchronized List<StoppedPods> asleep() {
        return sleeps.entrySet().stream()
                .filter(each -> each.getKey().category == Category.SLEEP
                        && each.getValue().to.equals(Instant.MAX))
                .flatMap(each -> each.getValue().stopped.stream())
                .filter(each -> each.pods() > 0)
                .toList();
    }

    synchronized boolean hasEnded() {
        return sleeps.values().stream().anyMatch(sleep -> !sleep.to.equals(Instant.MAX));
    }

    /** Call it at least every few minutes. */
    synchronized void note(List<Pod> pods, Map<String, Map<String, String>> labels) {
        wakers.values().removeIf(pod -> !pod.life().ended() && inventory.pod(pod.uid()) == null);
        wakers.replaceAll((uid, pod) -> Objects.requireNonNullElse(inventory.pod(uid), pod));
        pods.stream()
                .filter(pod ->
                        Installation.isWaker(pod.workload()) && !pod.node().isEmpty())
                .forEach(pod -> wakers.put(pod.uid(), pod));
        namespaceLabels
                .keySet()
                .retainAll(Stream.concat(
                                sleeps.values().stream().map(Sleep::namespace),
                                wakers.values().stream().map(Pod::namespace))
                        .collect(Collectors.toSet()));
        namespaceLabels.putAll(labels);
    }

    /** All that is known of the time from {@code since}, which may be {@link Instant#MIN}. */
    synchronized TotalsSample sample(Instant since, Instant until) {
        AccountLabels labels = new AccountLabels(namespaceLabels);
        List<Line> lines = new ArrayList<>();
        Map<String, RangeSet<Instant>> wouldNeedWaker = new HashMap<>();
        sleeps.forEach((key, sleep) -> {
            for (StoppedPods each : sleep.stopped) {
                lines.add(new Line(
                        Account.of(each.workload(), each.footprint().pool()),
                        labels.of(sleep.namespace, each.labels()),
                        key.category,
                        new Span(key.from, sleep.to),
                        Amounts.of(each.footprint().requests(), each.footprint().gpus())
                                .counting(1.0 / sleep.stopped.size())));
            }
            if (key.category == Category.DRY_RUN) {
                // A namespace's rules share one waker.
                RangeSet<Instant> had = wouldNeedWaker.computeIfAbsent(sleep.namespace, _ -> TreeRangeSet.create());
                Line last = lines.getLast();
                Range<Instant> range = Range.closedOpen(key.from, sleep.to);
                had.complement()
                        .subRangeSet(range)
                        .asRanges()
                        .forEach(each -> lines.add(new Line(
                                last.account(),
                                last.labels(),
                                Category.DRY_RUN,
                                new Span(each.lowerEndpoint(), each.upperEndpoint()),
                                Amounts.of(WakerCost.REQUESTS, 0).times(-1))));
                had.add(range);
            }
        });
        Map<String, Map<String, String>> ofSleepers = new HashMap<>();
        lines.stream()
                .filter(line -> line.category() == Category.SLEEP)
                .forEach(line -> ofSleepers.merge(
                        line.account().namespace(),
                        line.labels(),
                        (one, other) -> Maps.difference(one, other).entriesInCommon()));
        // A waker counts against the labels that all of its namespace's sleepers share.
        wakers.values()
                .forEach(pod -> lines.add(new Line(
                        Account.of(pod.workload(), inventory.poolOf(pod.node())),
                        labels.of(pod.namespace(), ofSleepers.getOrDefault(pod.namespace(), Map.of())),
                        Category.WAKER,
                        new Span(pod.life().from(), pod.life().until()),
                        Amounts.of(pod.requests(), 0))));
        Instant earliest = lines.stream().map(line -> line.span().first()).reduce(until, Times::earlier);
        Instant from = since.equals(Instant.MIN) ? Times.later(earliest, until.minus(REACH)) : since;
        return new TotalsSample(TotalsSample.Source.SLEEPS, new Span(from, until), lines, Map.of());
    }

    /** Forgets what had ended by this time. */
    synchronized void stored(Instant until) {
        sleeps.values().removeIf(sleep -> !sleep.to.isAfter(until));
        wakers.values().removeIf(pod -> !pod.life().until().isAfter(until));
    }
}
