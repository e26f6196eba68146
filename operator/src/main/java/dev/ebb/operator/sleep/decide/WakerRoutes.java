package dev.ebb.operator.sleep.decide;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.kube.Installation;
import dev.ebb.kube.meta.Reason;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.ServiceRouter;
import dev.ebb.operator.snapshot.ServiceView;
import dev.ebb.operator.snapshot.WakerObjects;
import dev.ebb.operator.snapshot.WorkloadView;
import dev.ebb.v1.Peer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each Service port of a rule a port on one of the namespace's wakers.
 *
 * <p>A waker tells Services apart by the port alone. A Service gets its own target port if no other has the same. If one
 * does, it gets a spare port, unless its {@link ServiceRouter} needs the target port: then it goes to the first waker on
 * which that is free. A route that is in use keeps its place, since connections and routing tables that lag lead there.
 *
 * @param blocker why one of them can't have the port that it needs
 */
public record WakerRoutes(
        List<RuleStatus.Route> all, @Nullable Reason blocker) {
    static final int MAX = 500;

    // Below the ports of outgoing connections and of NodePorts, and above most servers'.
    private static final int FIRST_SPARE = 20_100;
    private static final int SPARES = 6_000;

    /** Where a waker listens. */
    public record Place(String waker, int port, String protocol) {
        public static Place of(RuleStatus.Route route) {
            return new Place(route.waker(), route.port(), route.protocol());
        }
    }

    /**
     * A port of a Service.
     *
     * @param target 0 if no pod is known to have it
     * @param router one that reaches a waker only there
     * @param declared the name by which a router looks for it in the waker's pod, or empty
     */
    private record Wanted(
            ServiceView service,
            ServiceView.Port port,
            int target,
            @Nullable ServiceRouter router,
            String declared,
            RuleStatus.@Nullable Route old) {
        boolean isMetBy(RuleStatus.Route route) {
            return router == null || (route.port() == target && route.portName().equals(declared));
        }
    }

    static WakerRoutes of(Rule rule, List<WorkloadView> members, RuleContext context) {
        return new Allotment(rule, context).of(members);
    }

    private static final class Allotment {
        private final Rule rule;
        private final RuleContext context;
        private final NamespaceSnapshot snapshot;
        private final boolean awake;
        private final Map<Place, RuleStatus.Route> taken = new HashMap<>();
        private final Map<Wanted, RuleStatus.Route> routes = new HashMap<>();

        /** Of two rules that took one place at the same moment, the one with the later name yields. */
        private final Set<Place> ofEarlierRules = new HashSet<>();

        private final Multiset<Integer> targets = HashMultiset.create();

        Allotment(Rule rule, RuleContext context) {
            this.rule = rule;
            this.context = context;
            snapshot = context.snapshot();
            awake = rule.status().phase() == Phase.AWAKE;
            for (Rule other : snapshot.rules()) {
                int order = other.name().compareTo(rule.name());
                for (RuleStatus.Route route : order == 0
                        ? List.<RuleStatus.Route>of()
                        : other.status().routes()) {
                    taken.put(Place.of(route), route);
                    if (order < 0) {
                        ofEarlierRules.add(Place.of(route));
                    }
                }
            }
            snapshot.services().forEach(service -> service.ports().forEach(port -> targets.add(target(service, port))));
        }

        WakerRoutes of(List<WorkloadView> members) {
            List<List<Wanted>> services = snapshot.services().stream()
                    .filter(service -> !service.ports().isEmpty() && leadsTo(service, members))
                    .map(this::wanted)
                    .toList();
            List<Wanted> all = services.stream().flatMap(List::stream).toList();
            if (all.size() > MAX) {
                return new WakerRoutes(
                        rule.status().routes(),
                        Reason.of("TooManyPorts", "a rule stands in for at most %d Service ports", MAX));
            }
            for (Wanted each : all) {
                if (each.old instanceof RuleStatus.Route old && stays(each, old)) {
                    put(each, old.waker(), old.port(), old.portName());
                }
            }
            // The others then join a waker that is needed anyway.
            services.stream()
                    .sorted(Comparator.comparing(ports -> ports.stream().allMatch(each -> each.router == null)))
                    .forEach(this::place);
            return new WakerRoutes(
                    all.stream().map(this::route).toList(),
                    all.stream()
                            .filter(each -> !each.isMetBy(route(each)))
                            .findFirst()
                            .map(this::unmet)
                            .orElse(null));
        }

        // With no pods, a Service that selects them by their own labels is known only from before.
        private boolean leadsTo(ServiceView service, List<WorkloadView> members) {
            return (!awake
                            && rule.status().routes().stream()
                                    .anyMatch(route -> route.service().equals(service.name())))
                    || members.stream().anyMatch(member -> snapshot.selects(service, member));
        }

        private List<Wanted> wanted(ServiceView service) {
            Set<ServiceRouter> routers = snapshot.routers(service);
            ServiceRouter router = routers.stream()
                    .filter(each -> each.needsTargetPort(service))
                    .findFirst()
                    .orElse(null);
            List<Wanted> all = new ArrayList<>();
            for (ServiceView.Port port : service.ports()) {
                int target = target(service, port);
                all.add(new Wanted(
                        service,
                        port,
                        target,
                        target == 0 ? null : router,
                        routers.contains(ServiceRouter.AWS) && port.hasNamedTarget() ? port.target() : "",
                        rule.status().routes().stream()
                                .filter(route ->
                                        route.service().equals(service.name()) && port.equals(service.port(route)))
                                .findFirst()
                                .orElse(null)));
            }
            return all;
        }

        // By the templates first, so that it is the same with no pods.
        private int target(ServiceView service, ServiceView.Port port) {
            if (!port.hasNamedTarget()) {
                return port.among(Map.of());
            }
            return Stream.concat(
                            snapshot.workloads().stream()
                                    .filter(each ->
                                            service.selects(each.template().labels()))
                                    .map(each -> each.template().ports()),
                            snapshot.pods(service).stream().map(PodView::ports))
                    .mapToInt(port::among)
                    .filter(number -> number > 0)
                    .findFirst()
                    .orElse(0);
        }

        // A spare port stays for good, as a caller's NetworkPolicy may name it.
        private boolean stays(Wanted each, RuleStatus.Route old) {
            return !ofEarlierRules.contains(Place.of(old))
                    && (!awake || (each.router == null && (rule.settings().proxy() || old.port() != each.target)));
        }

        /** All of a Service's ports are on one waker, since a slice has each port at each address. */
        private void place(List<Wanted> ports) {
            String waker = ports.stream()
                    .flatMap(each -> Stream.ofNullable(routes.get(each)))
                    .map(RuleStatus.Route::waker)
                    .findFirst()
                    .orElseGet(() -> waker(ports));
            for (Wanted each : ports) {
                if (routes.containsKey(each)) {
                    continue;
                }
                if ((each.router != null || targets.count(each.target) == 1) && isTargetFree(each, waker)) {
                    put(each, waker, each.target, each.declared);
                } else {
                    put(each, waker, spare(each, waker), "");
                }
            }
        }

        private String waker(List<Wanted> ports) {
            Set<String> inUse =
                    routes.values().stream().map(RuleStatus.Route::waker).collect(Collectors.toSet());
            return Installation.WAKERS.stream()
                    .sorted(Comparator.comparing(waker -> !inUse.contains(waker)))
                    .filter(waker -> ports.stream().allMatch(each -> each.router == null || isTargetFree(each, waker)))
                    .findFirst()
                    .orElse(Installation.WAKER);
        }

        private boolean isTargetFree(Wanted each, String waker) {
            boolean nameTaken = !each.declared.isEmpty()
                    && taken.values().stream()
                            .anyMatch(other -> other.waker().equals(waker)
                                    && other.portName().equals(each.declared)
                                    && other.port() != each.target);
            return each.target != 0
                    && each.target != WakerObjects.LINK_PORT
                    && !nameTaken
                    && (!(taken.get(new Place(waker, each.target, each.port.protocol()))
                                    instanceof RuleStatus.Route holder)
                            || isAlias(each, holder));
        }

        // Two names for one port of the same pods need no telling apart.
        private boolean isAlias(Wanted each, RuleStatus.Route holder) {
            return routes.entrySet().stream()
                    .anyMatch(own -> own.getValue().equals(holder)
                            && own.getKey().target == each.target
                            && own.getKey().declared.equals(each.declared)
                            && own.getKey().service.selector().equals(each.service.selector()));
        }

        private int spare(Wanted each, String waker) {
            int start = Math.floorMod(
                    (rule.name() + "/" + each.service.name() + "/" + each.port.name()).hashCode(), SPARES);
            Set<Place> before = rule.status().routes().stream().map(Place::of).collect(Collectors.toSet());
            return IntStream.range(start, start + SPARES)
                    .mapToObj(offset -> new Place(waker, FIRST_SPARE + offset % SPARES, each.port.protocol()))
                    .filter(place ->
                            !taken.containsKey(place) && !before.contains(place) && !targets.contains(place.port))
                    .mapToInt(Place::port)
                    .findFirst()
                    .orElse(FIRST_SPARE + start);
        }

        private void put(Wanted each, String waker, int port, String portName) {
            RuleStatus.Route old = each.old;
            RuleStatus.Route route = new RuleStatus.Route(
                    each.service.name(),
                    each.port.name(),
                    each.port.protocol(),
                    waker,
                    port,
                    portName,
                    (awake || old == null) ? isScraped(each.service, each.port, context) : old.scrape(),
                    old != null && old.held());
            routes.put(each, route);
            taken.put(Place.of(route), route);
        }

        private RuleStatus.Route route(Wanted each) {
            return Objects.requireNonNull(routes.get(each));
        }

        private Reason unmet(Wanted each) {
            String need = "%s reaches the Service %s only at its target port %d"
                    .formatted(Objects.requireNonNull(each.router).title, each.service.name(), each.target);
            if (!awake) {
                return Reason.of("RouteChanged", "%s, and the waker was given another", need);
            }
            return Reason.of(
                    "PortCollision",
                    "%s, which %s: give it another target port, or exclude its workload",
                    need,
                    each.target == WakerObjects.LINK_PORT
                            ? "a waker needs for itself"
                            : "other Services have on all %d wakers that a namespace may run"
                                    .formatted(Installation.WAKERS.size()));
        }
    }

    private static boolean isScraped(ServiceView service, ServiceView.Port port, RuleContext context) {
        return context.snapshot().pods(service).stream()
                .anyMatch(pod -> context.facts().isScraped(pod, port.on(pod))
                        || (pod.workload() instanceof Peer workload
                                && context.use().roles().isScrapedOn(workload, port.on(pod))));
    }
}
