package dev.ebb.operator.sleep.decide;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Rule;
import dev.ebb.controller.use.Traffic;
import dev.ebb.controller.use.Use;
import dev.ebb.kube.Installation;
import dev.ebb.kube.meta.Reason;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.ServiceView;
import dev.ebb.operator.snapshot.WorkloadView;
import dev.ebb.v1.Peer;
import dev.ebb.v1.WakerReport;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every sign of use that bears on a rule: what the agents show, and what only Kubernetes or the waker does. */
public record RuleUses(Rule rule, RuleContext context) {
    /** An ephemeral container that still runs after this long has been forgotten. */
    private static final Duration ABANDONED = Duration.ofDays(1);

    List<Use> all() {
        return Stream.concat(direct(), throughWaker(_ -> true)).toList();
    }

    /**
     * Those that end a stop or a sleep. What a workload does once it has been told to end is no use, and a new call to
     * the waker is a demand.
     */
    List<Use> sinceStopBegan() {
        Set<Peer> ending = rule.status().workloads().stream()
                .filter(member -> member.state() == Member.State.STOPPED && !member.isCronJob())
                .map(member -> member.peer(rule.namespace()))
                .collect(Collectors.toSet());
        return Stream.concat(
                        direct().filter(use -> !ending.contains(use.workload())),
                        throughWaker(activity -> ending.isEmpty() && activity.getOpen() > 0))
                .toList();
    }

    private Stream<Use> direct() {
        List<WorkloadView> members = context.membership().workloads();
        Set<Peer> peers = Membership.peers(members);
        return Streams.concat(
                context.use().uses(peers, Membership.peers(context.membership().all())),
                throughSharedServices(members, peers),
                members.stream().flatMap(this::job),
                members.stream().flatMap(this::debugging),
                members.stream().flatMap(this::triggers),
                // The webhook sees a port-forward begin, but not end: so it is an open connection, silent since then.
                Stream.ofNullable(rule.forward().at()).flatMap(at -> call("kubectl port-forward", at, true)));
    }

    /** A call that another workload's pod happened to answer was as much for the members. */
    private Stream<Use> throughSharedServices(List<WorkloadView> members, Set<Peer> peers) {
        NamespaceSnapshot snapshot = context.snapshot();
        SetMultimap<Peer, Integer> shared = HashMultimap.create();
        for (ServiceView service : snapshot.services()) {
            if (members.stream().anyMatch(member -> snapshot.selects(service, member))) {
                for (PodView pod : snapshot.pods(service)) {
                    if (pod.workload() instanceof Peer other && !peers.contains(other)) {
                        service.ports().forEach(port -> shared.put(other, port.on(pod)));
                    }
                }
            }
        }
        return context.usage()
                .into(Sets.union(peers, shared.keySet()))
                .filter(call ->
                        shared.containsEntry(call.server(), call.port()) && !Installation.isWaker(call.client()))
                .flatMap(context.use()::of);
    }

    // A Job that was made by hand is not in its CronJob's status.
    private Stream<Use> job(WorkloadView member) {
        boolean running = member.busy()
                || (member.id().isCronJob()
                        && !context.snapshot().pods(member.peer()).isEmpty());
        return running
                ? Stream.of(Use.ongoing(
                        Use.Kind.JOB, member.peer(), context.now(), "a Job of " + member.title() + " is under way"))
                : Stream.empty();
    }

    /** To no member in particular, so that it counts for one that is stopped. What somebody else paused has an old status. */
    private Stream<Use> triggers(WorkloadView member) {
        return context.snapshot().scaledObjects().stream()
                .filter(each -> each.scales(member) && each.active())
                .filter(each -> !each.paused()
                        || rule.status().workloads().stream()
                                .anyMatch(own -> own.scaler().equals(each.name())))
                .map(each -> Use.ongoing(
                        Use.Kind.TRIGGER,
                        Peer.getDefaultInstance(),
                        context.now(),
                        "a trigger of the ScaledObject " + each.name() + " is active"));
    }

    private Stream<Use> debugging(WorkloadView member) {
        return context.snapshot().pods(member.peer()).stream()
                .filter(pod -> pod.debuggedSince() instanceof Instant since
                        && since.plus(ABANDONED).isAfter(context.now()))
                .map(pod -> Use.ongoing(
                        Use.Kind.EXEC,
                        member.peer(),
                        context.now(),
                        "an ephemeral container runs in " + pod.name() + ", as by kubectl debug"));
    }

    private Stream<Use> throughWaker(Predicate<WakerReport.Activity> which) {
        // A waker can't tell clockwork. What it has passed on is then left to the agents, where they have found some.
        if (context.usage().calls().anyMatch(call -> isWakersClockwork(call, rule))) {
            return Stream.empty();
        }
        return context.facts().heard(rule).stream()
                .filter(each -> each.activity().hasUsedMillisAgo() && which.test(each.activity()))
                .flatMap(each -> call(
                        each.activity().getClient(),
                        each.at().minusMillis(each.activity().getUsedMillisAgo()),
                        each.activity().getOpen() > 0));
    }

    /** Whether a waker has passed on clockwork that the rule leaves out. */
    public static boolean isWakersClockwork(Traffic call, Rule rule) {
        return Installation.isWaker(call.client())
                && call.clockwork() != null
                && !rule.settings().keepAwake().clockwork()
                && !rule.settings().proxy();
    }

    /** To no member in particular. */
    private Stream<Use> call(String client, Instant last, boolean open) {
        return context.use().call(Peer.getDefaultInstance(), client, last, open);
    }

    /** The one that best explains why something is in use that would be idle with no use after {@code from}. */
    static @Nullable Use after(List<Use> uses, Instant from, Instant now) {
        return uses.stream()
                .filter(use -> use.counts(from, now))
                .max(Comparator.comparing(Use::underWay)
                        .thenComparing(Use::at)
                        .thenComparing(Use::kind, Comparator.reverseOrder())
                        .thenComparing(Use::what))
                .orElse(null);
    }

    /** For a stop that was asked for at this time, which waives all that was over by then. */
    static @Nullable Use notWaived(List<Use> uses, Instant asked) {
        return after(
                uses.stream()
                        .filter(use -> use.underWay() || use.from().isAfter(asked))
                        .toList(),
                asked,
                Instant.MAX);
    }

    static Reason reason(Use use) {
        return new Reason(use.kind().reason(), use.what());
    }
}
