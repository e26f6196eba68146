package dev.ebb.operator.sleep.run;

import com.google.common.collect.Sets;
import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleName;
import dev.ebb.api.rule.Schedule;
import dev.ebb.common.Peers;
import dev.ebb.controller.use.Coverage;
import dev.ebb.controller.use.ObservedUse;
import dev.ebb.controller.use.Traffic;
import dev.ebb.controller.use.UnsafeStops;
import dev.ebb.controller.use.UseDefinition;
import dev.ebb.inventory.Pod;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Installation;
import dev.ebb.kube.meta.ManagedFields;
import dev.ebb.kube.meta.NamePatterns;
import dev.ebb.operator.sleep.SleepEnvironment;
import dev.ebb.operator.sleep.decide.AutoDelete;
import dev.ebb.operator.sleep.decide.Dependencies;
import dev.ebb.operator.sleep.decide.Membership;
import dev.ebb.operator.sleep.decide.ProxyDetection;
import dev.ebb.operator.sleep.decide.ReplicaConflicts;
import dev.ebb.operator.sleep.decide.RuleContext;
import dev.ebb.operator.sleep.decide.RuleContext.CallerEgress;
import dev.ebb.operator.sleep.decide.RuleUses;
import dev.ebb.operator.sleep.decide.WakerActivity;
import dev.ebb.operator.sleep.routing.NamespaceWakers;
import dev.ebb.operator.sleep.routing.ServiceRerouter;
import dev.ebb.operator.snapshot.NamespaceReader;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.NetworkPolicyView;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.WorkloadView;
import dev.ebb.v1.Peer;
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

/** Gathers the {@link RuleContext} of each of one namespace's rules. */
final class RuleContexts {
    /** How far a report's times may be off. */
    private static final Duration SLACK = Duration.ofSeconds(1);

    private record UseKey(String rule, boolean wholeNamespace) {}

    private record Steady(Schedule schedule, Schedule.Position position, Instant from, Instant until) {}

    private final SleepEnvironment environment;
    private final NamespaceReader reader;
    private final NamespaceWakers wakers;
    private final RuleLookups lookups;
    private final Map<UseKey, ObservedUse> lastUse = new HashMap<>();

    /** By the rule's UID. Working one out takes longer than all else in a pass. */
    private final Map<String, Steady> positions = new HashMap<>();

    RuleContexts(SleepEnvironment environment, NamespaceReader reader, NamespaceWakers wakers, RuleLookups lookups) {
        this.environment = environment;
        this.reader = reader;
        this.wakers = wakers;
        this.lookups = lookups;
    }

    /** Forgets the rules that have none of these UIDs. */
    void retain(Set<String> uids) {
        lastUse.keySet().removeIf(key -> !uids.contains(key.rule));
        positions.keySet().retainAll(uids);
    }

    private Schedule.Position position(Rule rule, Instant now) {
        Schedule schedule = rule.settings().schedule();
        Steady steady = positions.get(rule.uid());
        if (steady == null
                || !steady.schedule.equals(schedule)
                || now.isBefore(steady.from)
                || !now.isBefore(steady.until)) {
            steady = new Steady(schedule, schedule.at(now), now, schedule.steadyUntil(now));
            positions.put(rule.uid(), steady);
        }
        return steady.position;
    }

    /** A wake goes by what was last read, so that it does not wait for the map. */
    private ObservedUse observed(Rule rule, boolean wholeNamespace, Set<Peer> workloads, boolean waking) {
        UseKey key = new UseKey(rule.uid(), wholeNamespace);
        ObservedUse use = waking && lastUse.get(key) instanceof ObservedUse last
                ? last
                : environment.usage().apply(workloads);
        lastUse.compute(key, (_, _) -> rule.status().phase() == Phase.AWAKE ? null : use);
        return use;
    }

    /** The namespace's own rules, and those of others that may depend on them or be depended on. */
    Map<RuleName, Rule> related(NamespaceSnapshot snapshot) {
        Map<RuleName, Rule> all = new HashMap<>();
        environment.related().get().stream()
                .filter(rule -> !rule.namespace().equals(snapshot.namespace()))
                .forEach(rule -> all.put(rule.id(), rule));
        snapshot.rules().forEach(rule -> all.put(rule.id(), rule));
        return all;
    }

