package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Reason;
import dev.ebb.inventory.kube.Tree;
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
record Routes(List<Status.Route> all, @Nullable Reason blocker) {
    static final int MAX = 500;

    // Below the ports of outgoing connections and of NodePorts, and above most servers'.
    private static final int FIRST = 20_100;
    private static final int COUNT = 6_000;

    static Routes of(Rule rule, List<Workload> members, Situation situation) {
        Holdings holdings = situation.holdings();
        List<Status.Route> before = rule.status().routes();
        boolean awake = rule.status().phase() == Phase.AWAKE;
        Map<String, String> taken = new HashMap<>(Map.of(WakerLink.PORT + "/TCP", "the waker itself"));
        for (Rule other : holdings.rules()) {
            if (!other.uid().equals(rule.uid())) {
                other.status().routes().forEach(route -> taken.put(key(route), "the Service " + route.service()));
            }
        }
        Set<String> reserved = before.stream().map(Routes::key).collect(Collectors.toSet());
        List<Status.Route> all = new ArrayList<>();
        Reason blocker = null;
        for (Exposure service : holdings.services()) {
            // With no pods, a Service that selects them by their own labels is known only from before.
            boolean known =
                    !awake && before.stream().anyMatch(route -> route.service().equals(service.name()));
            if (!known && members.stream().noneMatch(member -> holdings.selects(service, member))) {
                continue;
            }
            for (Exposure.Port port : service.ports()) {
                Status.Route old = before.stream()
                        .filter(route -> route.service().equals(service.name()) && port.equals(service.port(route)))
                        .findFirst()
                        .orElse(null);
                int number = service.isHeadless()
                        ? podsPort(service, port, old, holdings)
                        : (old != null && !taken.containsKey(key(old)))
                                ? old.port()
                                : free(rule, service, port, key -> taken.containsKey(key) || reserved.contains(key));
                boolean scrape = (awake || old == null) ? isScraped(service, port, situation) : old.scrape();
                Status.Route route = new Status.Route(
                        service.name(), port.name(), port.protocol(), number, scrape, old != null && old.held());
                String holder = taken.putIfAbsent(key(route), "the Service " + service.name());
                if (holder == null || isAlias(route, service, all, holdings)) {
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
                ? new Routes(before, Reason.of("TooManyPorts", "a rule stands in for at most %d Service ports", MAX))
                : new Routes(List.copyOf(all), blocker);
    }

    static String key(Status.Route route) {
        return route.port() + "/" + route.protocol();
    }

    // Two names for one port of the same pods need no telling apart.
    private static boolean isAlias(Status.Route route, Exposure service, List<Status.Route> all, Holdings holdings) {
        return all.stream()
                .anyMatch(other -> key(other).equals(key(route))
                        && holdings.service(other.service()) instanceof Exposure first
                        && first.isHeadless()
                        && first.selector().equals(service.selector()));
    }

    /** A headless Service's callers dial the pod's own port. */
    private static int podsPort(Exposure service, Exposure.Port port, Status.@Nullable Route old, Holdings holdings) {
        if (Tree.isPort(port.target())) {
            return Integer.parseInt(port.target());
        }
        return holdings.pods().stream()
                .filter(pod -> service.selects(pod.labels()))
                .mapToInt(port::on)
                .filter(number -> number > 0)
                .findFirst()
                .orElse(old == null ? port.number() : old.port());
    }

    private static int free(Rule rule, Exposure service, Exposure.Port port, Predicate<String> isTaken) {
        int start = Math.floorMod((rule.name() + "/" + service.name() + "/" + port.name()).hashCode(), COUNT);
        int number = FIRST + start;
        for (int i = 1; i < COUNT && isTaken.test(number + "/" + port.protocol()); i++) {
            number = FIRST + (start + i) % COUNT;
        }
        return number;
    }

    private static boolean isScraped(Exposure service, Exposure.Port port, Situation situation) {
        return situation.holdings().pods().stream()
                .anyMatch(pod ->
                        service.selects(pod.labels()) && situation.facts().isScraped(pod, port.on(pod)));
    }
}
