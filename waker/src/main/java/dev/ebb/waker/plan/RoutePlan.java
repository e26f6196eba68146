package dev.ebb.waker.plan;

import dev.ebb.common.Cidr;
import dev.ebb.v1.WakerPlan;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A plan with its addresses read. They are never looked up, and one that is wrong is left out with a warning. */
public record RoutePlan(long revision, List<PlannedApplication> applications, List<Route> routes) {
    public static final RoutePlan NONE = new RoutePlan(0, List.of(), List.of());

    private static final Logger log = LoggerFactory.getLogger(RoutePlan.class);

    public static RoutePlan of(WakerPlan plan) {
        List<PlannedApplication> applications = new ArrayList<>();
        List<Route> routes = new ArrayList<>();
        for (WakerPlan.Application planned : plan.getApplicationsList()) {
            Set<InetAddress> members = new HashSet<>(read("member", planned.getMembersList(), InetAddress::ofLiteral));
            PlannedApplication application = new PlannedApplication(planned, members);
            applications.add(application);
            for (WakerPlan.Route route : planned.getRoutesList()) {
                routes.add(new Route(
                        application,
                        new Route.Place(route.getPort(), route.getUdp()),
                        route.getService(),
                        read("backend", route.getBackendsList(), RoutePlan::address),
                        read("ignored range", route.getIgnoredList(), Cidr::parse),
                        read("collector", route.getCollectorsList(), Cidr::parse),
                        route.getOnlyScraped(),
                        Math.max(0, route.getTimeoutMillis()),
                        route.getProbe()));
            }
        }
        return new RoutePlan(plan.getRevision(), applications, routes);
    }

    private static InetSocketAddress address(WakerPlan.Backend backend) {
        return new InetSocketAddress(InetAddress.ofLiteral(backend.getAddress()), backend.getPort());
    }

    private static <S, T> List<T> read(String what, List<S> all, Function<S, T> parser) {
        List<T> read = new ArrayList<>();
        for (S each : all) {
            try {
                read.add(parser.apply(each));
            } catch (IllegalArgumentException e) {
                log.warn("left a wrong {} out of the plan: {}", what, Escaping.line(e.getMessage()));
            }
        }
        return read;
    }
}
