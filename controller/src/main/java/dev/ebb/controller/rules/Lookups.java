package dev.ebb.controller.rules;

import dev.ebb.controller.IgnoreRule;
import dev.ebb.controller.kube.Paths;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Peer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Answers for one namespace from the inventory and the API server. */
final class Lookups implements Situation.Facts, Plans.Callers {
    /** A ReplicaSet may take this long to begin ending its pods. */
    static final Duration FALLING = Duration.ofSeconds(2);

    private final Surroundings world;
    private final Wakers wakers;
    private final Map<Peer, Instant> stoppedAt = new HashMap<>();
    private final Map<String, Instant> withdrawnAt = new HashMap<>();

    Lookups(Surroundings world, Wakers wakers) {
        this.wakers = wakers;
        this.world = world;
    }

    /** A hostNetwork pod is left out, as it shares its address with the users whom its node hides. */
    static List<Pod> quietPods(Inventory inventory, List<IgnoreRule> ignored) {
        return inventory.runningPods().stream()
                .filter(pod -> !pod.hostNetwork())
                .filter(pod -> pod.collector() || ignored.stream().anyMatch(rule -> rule.namesClient(pod.workload())))
                .toList();
    }

    void stopped(Peer workload) {
        stoppedAt.put(workload, world.clock().instant());
    }

    void withdrew(Replica pod) {
        Instant now = world.clock().instant();
        withdrawnAt.values().removeIf(time -> time.plus(Stopping.ENDS_WITHIN).isBefore(now));
        withdrawnAt.put(pod.uid(), now);
    }

    @Override
    public @Nullable Instant withdrawnAt(Replica pod) {
        return withdrawnAt.get(pod.uid());
    }

    @Override
    public boolean isFalling(Peer workload) {
        Instant now = world.clock().instant();
        stoppedAt.values().removeIf(time -> time.plus(FALLING).isBefore(now));
        return stoppedAt.containsKey(workload);
    }

    @Override
    public boolean isScraped(Replica replica, int port) {
        return world.inventory().pod(replica.uid()) instanceof Pod pod
                && world.inventory().isScrapePort(pod, port);
    }

    @Override
    public List<Wakers.Heard> heard(Rule rule) {
        return wakers.heard(rule.name());
    }

    @Override
    public int wakerReplicas() {
        return world.waker().scale().min();
    }

    @Override
    public String manager(Workload workload) {
        String field = workload.id().isCronJob() ? "f:suspend" : "f:replicas";
        try {
            return world.api().managers(workload.id().path(workload.peer().getNamespace())).stream()
                    .filter(each -> each.at("fieldsV1", "f:spec", field).exists())
                    .filter(each -> !each.text("manager").equals(Paths.MANAGER))
                    .max(Comparator.comparing(each -> each.text("time")))
                    .map(each -> each.text("manager"))
                    .orElse("");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public List<String> ignored(List<Peer> servers, int port) {
        List<IgnoreRule> rules = world.ignored().stream()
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
        return world.quietPods().get().stream()
                .filter(which)
                .flatMap(pod -> pod.addresses().stream())
                .map(address -> address + (address.isV4() ? "/32" : "/128"))
                .sorted()
                .toList();
    }
}
