package dev.ebb.controller.rules;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import dev.ebb.controller.kube.Reason;
import dev.ebb.controller.use.Use;
import dev.ebb.inventory.kube.Installation;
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
record Uses(Rule rule, Situation situation) {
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
        List<Workload> members = situation.membership().workloads();
        Set<Peer> peers = Membership.peers(members);
        return Streams.concat(
                situation
                        .use()
                        .uses(peers, Membership.peers(situation.membership().all())),
                throughSharedServices(members, peers),
                members.stream().flatMap(this::job),
                members.stream().flatMap(this::debugging),
                // The webhook sees a port-forward begin, but not end: so it is an open connection, silent since then.
                Stream.ofNullable(rule.forward().at()).flatMap(at -> call("kubectl port-forward", at, true)));
    }

    /** A call that another workload's pod happened to answer was as much for the members. */
    private Stream<Use> throughSharedServices(List<Workload> members, Set<Peer> peers) {
        Holdings holdings = situation.holdings();
        SetMultimap<Peer, Integer> shared = HashMultimap.create();
        for (Exposure service : holdings.services()) {
            if (members.stream().anyMatch(member -> holdings.selects(service, member))) {
                for (Replica pod : holdings.pods(service)) {
                    if (pod.workload() instanceof Peer other && !peers.contains(other)) {
                        service.ports().forEach(port -> shared.put(other, port.on(pod)));
                    }
                }
            }
        }
        return situation
                .usage()
                .into(Sets.union(peers, shared.keySet()))
                .filter(call ->
                        shared.containsEntry(call.server(), call.port()) && !Installation.isWaker(call.client()))
                .flatMap(situation.use()::of);
    }

    // A Job that was made by hand is not in its CronJob's status.
    private Stream<Use> job(Workload member) {
        boolean running = member.busy()
                || (member.id().isCronJob()
                        && !situation.holdings().pods(member.peer()).isEmpty());
        return running
                ? Stream.of(Use.ongoing(
                        Use.Kind.JOB, member.peer(), situation.now(), "a Job of " + member.title() + " is under way"))
                : Stream.empty();
    }

    private Stream<Use> debugging(Workload member) {
        return situation.holdings().pods(member.peer()).stream()
                .filter(pod -> pod.debuggedSince() instanceof Instant since
                        && since.plus(ABANDONED).isAfter(situation.now()))
                .map(pod -> Use.ongoing(
                        Use.Kind.EXEC,
                        member.peer(),
                        situation.now(),
                        "an ephemeral container runs in " + pod.name() + ", as by kubectl debug"));
    }

    private Stream<Use> throughWaker(Predicate<WakerReport.Activity> which) {
        return situation.facts().heard(rule).stream()
                .filter(each -> each.activity().hasUsedMillisAgo() && which.test(each.activity()))
                .flatMap(each -> call(
                        each.activity().getClient(),
                        each.at().minusMillis(each.activity().getUsedMillisAgo()),
                        each.activity().getOpen() > 0));
    }

    /** To no member in particular. */
    private Stream<Use> call(String client, Instant last, boolean open) {
        return situation.use().call(Peer.getDefaultInstance(), client, last, open);
    }

    /** The one that best explains why something is in use that would be idle with no use after {@code from}. */
    static @Nullable Use after(List<Use> uses, Instant from, Instant now) {
        return uses.stream()
                .filter(use -> use.underWay()
                        || use.at().isAfter(from)
                        || use.holdsUntil().isAfter(now))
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
