package dev.ebb.waker;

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
record Plan(long revision, List<Application> applications, List<Route> routes) {
    static final Plan NONE = new Plan(0, List.of(), List.of());

    private static final Logger log = LoggerFactory.getLogger(Plan.class);

    static Plan of(WakerPlan plan) {
        List<Application> applications = new ArrayList<>();
        List<Route> routes = new ArrayList<>();
        for (WakerPlan.Application planned : plan.getApplicationsList()) {
            Set<InetAddress> members = new HashSet<>(read("member", planned.getMembersList(), InetAddress::ofLiteral));
            Application application = new Application(planned, members);
            applications.add(application);
            for (WakerPlan.Route route : planned.getRoutesList()) {
                routes.add(new Route(
                        application,
                        new Route.Place(route.getPort(), route.getUdp()),
                        route.getService(),
                        read("backend", route.getBackendsList(), Plan::address),
                        read("ignored range", route.getIgnoredList(), Range::parse),
                        read("collector", route.getCollectorsList(), Range::parse),
                        route.getOnlyScraped(),
                        Math.max(0, route.getPatienceMillis()),
                        route.getProbe()));
            }
        }
        return new Plan(plan.getRevision(), applications, routes);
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
                log.warn("left a wrong {} out of the plan: {}", what, Text.line(e.getMessage()));
            }
        }
        return read;
    }
}
