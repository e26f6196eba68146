package dev.ebb.controller.apps;

import com.google.common.collect.Multimaps;
import dev.ebb.api.rule.KeepAwake;
import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.controller.cost.PriceList;
import dev.ebb.controller.use.LastUses;
import dev.ebb.controller.use.ObservedUse;
import dev.ebb.controller.use.Traffic;
import dev.ebb.controller.use.UseDefinition;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Application;
import dev.ebb.v1.AutoStoppingRule;
import dev.ebb.v1.GetActivityResponse;
import dev.ebb.v1.GetApplicationsResponse;
import dev.ebb.v1.GetExplanationResponse;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.GetRecommendationsResponse;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Keeps the grouping and the history up to date, and answers from them. Any thread may call it, but none that holds a
 * lock which the {@link Source} takes.
 */
public final class Applications {
    public static final Duration WEEK = Duration.ofMinutes(MinuteHistory.WEEK);

    private static final Duration SAMPLE_EVERY = Duration.ofSeconds(15);

    /** A question is answered from a grouping this old, and older for each edge: it costs a fixed share of a core. */
    private static final Duration FRESH = Duration.ofSeconds(1);

    private static final Duration FRESH_PER_EDGE = Duration.ofNanos(100_000);

    /** While nobody asks, a grouping lasts this many times as long. */
    private static final int UNASKED = 5;

    /** What is read from the map and the timers. */
    public interface Source {
        ObservedUse usage(Set<Peer> workloads);

        /** Adds each workload to one of the lists. */
        void workloads(List<ActivityHistory.Coverage> covered, List<Peer> doubted);

        /** Tells of each client and server with {@code USE} between them, perhaps more than once. */
        void uses(BiConsumer<Peer, Peer> each);
    }

    private final Inventory inventory;
    private final InstantSource clock;
    private final Duration retention;
    private final Source source;
    private final ActivityHistory history;
    private volatile Groups groups = Groups.remembering(Map.of());
    private volatile Set<Peer> asleep = Set.of();

    /** By the id of each application. */
    private volatile Map<String, LastUses> lastUses = Map.of();

    private Instant sampledAt = Instant.MIN;
    private Instant groupedAt = Instant.MIN;
    private long edges;

    public Applications(Inventory inventory, InstantSource clock, Duration retention, Source source) {
        this.retention = retention;
        this.inventory = inventory;
        this.clock = clock;
        this.source = source;
        history = new ActivityHistory(clock.instant());
    }

    public ActivityHistory history() {
        return history;
    }

    /** The same object until the next grouping. */
    public Map<Peer, ApplicationName> names() {
        return groups.names();
    }

    /** Before the first step. */
    public void restore(Map<Peer, ApplicationName> names) {
        groups = Groups.remembering(names);
    }

    /** Brings the history up to this moment. */
    public synchronized void sampleNow() {
        sampledAt = Instant.MIN;
        step();
    }

    /** Call it at least every few seconds, once the cluster has been listed. */
    public void step() {
        var _ = update(UNASKED);
    }

    private synchronized Groups update(int timeout) {
        Instant now = clock.instant();
        Duration lasts = FRESH.plus(FRESH_PER_EDGE.multipliedBy(edges)).multipliedBy(timeout);
        boolean regroup = !groupedAt.plus(lasts).isAfter(now);
        if (!regroup && sampledAt.plus(SAMPLE_EVERY).isAfter(now)) {
            return groups;
        }
        List<ActivityHistory.Coverage> covered = new ArrayList<>();
        List<Peer> workloads = new ArrayList<>();
        source.workloads(covered, workloads);
        history.sample(covered, workloads, now);
        asleep = covered.stream()
                .filter(ActivityHistory.Coverage::asleep)
                .map(ActivityHistory.Coverage::workload)
                .collect(Collectors.toSet());
        sampledAt = now;
        if (regroup) {
            covered.forEach(each -> workloads.add(each.workload()));
            regroup(workloads, now);
        }
        return groups;
    }

    private void regroup(List<Peer> workloads, Instant now) {
        groupedAt = now;
        edges = 0;
        if (workloads.isEmpty() && groups.traits().isEmpty()) {
            return; // and the names of an earlier run wait for their workloads
        }
        Map<Peer, WorkloadTraits> traits = WorkloadTraits.read(inventory, workloads, groups.traits(), now);
        CallGraph graph = new CallGraph(traits, inventory.entryPoints(now), groups.entered());
        graph.holdStopped(groups.names(), asleep::contains, workload -> isRunning(workload, traits));
        source.uses((client, server) -> {
            edges++;
            graph.use(client, server);
        });
        Groups next = graph.group(groups.names(), now);
        history.follow(next, now.minus(retention), now);
        Map<String, LastUses> last = new HashMap<>();
        for (Application application : next.applications()) {
            Set<Peer> members = covered(application, next);
            UseDefinition use = definition(members).withoutClockwork();
            last.put(
                    application.getId(),
                    LastUses.of(
                            use, members, members, use.usage().coverage(Set.copyOf(timed(application, next))), now));
            members.stream()
                    .filter(member -> next.traits(member).pods() > 0)
                    .forEach(member -> history.setWorker(member, use.roles().isWorker(member)));
            // Calls are noted as they come, but nothing tells of a connection that only stays open.
            use.usage()
                    .into(members)
                    .filter(Traffic::isOpen)
                    .flatMap(use::of)
                    .filter(each -> each.holdsUntil().isAfter(now))
                    .forEach(each -> history.use(each.workload(), each.at(), now));
        }
        lastUses = last;
        groups = next;
    }

