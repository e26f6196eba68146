package dev.ebb.operator.sleep.run;

import dev.ebb.api.rule.PodFootprint;
import dev.ebb.api.rule.Rule;
import dev.ebb.common.Address;
import dev.ebb.common.IgnoreRule;
import dev.ebb.common.ResourceRequests;
import dev.ebb.controller.cost.Footprints;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.operator.sleep.SleepEnvironment;
import dev.ebb.operator.sleep.decide.RuleContext;
import dev.ebb.operator.sleep.decide.StoppingStep;
import dev.ebb.operator.sleep.decide.WakerActivity;
import dev.ebb.operator.sleep.routing.NamespaceWakers;
import dev.ebb.operator.sleep.routing.WakerPlans;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers for one namespace from the inventory, and from what this replica has lately done. */
final class RuleLookups implements RuleContext.Facts, WakerPlans.Callers {
    /** A ReplicaSet may take this long to begin ending its pods. */
    static final Duration FALLING = Duration.ofSeconds(2);

    private final SleepEnvironment environment;
    private final NamespaceWakers wakers;
    private final Map<Peer, Instant> stoppedAt = new HashMap<>();
    private final Map<String, Instant> withdrawnAt = new HashMap<>();

    RuleLookups(SleepEnvironment environment, NamespaceWakers wakers) {
        this.wakers = wakers;
        this.environment = environment;
    }

    /** A hostNetwork pod is left out, as it shares its address with the users whom its node hides. */
    static List<Pod> quietPods(Inventory inventory, List<IgnoreRule> everywhere, List<Rule> rules) {
        Set<IgnoreRule> ignored = Stream.concat(
                        everywhere.stream(), rules.stream().flatMap(rule -> rule.settings().ignored().stream()))
                .collect(Collectors.toSet());
        return inventory.runningPods().stream()
                .filter(pod -> !pod.hostNetwork())
                .filter(pod -> pod.collector() || ignored.stream().anyMatch(rule -> rule.namesClient(pod.workload())))
                .toList();
    }

    void stopped(Peer workload) {
        stoppedAt.put(workload, environment.clock().instant());
    }

    void withdrew(PodView pod) {
        Instant now = environment.clock().instant();
        withdrawnAt
                .values()
                .removeIf(time -> time.plus(StoppingStep.ENDS_WITHIN).isBefore(now));
        withdrawnAt.put(pod.uid(), now);
    }

    @Override
    public @Nullable Instant withdrawnAt(PodView pod) {
        return withdrawnAt.get(pod.uid());
    }

    @Override
    public boolean isFalling(Peer workload) {
        Instant now = environment.clock().instant();
        stoppedAt.values().removeIf(time -> time.plus(FALLING).isBefore(now));
        return stoppedAt.containsKey(workload);
    }

    @Override
    public boolean isScraped(PodView replica, int port) {
        return environment.inventory().pod(replica.uid()) instanceof Pod pod
                && environment.inventory().isScrapePort(pod, port);
    }

    @Override
    public Peer holder(Address address) {
        return environment.inventory().holder(address, environment.clock().instant());
    }

    @Override
    public List<WakerActivity> heard(Rule rule) {
        return wakers.heard(rule);
    }

    @Override
    public boolean admitsWake(Rule rule) {
        return environment.admitsWake().test(rule.uid());
    }

    @Override
    public PodFootprint footprint(Peer workload, ResourceRequests requests) {
        return Footprints.of(requests, workload, environment.inventory());
    }

    @Override
    public int wakerReplicas() {
        return environment.waker().scale().min();
    }

    @Override
    public List<String> ignored(List<IgnoreRule> own, List<Peer> servers, int port) {
        List<IgnoreRule> rules = Stream.concat(environment.ignored().stream(), own.stream())
                .filter(rule -> !servers.isEmpty() && servers.stream().allMatch(server -> rule.leadsTo(server, port)))
                .toList();
        Set<String> ranges = new TreeSet<>();
        rules.forEach(rule -> ranges.addAll(rule.clientRanges()));
        if (!rules.isEmpty()) {
            ranges.addAll(addresses(pod -> rules.stream().anyMatch(rule -> rule.namesClient(pod.workload()))));
        }
        return List.copyOf(ranges);
    }

    @Override
    public List<String> collectors() {
        return addresses(Pod::collector);
    }

    private List<String> addresses(Predicate<Pod> which) {
        return environment.quietPods().get().stream()
                .filter(which)
                .flatMap(pod -> pod.addresses().stream())
                .map(address -> address + (address.isV4() ? "/32" : "/128"))
                .sorted()
                .toList();
    }
}
