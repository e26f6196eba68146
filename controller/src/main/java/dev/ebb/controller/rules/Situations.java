package dev.ebb.controller.rules;

import com.google.common.collect.Sets;
import dev.ebb.controller.kube.Names;
import dev.ebb.controller.use.Coverage;
import dev.ebb.controller.use.LeftRunning;
import dev.ebb.controller.use.Traffic;
import dev.ebb.controller.use.Usage;
import dev.ebb.controller.use.UseDefinition;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.kube.Installation;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Peers;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gathers the {@link Situation} of each of one namespace's rules. */
record Situations(Surroundings world, Survey survey, Wakers wakers, Lookups lookups) {
    /** How far a report's times may be off. */
    private static final Duration SLACK = Duration.ofSeconds(1);

    /** The namespace's own rules, and those of others that may depend on them or be depended on. */
    Map<Rule.Name, Rule> related(Holdings holdings) {
        Map<Rule.Name, Rule> all = new HashMap<>();
        world.related().get().stream()
                .filter(rule -> !rule.namespace().equals(holdings.namespace()))
                .forEach(rule -> all.put(rule.id(), rule));
        holdings.rules().forEach(rule -> all.put(rule.id(), rule));
        return all;
    }

    Situation of(Rule rule, Holdings holdings, Map<Rule.Name, Rule> related, Routing routing, Instant now)
            throws IOException {
        Membership covered = Membership.of(rule, holdings);
        Situation.Standby standby = routing.standby(rule, holdings);
        List<Wakers.Heard> heard = lookups.heard(rule);
        Usage usage = world.usage()
                .usage(withNeighbours(covered, holdings))
                .without(call -> isJudgedByWaker(call, heard)
                        || (rule.status().phase() == Phase.STOPPING && mayBeKnock(call, standby)));
        UseDefinition use = new UseDefinition(rule.spec().keepAwake(), usage, world.inventory());
        // What a stop has left running stays so until the wake is over.
        Membership membership = covered.leaving(
                rule.status().phase() == Phase.AWAKE
                        ? LeftRunning.among(
                                Membership.peers(withPods(covered.all())),
                                use,
                                rule.spec().idleAfter(),
                                now)
                        : rule.status().leftRunning());
        Situation situation = new Situation(
                now,
                holdings,
                membership,
                Dependencies.of(rule, related),
                use,
                usage.coverage(Membership.peers(withPods(membership.workloads()).stream()
                        .filter(each ->
                                !isBroken(each, holdings, now.minus(rule.spec().idleAfter())))
                        .toList())),
                callers(usage.into(Membership.peers(membership.workloads())).toList()),
                standby,
                rule.spec().schedule().at(now),
                Proxy.NONE,
                rule.spec().deleteAfter() == null ? null : scope(rule, holdings, membership),
                world.installation().namespace(),
                lookups);
        Proxy wanted = rule.spec().proxy()
                ? Proxy.of(rule, situation, survey.doors(), world.powers().proxy())
                : Proxy.NONE;
        Proxy proxy = routing.diversion.standing(rule, wanted, now);
        return situation.with(
                rule.spec().proxy()
                        ? proxy.vouch(wakers.serving(rule.name()), standby.trouble(), situation.coverage())
                        : situation.coverage(),
                proxy);
    }

    private static List<Workload> withPods(List<Workload> workloads) {
        return workloads.stream()
                .filter(each -> each.replicas() > 0 && !each.id().isCronJob())
                .toList();
    }

    /** The members, and the workloads that share a Service with one. */
    private static Set<Peer> withNeighbours(Membership membership, Holdings holdings) {
        Set<Peer> all = new HashSet<>(Membership.peers(membership.all()));
        membership.all().stream()
                .flatMap(member -> holdings.services(member).stream())
                .flatMap(service -> holdings.pods(service).stream())
                .flatMap(pod -> Stream.ofNullable(pod.workload()))
                .forEach(all::add);
        return all;
    }

    /** Only a waker can tell whose call it has passed on. Where none says, as when it has gone, that call is use. */
    private static boolean isJudgedByWaker(Traffic call, List<Wakers.Heard> heard) {
        return Installation.isWaker(call.client())
                && heard.stream().anyMatch(each -> each.knownFrom().minus(SLACK).isBefore(call.last()));
    }

    /** Where the cluster hides callers behind a node's address, the controller's own knocks look like that. */
    private static boolean mayBeKnock(Traffic call, Situation.Standby waker) {
        return Peers.is(call.client(), "Node")
                && waker.knockedFrom() instanceof Instant first
                && call.last().isAfter(first)
                && !(waker.routedAt() instanceof Instant routed
                        && routed.plus(SLACK).isBefore(call.last()));
    }

    /** Nobody can have used what has had no ready pod since then, so it needs no coverage. */
    private static boolean isBroken(Workload workload, Holdings holdings, Instant since) {
        List<Replica> pods = holdings.pods(workload.peer());
        return pods.isEmpty()
                ? !workload.trouble().isEmpty()
                : pods.stream()
                        .noneMatch(pod -> pod.ready() || pod.readinessChanged().isAfter(since));
    }

    private List<CallerEgress> callers(List<Traffic> calls) throws IOException {
        List<CallerEgress> callers = new ArrayList<>();
        for (Peer client : calls.stream()
                .map(Traffic::client)
                .filter(Peers::isWorkload)
                .distinct()
                .sorted(Peers.ORDER)
                .toList()) {
            List<Policy> policies = survey.policies(client.getNamespace());
            if (!Installation.isWaker(client) && policies.stream().anyMatch(each -> each.egress() != null)) {
                List<Pod> pods = world.inventory().runningPods(client);
                Map<String, String> labels = pods.isEmpty()
                        ? survey.podLabels(client)
                        : pods.getFirst().labels();
                if (!labels.isEmpty() || !pods.isEmpty()) {
                    callers.add(new CallerEgress(client, labels, policies));
                }
            }
        }
        return callers;
    }

    private Disuse.Scope scope(Rule rule, Holdings holdings, Membership membership) {
        String namespace = holdings.namespace();
        Set<Peer> ruled = holdings.rules().stream()
                .flatMap(each -> each.status().workloads().stream())
                .filter(member -> !member.isCronJob())
                .map(member -> member.peer(namespace))
                .collect(Collectors.toSet());
        // A pod that the watch has not told of yet stands for itself, and is not covered.
        Set<Peer> present = holdings.pods().stream()
                .map(pod -> Objects.requireNonNullElse(pod.workload(), Peers.of("", "Pod", namespace, pod.name())))
                .filter(workload -> !Installation.isWaker(workload))
                .collect(Collectors.toSet());
        Set<Peer> all = Sets.union(present, Membership.peers(membership.all())).immutableCopy();
        // Each rule answers for what its waker passes on.
        Usage usage = world.usage().usage(all).without(call -> Installation.isWaker(call.client()));
        return new Disuse.Scope(
                world.powers().delete(),
                namespace.equals("default") || Names.isSystem(namespace, world.installation()),
                "true".equalsIgnoreCase(holdings.labels().get(Disuse.LABEL)),
                new UseDefinition(rule.spec().keepAwake(), usage, world.inventory())
                        .uses(all, all)
                        .toList(),
                usage.coverage(Sets.difference(present, ruled)),
                rule.spec().proxy()
                        ? Coverage.COMPLETE
                        : usage.coverage(Membership.peers(withPods(membership.workloads()))));
    }
}
