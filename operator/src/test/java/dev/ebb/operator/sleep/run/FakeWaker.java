package dev.ebb.operator.sleep.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Address;
import dev.ebb.inventory.Lifetime;
import dev.ebb.inventory.Pod;
import dev.ebb.kube.Installation;
import dev.ebb.kube.json.Tree;
import dev.ebb.operator.sleep.WakerLink;
import dev.ebb.operator.snapshot.WakerObjects;
import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerReport;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A waker's pod in a {@link SimulatedNamespace}, and the link to it. It follows its last plan, also while no controller is linked. */
final class FakeWaker {
    final String name;
    final String address;

    /** Whose pod it is. */
    String deployment;

    private final SimulatedNamespace simulation;
    WakerPlan plan = WakerPlan.getDefaultInstance();

    /** The Service of each call that it holds. */
    final List<String> held = new ArrayList<>();

    /** What a demand says of its request. */
    WakerReport.Demand request = WakerReport.Demand.getDefaultInstance();

    /** Why Kubernetes makes no pod for it, or empty. */
    String refusal = "";

    /** Whether the controller hears nothing from it, though it runs. */
    boolean silent;

    /** While this is set, its reports confirm no newer plan. */
    boolean reportsLag;

    /** A stream that it carries, and when that last had a byte. */
    boolean carrying;

    Instant carriedAt;

    /** The connections that it carries for members, which are no activity. */
    int membersOpen;

    private final Map<String, Instant> knownSince = new HashMap<>();

    FakeWaker(SimulatedNamespace simulation, int index) {
        name = Installation.WAKERS.get(index);
        deployment = name;
        address = "10.244.200." + (index + 1);
        this.simulation = simulation;
    }

    boolean runs() {
        return simulation.wakerUp && refusal.isEmpty() && simulation.api.made.contains("deployments", deployment);
    }

    Tree withStatus(Tree deployment) {
        return deployment.over(
                SimulatedNamespace.tree("status: {conditions: [{type: ReplicaFailure, status: %b, message: '%s'}]}"
                        .formatted(!refusal.isEmpty(), refusal)));
    }

    Optional<Tree> pod() {
        return Optional.of(SimulatedNamespace.tree("""
                {metadata: {name: %s, uid: %1$s, labels: {app.kubernetes.io/name: ebb-waker}},
                 status: {podIPs: [{ip: %s}], conditions: [{type: Ready, status: true}]}}""".formatted(name, address)))
                .filter(_ -> runs());
    }

    Optional<Pod> known() {
        return pod().map(_ -> new Pod(
                name,
                SimulatedNamespace.NS,
                name,
                "node1",
                WakerObjects.peer(SimulatedNamespace.NS, deployment),
                List.of(Address.parse(address)),
                false,
                Map.of(),
                List.of(),
                Set.of(),
                Set.of(),
                false,
                Instant.EPOCH,
                "",
                Lifetime.since(Instant.EPOCH)));
    }

    /** Whether one of Ebb's slices leads the Service here. */
    boolean isIn(String service) {
        return simulation.api.made.row("endpointslices").values().stream()
                .anyMatch(slice -> slice.text("metadata", "labels", WakerObjects.SLICE_SERVICE)
                                .equals(service)
                        && slice.each("endpoints")
                                .anyMatch(each -> each.texts("addresses").contains(address)));
    }

    WakerPlan.Application application() {
        return plan.getApplicationsList().stream()
                .filter(each -> each.getName().equals("shop"))
                .findAny()
                .orElse(WakerPlan.Application.getDefaultInstance());
    }

    Optional<WakerPlan.Route> route(String service) {
        return application().getRoutesList().stream()
                .filter(each -> each.getService().equals(service))
                .findAny();
    }

    private boolean isUp() {
        return application().getPhase() == WakerPlan.Phase.WAKING
                || application().getPhase() == WakerPlan.Phase.AWAKE;
    }

    /** Passes on the calls that it can, and loses those that it has no route for. */
    void step() {
        if (!runs()) {
            plan = WakerPlan.getDefaultInstance();
            knownSince.clear();
        }
        simulation.demand = isUp() ? null : simulation.demand;
        held.removeIf(service -> {
            if (route(service).isEmpty()) {
                simulation.lost.add("a held call to " + service);
                return true;
            }
            boolean passed =
                    isUp() && route(service).get().getBackendsList().stream().anyMatch(this::accepts);
            simulation.delivered += passed ? 1 : 0;
            carriedAt = simulation.now;
            return passed;
        });
    }

    private boolean accepts(WakerPlan.Backend backend) {
        return simulation.apps.values().stream()
                .anyMatch(app ->
                        app.isListening(simulation.now) && app.addresses().contains(backend.getAddress()));
    }

    private WakerReport write(long revision) {
        WakerReport.Builder report = WakerReport.newBuilder()
                .setRevision(revision)
                .setConnections(held.size() + membersOpen + (carrying ? 1 : 0));
        if (!held.isEmpty()) {
            report.addHolding("shop");
        }
        if ((simulation.demand != null || !held.isEmpty())
                && !isUp()
                && !application().getName().isEmpty()) {
            report.addDemandsBuilder()
                    .setApplication("shop")
                    .setService("web")
                    .setClient("203.0.113.9")
                    .mergeFrom(request);
        }
        for (WakerPlan.Application application : plan.getApplicationsList()) {
            for (WakerPlan.Route route : application.getRoutesList()) {
                if (application.getProbingRoutes() && simulation.routes && isIn(route.getService())) {
                    report.addProbed(route.getPort());
                }
                route.getBackendsList().stream()
                        .filter(each -> route.getProbe() && accepts(each))
                        .forEach(report::addAccepting);
            }
        }
        knownSince.forEach((application, since) -> {
            WakerReport.Activity.Builder activity = report.addActivitiesBuilder()
                    .setApplication(application)
                    .setKnownMillis(since.until(simulation.now).toMillis())
                    .setOpen(carrying ? 1 : 0)
                    .setRetired(plan.getApplicationsList().stream()
                            .noneMatch(each -> each.getName().equals(application)));
            if (carriedAt != null) {
                activity.addServices("web")
                        .setUsedMillisAgo(carriedAt.until(simulation.now).toMillis())
                        .setClient("203.0.113.9");
            }
        });
        return report.build();
    }

    WakerLink link() {
        return new WakerLink() {
            private long sent;
            private long confirmed;

            @Override
            public void send(WakerPlan next) {
                assertThat(next.getNamespace()).isEqualTo(SimulatedNamespace.NS);
                plan = next;
                sent = next.getRevision();
                next.getApplicationsList().forEach(each -> knownSince.putIfAbsent(each.getName(), simulation.now));
                step();
            }

            @Override
            public Latest latest() {
                confirmed = reportsLag ? confirmed : sent;
                return runs() && !silent ? new Latest(write(confirmed), simulation.now) : null;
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