    RuleContext of(
            Rule rule, NamespaceSnapshot snapshot, Map<RuleName, Rule> related, ServiceRerouter routing, Instant now)
            throws IOException {
        Membership covered = Membership.of(rule, snapshot);
        RuleContext.WakerState wakerState = routing.wakerState(rule, snapshot);
        List<WakerActivity> heard = lookups.heard(rule);
        Schedule.Position schedule = position(rule, now);
        boolean waking = rule.status().phase() == Phase.WAKING
                || (rule.status().phase() == Phase.ASLEEP
                        && wakerState.demand() != null
                        && schedule.state() != Schedule.State.FORCED);
        Set<Peer> crashing = Membership.peers(covered.all().stream()
                .filter(each -> isCrashing(each, snapshot, now))
                .toList());
        ObservedUse observed = observed(rule, false, withNeighbours(covered, snapshot), waking)
                .ignoring(rule.settings().ignored(), Membership.peers(covered.all()), environment.inventory())
                .withoutWorkOf(crashing);
        ObservedUse usage = leftToAgents(observed, heard, rule, snapshot)
                .without(call -> rule.status().phase() == Phase.STOPPING && mayBeRouteProbe(call, wakerState));
        UseDefinition use = new UseDefinition(rule.settings().keepAwake(), usage, environment.inventory());
        // What a stop has left running stays so until the wake is over.
        Membership membership = covered.leaving(
                rule.status().phase() == Phase.AWAKE
                        ? UnsafeStops.among(
                                Membership.peers(withPods(covered.all())),
                                use,
                                rule.settings().idleAfter(),
                                now)
                        : rule.status().leftRunning());
        RuleContext context = new RuleContext(
                now,
                snapshot,
                membership,
                Dependencies.of(rule, related),
                use,
                coverage(
                        membership,
                        usage,
                        snapshot,
                        crashing,
                        now.minus(rule.settings().idleAfter())),
                callers(usage.into(Membership.peers(membership.workloads())).toList()),
                wakerState,
                schedule,
                ProxyDetection.NONE,
                rule.settings().deleteAfter() == null ? null : scope(rule, snapshot, membership, waking),
                environment.installation().namespace(),
                scaledBy(rule, snapshot),
                lookups);
        ProxyDetection wanted = rule.settings().proxy()
                ? ProxyDetection.of(
                        rule, context, reader.ingresses(), environment.powers().proxy())
                : ProxyDetection.NONE;
        ProxyDetection proxy = routing.rerouter.progress(rule, wanted, now);
        return context.with(
                rule.settings().proxy()
                        ? proxy.vouch(wakers.serving(rule), wakerState.trouble(), context.coverage())
                        : context.coverage(),
                proxy);
    }

    private Map<Peer, String> scaledBy(Rule rule, NamespaceSnapshot snapshot) throws IOException {
        Map<Peer, String> managers = new HashMap<>();
        if (rule.status().phase() == Phase.STOPPING || rule.status().phase() == Phase.ASLEEP) {
            for (Member member : rule.status().workloads()) {
                if (snapshot.workload(member) instanceof WorkloadView workload
                        && ReplicaConflicts.isScaledUp(member, workload)) {
                    String field = member.isCronJob() ? "f:suspend" : "f:replicas";
                    managers.put(
                            workload.peer(),
                            ManagedFields.lastWriter(
                                    environment.api(),
                                    workload.path(),
                                    entry -> entry.at("fieldsV1", "f:spec", field)
                                                    .exists()
                                            && !entry.text("manager").equals(ApiPaths.MANAGER)));
                }
            }
        }
        return managers;
    }

    /**
     * A member that can't serve is never covered, and would keep its rule awake for good. For such a one it is enough that none of its
     * pods has been ready unseen since the window began.
     */
    private static Coverage coverage(
            Membership membership, ObservedUse usage, NamespaceSnapshot snapshot, Set<Peer> crashing, Instant since) {
        List<WorkloadView> needed = withPods(membership.workloads()).stream()
                .filter(each -> !(usage.wasWatchedSince(each.peer(), since)
                        && (crashing.contains(each.peer()) || isBroken(each, snapshot, since))))
                .toList();
        return usage.coverage(Membership.peers(needed)).and(unattributed(membership, snapshot));
    }

    /** Coverage goes by the pods that the watch has told of, so it says nothing of any other. */
    private static Coverage unattributed(Membership membership, NamespaceSnapshot snapshot) {
        return membership.workloads().stream()
                .flatMap(each -> Stream.ofNullable(snapshot.unattributedPod(each)))
                .map(pod -> Coverage.none("the controller's watch has not told of the pod " + pod.name() + " yet"))
                .findFirst()
                .orElse(Coverage.COMPLETE);
    }

    private static List<WorkloadView> withPods(List<WorkloadView> workloads) {
        return workloads.stream()
                .filter(each -> each.replicas() > 0 && !each.id().isCronJob())
                .toList();
    }

    /** The members, and the workloads that share a Service with one. */
    private static Set<Peer> withNeighbours(Membership membership, NamespaceSnapshot snapshot) {
        Set<Peer> all = new HashSet<>(Membership.peers(membership.all()));
        membership.all().stream()
                .flatMap(member -> snapshot.services(member).stream())
                .flatMap(service -> snapshot.pods(service).stream())
                .flatMap(pod -> Stream.ofNullable(pod.workload()))
                .forEach(all::add);
        return all;
    }

    /** Without what the waker answers for. Where it carries outsiders' clockwork, that is only the members' own calls. */
    private ObservedUse leftToAgents(
            ObservedUse observed, List<WakerActivity> heard, Rule rule, NamespaceSnapshot snapshot) {
        ObservedUse outsiders = observed.without(
                call -> isJudgedByWaker(call, rule, snapshot) && !mayBeOutsiders(call, heard, snapshot));
        return outsiders.calls().anyMatch(call -> RuleUses.isWakersClockwork(call, rule))
                ? outsiders
                : observed.without(call -> isJudgedByWaker(call, rule, snapshot));
    }