    /** The members that a recommended rule would cover or, with none, all. */
    private static Set<Peer> covered(Application application, Groups groups) {
        Set<Peer> members = application.getWorkloadsList().stream()
                .filter(each -> RecommendedRule.covers(each, groups.traits(each)))
                .collect(Collectors.toSet());
        return members.isEmpty() ? Set.copyOf(application.getWorkloadsList()) : members;
    }

    public Set<Peer> covered(Application application) {
        return covered(application, groups);
    }

    /** As a rule with the default settings has it. */
    private UseDefinition definition(Set<Peer> members) {
        return new UseDefinition(KeepAwake.DEFAULT, source.usage(members), inventory);
    }

    private Groups current() {
        return update(1);
    }

    private Application withState(Application application, Duration window) {
        Application.State state = application.getWorkloadsList().stream().anyMatch(asleep::contains)
                ? Application.State.ASLEEP
                : lastUses.get(application.getId()) instanceof LastUses last
                        ? last.state(window, clock.instant())
                        : Application.State.UNKNOWN;
        return application.toBuilder().setState(state).build();
    }

    public GetApplicationsResponse list(Predicate<Peer> wanted, Duration window) {
        Groups current = current();
        return GetApplicationsResponse.newBuilder()
                .addAllApplications(current.applications(wanted).stream()
                        .map(each -> withState(each, window))
                        .toList())
                .addAllShared(current.shared().stream()
                        .filter(each -> wanted.test(each.getWorkload()))
                        .toList())
                .build();
    }

    /** The workloads that a rule could stop, of the applications that nobody has used for so long. Clockwork is no use. */
    public Set<Peer> idle(Duration window) {
        Groups current = update(UNASKED);
        Instant now = clock.instant();
        return current.applications().stream()
                .filter(each -> lastUses.get(each.getId()) instanceof LastUses last
                        && Set.of(Application.State.IDLE, Application.State.MACHINES_ONLY)
                                .contains(last.state(window, now)))
                .flatMap(each -> each.getWorkloadsList().stream())
                .filter(each -> RecommendedRule.covers(each, current.traits(each)))
                .collect(Collectors.toSet());
    }

    /** {@code rules} are those that exist. */
    public GetRecommendationsResponse recommend(
            Predicate<Peer> wanted, PriceList prices, List<AutoStoppingRule> rules) {
        Groups current = current();
        int until = MinuteHistory.of(clock.instant());
        IdleTimeAdvisor advisor = new IdleTimeAdvisor(
                prices,
                Multimaps.index(rules, AutoStoppingRule::getNamespace),
                this::definition,
                clock.instant(),
                current::traits,
                workload -> isRunning(workload, current.traits()),
                workload -> asleep.contains(workload)
                        && current.traits(workload).peak().pods() == 0,
                workload -> history.read(workload, until - MinuteHistory.WEEK, until));
        return GetRecommendationsResponse.newBuilder()
                .addAllRecommendations(current.applications(wanted).stream()
                        .map(advisor::advise)
                        .toList())
                .setNotice(IdleTimeAdvisor.NOTICE)
                .build();
    }

    /** {@code map} has at least the edges that lead to the workload. */
    public GetExplanationResponse explain(Peer workload, Idleness idleness, GetMapResponse map) {
        Groups current = current();
        Instant now = clock.instant();
        int from = MinuteHistory.of(now) - MinuteHistory.WEEK;
        Set<String> nodes = inventory.runningPods().stream()
                .filter(pod -> pod.workload().equals(workload))
                .map(Pod::node)
                .collect(Collectors.toSet());
        return new Explainer(workload, current, source.usage(Set.of(workload)).traffic())
                .explain(map, idleness, history.read(workload, from, from + MinuteHistory.WEEK), from, nodes);
    }

    /** How many timelines {@link #activity} would answer with. */
    public int timelines(Predicate<Peer> wanted) {
        Groups current = current();
        return current.applications(wanted).size()
                + (int) current.traits().keySet().stream().filter(wanted).count();
    }

    public GetActivityResponse activity(Predicate<Peer> wanted, int steps, int stepMinutes) {
        Groups current = current();
        int until = MinuteHistory.of(clock.instant()) + 1;
        int from = until - steps * stepMinutes;
        GetActivityResponse.Builder response = GetActivityResponse.newBuilder()
                .setFrom(Times.proto(MinuteHistory.start(from)))
                .setStep(Times.proto(Duration.ofMinutes(stepMinutes)));
        for (Application application : current.applications(wanted)) {
            List<ActivitySeries> parts = timed(application, current).stream()
                    .map(workload -> history.read(workload, from, until))
                    .toList();
            response.addTimelines(Timeline.newBuilder()
                    .setApplication(application.getId())
                    .addAllSteps(ActivitySeries.together(until - from, parts).steps(stepMinutes)));
        }
        current.traits().keySet().stream()
                .filter(wanted)
                .sorted(Peers.ORDER)
                .forEach(workload -> response.addTimelines(Timeline.newBuilder()
                        .setWorkload(workload)
                        .addAllSteps(history.read(workload, from, until).steps(stepMinutes))));
        return response.build();
    }

    /** The members that a rule would cover, so that a CronJob between runs does not make it all unobserved. */
    private List<Peer> timed(Application application, Groups current) {
        List<Peer> stopped = application.getWorkloadsList().stream()
                .filter(workload -> RecommendedRule.canStop(workload) && isRunning(workload, current.traits()))
                .toList();
        return stopped.isEmpty() ? application.getWorkloadsList() : stopped;
    }

    // With no cluster to watch, a controller knows pods only from its agents. What is asleep counts as covered.
    private boolean isRunning(Peer workload, Map<Peer, WorkloadTraits> traits) {
        return traits.getOrDefault(workload, WorkloadTraits.NONE).pods() > 0 || history.isCovered(workload);
    }
}
