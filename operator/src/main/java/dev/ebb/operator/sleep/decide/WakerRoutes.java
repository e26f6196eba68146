package dev.ebb.operator.sleep.decide;

import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.kube.Tree;
import dev.ebb.kube.meta.Reason;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.ServiceView;
import dev.ebb.operator.snapshot.WakerObjects;
import dev.ebb.operator.snapshot.WorkloadView;
import dev.ebb.v1.Edge;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gives each Service port of a rule a port on the waker. A route keeps the port that it has, since connections and
 * routing tables that lag lead there.
 *
 * @param blocker why one of them can have none
 */
public record WakerRoutes(
        List<RuleStatus.Route> all, @Nullable Reason blocker) {
    static final int MAX = 500;

    // Below the ports of outgoing connections and of NodePorts, and above most servers'.
    private static final int FIRST = 20_100;
    private static final int COUNT = 6_000;

    static WakerRoutes of(Rule rule, List<WorkloadView> members, RuleContext context) {
        NamespaceSnapshot snapshot = context.snapshot();
        List<RuleStatus.Route> before = rule.status().routes();
        boolean awake = rule.status().phase() == Phase.AWAKE;
        Map<String, String> taken = new HashMap<>(Map.of(WakerObjects.LINK_PORT + "/TCP", "the waker itself"));
        for (Rule other : snapshot.rules()) {
            if (!other.uid().equals(rule.uid())) {
                other.status().routes().forEach(route -> taken.put(key(route), "the Service " + route.service()));
            }
        }
        Set<String> reserved = before.stream().map(WakerRoutes::key).collect(Collectors.toSet());
        List<RuleStatus.Route> all = new ArrayList<>();
        Reason blocker = null;
        for (ServiceView service : snapshot.services()) {
            // With no pods, a Service that selects them by their own labels is known only from before.
            boolean known =
                    !awake && before.stream().anyMatch(route -> route.service().equals(service.name()));
            if (!known && members.stream().noneMatch(member -> snapshot.selects(service, member))) {
                continue;
            }
            for (ServiceView.Port port : service.ports()) {
                RuleStatus.Route old = before.stream()
                        .filter(route -> route.service().equals(service.name()) && port.equals(service.port(route)))
                        .findFirst()
                        .orElse(null);
                int number = service.isHeadless()
                        ? podsPort(service, port, old, snapshot)
                        : (old != null && !taken.containsKey(key(old)))
                                ? old.port()
                                : free(rule, service, port, key -> taken.containsKey(key) || reserved.contains(key));
                boolean scrape = (awake || old == null) ? isScraped(service, port, context) : old.scrape();
                RuleStatus.Route route = new RuleStatus.Route(
                        service.name(), port.name(), port.protocol(), number, scrape, old != null && old.held());
                String holder = taken.putIfAbsent(key(route), "the Service " + service.name());
                if (holder == null || isAlias(route, service, all, snapshot)) {
                    all.add(route);
                } else if (blocker == null) {
                    blocker = Reason.of(
                            "PortCollision",
                            "the headless Service %s needs port %d of the waker, as does %s: give one of them another"
                                    + " port or a cluster IP, or exclude its workload",
                            service.name(),
                            number,
                            holder);
                }
            }
        }
        return all.size() > MAX
                ? new WakerRoutes(
                        before, Reason.of("TooManyPorts", "a rule stands in for at most %d Service ports", MAX))
                : new WakerRoutes(List.copyOf(all), blocker);
    }

    public static String key(RuleStatus.Route route) {
        return route.port() + "/" + route.protocol();
    }

    // Two names for one port of the same pods need no telling apart.
    private static boolean isAlias(
            RuleStatus.Route route, ServiceView service, List<RuleStatus.Route> all, NamespaceSnapshot snapshot) {
        return all.stream()
                .anyMatch(other -> key(other).equals(key(route))
                        && snapshot.service(other.service()) instanceof ServiceView first
                        && first.isHeadless()
                        && first.selector().equals(service.selector()));
    }

    /** A headless Service's callers dial the pod's own port. */
    private static int podsPort(
            ServiceView service, ServiceView.Port port, RuleStatus.@Nullable Route old, NamespaceSnapshot snapshot) {
        if (Tree.isPort(port.target())) {
            return Integer.parseInt(port.target());
        }
        return snapshot.pods().stream()
                .filter(pod -> service.selects(pod.labels()))
                .mapToInt(port::on)
                .filter(number -> number > 0)
                .findFirst()
                .orElse(old == null ? port.number() : old.port());
    }

    private static int free(Rule rule, ServiceView service, ServiceView.Port port, Predicate<String> isTaken) {
        int start = Math.floorMod((rule.name() + "/" + service.name() + "/" + port.name()).hashCode(), COUNT);
        int number = FIRST + start;
        for (int i = 1; i < COUNT && isTaken.test(number + "/" + port.protocol()); i++) {
            number = FIRST + (start + i) % COUNT;
        }
        return number;
    }

    private static boolean isScraped(ServiceView service, ServiceView.Port port, RuleContext context) {
        return context.snapshot().pods().stream()
                .anyMatch(pod -> service.selects(pod.labels())
                        && (context.facts().isScraped(pod, port.on(pod))
                                || context.usage().traffic().stream()
                                        .anyMatch(call -> call.edgeClass() == Edge.Class.SCRAPE
                                                && call.server().equals(pod.workload())
                                                && call.port() == port.on(pod))));
    }
}