    private static boolean mayBeOutsiders(Traffic passedOn, List<WakerActivity> heard, NamespaceSnapshot snapshot) {
        WorkloadView server = snapshot.workload(passedOn.server());
        return heard.stream()
                .flatMap(each -> each.activity().getServicesList().stream())
                .map(snapshot::service)
                .anyMatch(service -> service == null || server == null || snapshot.selects(service, server));
    }

    /** Only the waker that has passed a call on can tell whose it was. Where it does not say, as when it has gone, that call is use. */
    private boolean isJudgedByWaker(Traffic call, Rule rule, NamespaceSnapshot snapshot) {
        return Installation.isWaker(call.client())
                && wakers.heardInFull(call.client().getName(), rule, snapshot).stream()
                        .anyMatch(each -> each.knownFrom().minus(SLACK).isBefore(call.last()));
    }

    /** Where the cluster hides callers behind a node's address, the controller's own route probes look like that. */
    private static boolean mayBeRouteProbe(Traffic call, RuleContext.WakerState waker) {
        return Peers.is(call.client(), "Node")
                && waker.probedFrom() instanceof Instant first
                && call.last().isAfter(first)
                && !(waker.routedAt() instanceof Instant routed
                        && routed.plus(SLACK).isBefore(call.last()));
    }

    /** Whether none of the pods that it has now has been ready since then. */
    private static boolean isBroken(WorkloadView workload, NamespaceSnapshot snapshot, Instant since) {
        List<PodView> pods = snapshot.pods(workload.peer());
        return pods.isEmpty()
                ? !workload.trouble().isEmpty()
                : pods.stream()
                        .noneMatch(pod -> pod.ready() || pod.readinessChanged().isAfter(since));
    }

    /** It may be ready for a moment at each start, and be busy starting, but it serves nobody. */
    private static boolean isCrashing(WorkloadView workload, NamespaceSnapshot snapshot, Instant now) {
        List<PodView> pods = snapshot.pods(workload.peer());
        return !pods.isEmpty() && !workload.id().isCronJob() && pods.stream().allMatch(pod -> pod.isInCrashLoop(now));
    }

    private List<CallerEgress> callers(List<Traffic> calls) throws IOException {
        List<CallerEgress> callers = new ArrayList<>();
        for (Peer client : calls.stream()
                .map(Traffic::client)
                .filter(Peers::isWorkload)
                .distinct()
                .sorted(Peers.ORDER)
                .toList()) {
            List<NetworkPolicyView> policies = reader.policies(client.getNamespace());
            if (!Installation.isWaker(client) && policies.stream().anyMatch(each -> each.egress() != null)) {
                List<Pod> pods = environment.inventory().runningPods(client);
                Map<String, String> labels = pods.isEmpty()
                        ? reader.podLabels(client)
                        : pods.getFirst().labels();
                if (!labels.isEmpty() || !pods.isEmpty()) {
                    callers.add(new CallerEgress(client, labels, policies));
                }
            }
        }
        return callers;
    }

    private AutoDelete.Scope scope(Rule rule, NamespaceSnapshot snapshot, Membership membership, boolean waking) {
        String namespace = snapshot.namespace();
        Set<Peer> ruled = snapshot.rules().stream()
                .flatMap(each -> each.status().workloads().stream())
                .filter(member -> !member.isCronJob())
                .map(member -> member.peer(namespace))
                .collect(Collectors.toSet());
        // A pod that the watch has not told of yet stands for itself, and is not covered.
        Set<Peer> present = snapshot.pods().stream()
                .map(pod -> Objects.requireNonNullElse(pod.workload(), Peers.of("", "Pod", namespace, pod.name())))
                .filter(workload -> !Installation.isWaker(workload))
                .collect(Collectors.toSet());
        Set<Peer> all = Sets.union(present, Membership.peers(membership.all())).immutableCopy();
        // Each rule answers for what its waker passes on.
        ObservedUse usage = observed(rule, true, all, waking)
                .ignoring(rule.settings().ignored(), Membership.peers(membership.all()), environment.inventory())
                .without(call -> Installation.isWaker(call.client()));
        return new AutoDelete.Scope(
                environment.powers().delete(),
                namespace.equals("default") || NamePatterns.isSystem(namespace, environment.installation()),
                "true".equalsIgnoreCase(snapshot.labels().get(AutoDelete.LABEL)),
                new UseDefinition(rule.settings().keepAwake(), usage, environment.inventory())
                        .uses(all, all)
                        .toList(),
                usage.coverage(Sets.difference(present, ruled)),
                rule.settings().proxy()
                        ? Coverage.COMPLETE
                        : usage.coverage(Membership.peers(withPods(membership.workloads()))));
    }
}
