package dev.ebb.cli.simulation;

import dev.ebb.operator.sleep.WakerLink;
import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerReport;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A model of the waker in one pod, as waker.proto describes it. It follows its last plan, also while no controller is linked. */
final class WakerProcess {
    private static final String CLIENT = "203.0.113.9";

    record Held(String application, String service, Instant since) {}

    private static final class Activity {
        final Instant knownSince;
        final Set<String> services = new LinkedHashSet<>();
        Instant usedAt = Instant.MIN;

        Activity(Instant knownSince) {
            this.knownSince = knownSince;
        }
    }

    final List<Held> held = new ArrayList<>();

    private final ActualPod pod;
    private final Schedule schedule;
    private final Cluster cluster;
    private final Map<String, Activity> activities = new LinkedHashMap<>();
    private WakerPlan plan = WakerPlan.getDefaultInstance();
    private Runnable changed = () -> {};

    WakerProcess(ActualPod pod, Schedule schedule, Cluster cluster) {
        this.pod = pod;
        this.schedule = schedule;
        this.cluster = cluster;
    }

    /** Says whether it has a route for the call. */
    boolean accept(String application, String service) {
        if (route(application, service).isEmpty()) {
            return false;
        }
        held.add(new Held(application, service, schedule.now()));
        use(held.getLast());
        return true;
    }

    private void use(Held call) {
        activities.get(call.application).usedAt = schedule.now();
        activities.get(call.application).services.add(call.service);
        changed.run();
    }

    /** Passes on the calls that it can, each to one of the plan's backends that listens. */
    void step(Consumer<ActualPod> backend) {
        for (Held call : List.copyOf(held)) {
            WakerPlan.Route route = route(call.application, call.service)
                    .orElseThrow(() -> new AssertionError("the plan has dropped the route of " + call));
            if (isUp(application(call.application).orElseThrow())) {
                route.getBackendsList().stream()
                        .flatMap(each -> listener(call.service, each).stream())
                        .findFirst()
                        .ifPresent(server -> {
                            held.remove(call);
                            use(call);
                            backend.accept(server);
                        });
            }
        }
    }

    private Optional<ActualPod> listener(String service, WakerPlan.Backend backend) {
        return cluster.pods(service).stream()
                .filter(each -> schedule.isDue(each.listensFrom)
                        && each.address.toString().equals(backend.getAddress()))
                .findAny();
    }

    private Optional<WakerPlan.Application> application(String name) {
        return plan.getApplicationsList().stream()
                .filter(each -> each.getName().equals(name))
                .findAny();
    }

    private Optional<WakerPlan.Route> route(String application, String service) {
        return application(application).stream()
                .flatMap(each -> each.getRoutesList().stream())
                .filter(each -> each.getService().equals(service))
                .findAny();
    }

    private static boolean isUp(WakerPlan.Application application) {
        return application.getPhase() == WakerPlan.Phase.WAKING || application.getPhase() == WakerPlan.Phase.AWAKE;
    }

    private WakerReport report() {
        WakerReport.Builder report =
                WakerReport.newBuilder().setRevision(plan.getRevision()).setConnections(held.size());
        held.stream().map(Held::application).distinct().forEach(report::addHolding);
        for (WakerPlan.Application application : plan.getApplicationsList()) {
            for (Held call : held) {
                if (call.application.equals(application.getName()) && !isUp(application)) {
                    report.addDemandsBuilder()
                            .setApplication(call.application)
                            .setService(call.service)
                            .setClient(CLIENT);
                }
            }
            for (WakerPlan.Route route : application.getRoutesList()) {
                if (application.getProbingRoutes()
                        && cluster.wakersOf(route.getService()).contains(pod)) {
                    report.addProbed(route.getPort());
                }
            }
        }
        activities.forEach((name, activity) -> {
            WakerReport.Activity.Builder reported = report.addActivitiesBuilder()
                    .setApplication(name)
                    .setKnownMillis(activity.knownSince.until(schedule.now()).toMillis())
                    .setRetired(application(name).isEmpty());
            if (!activity.services.isEmpty()) {
                reported.addAllServices(activity.services)
                        .setUsedMillisAgo(activity.usedAt.until(schedule.now()).toMillis())
                        .setClient(CLIENT);
            }
        });
        return report.build();
    }

    /** A controller's link, with that controller's clock. */
    WakerLink link(InstantSource clock, Runnable onChange) {
        changed = onChange;
        return new WakerLink() {
            private boolean planned;

            @Override
            public void send(WakerPlan next) {
                if (!planned || !next.equals(plan)) {
                    planned = true;
                    plan = next;
                    next.getApplicationsList()
                            .forEach(each ->
                                    activities.computeIfAbsent(each.getName(), _ -> new Activity(schedule.now())));
                    onChange.run();
                }
            }

            @Override
            public @Nullable Latest latest() {
                return planned && pod.ready ? new Latest(WakerProcess.this.report(), clock.instant()) : null;
            }

            @Override
            public String trouble() {
                return "no link";
            }

            @Override
            public void close() {}
        };
    }
}
