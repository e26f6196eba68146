package dev.ebb.controller.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.inventory.Address;
import dev.ebb.inventory.Life;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerReport;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The waker's pod in a {@link Stage}, and the ways to it. It follows its last plan, also while no controller is linked. */
final class FakeWaker implements Surroundings.Network {
    private static final String UID = "waker";

    private final Stage stage;
    WakerPlan plan = WakerPlan.getDefaultInstance();

    /** The Service of each call that it holds. */
    final List<String> held = new ArrayList<>();

    /** Why Kubernetes makes no pod for it, or empty. */
    String refusal = "";

    /** A stream that it carries, and when that last had a byte. */
    boolean carrying;

    Instant carriedAt;

    private final Map<String, Instant> knownSince = new HashMap<>();

    FakeWaker(Stage stage) {
        this.stage = stage;
    }

    boolean runs() {
        return stage.wakerUp && refusal.isEmpty() && stage.api.made.contains("deployments", WakerDeployment.NAME);
    }

    Tree withStatus(Tree deployment) {
        return deployment.over(Stage.tree("status: {conditions: [{type: ReplicaFailure, status: %b, message: '%s'}]}"
                .formatted(!refusal.isEmpty(), refusal)));
    }

    Optional<Tree> pod() {
        return Optional.of(Stage.tree("""
                {metadata: {name: waker, uid: waker, labels: {app.kubernetes.io/name: ebb-waker}},
                 status: {podIPs: [{ip: 10.244.200.1}], conditions: [{type: Ready, status: true}]}}""")).filter(_ -> runs());
    }

    Optional<Pod> known() {
        return pod().map(_ -> new Pod(
                UID,
                Stage.NS,
                UID,
                "node1",
                WakerDeployment.peer(Stage.NS),
                List.of(Address.parse("10.244.200.1")),
                false,
                Map.of(),
                List.of(),
                Set.of(),
                Set.of(),
                false,
                Instant.EPOCH,
                "",
                Life.since(Instant.EPOCH)));
    }

    /** Whether one of Ebb's slices leads the Service here. */
    boolean isIn(String service) {
        return stage.api.made.row("endpointslices").values().stream()
                .anyMatch(slice ->
                        slice.text("metadata", "labels", WakerSlices.SERVICE).equals(service));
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
        stage.demand = isUp() ? null : stage.demand;
        held.removeIf(service -> {
            if (route(service).isEmpty()) {
                stage.lost.add("a held call to " + service);
                return true;
            }
            boolean passed =
                    isUp() && route(service).get().getBackendsList().stream().anyMatch(this::accepts);
            stage.delivered += passed ? 1 : 0;
            carriedAt = stage.now;
            return passed;
        });
    }

    private boolean accepts(WakerPlan.Backend backend) {
        return stage.apps.values().stream()
                .anyMatch(app -> app.isListening(stage.now) && app.addresses().contains(backend.getAddress()));
    }

    private WakerReport write(long revision) {
        WakerReport.Builder report =
                WakerReport.newBuilder().setRevision(revision).setConnections(held.size() + (carrying ? 1 : 0));
        if ((stage.demand != null || !held.isEmpty())
                && !isUp()
                && !application().getName().isEmpty()) {
            report.addDemandsBuilder().setApplication("shop").setService("web").setClient("203.0.113.9");
        }
        for (WakerPlan.Application application : plan.getApplicationsList()) {
            for (WakerPlan.Route route : application.getRoutesList()) {
                if (application.getKnocking() && stage.routes && isIn(route.getService())) {
                    report.addKnocked(route.getPort());
                }
                route.getBackendsList().stream()
                        .filter(each -> route.getProbe() && accepts(each))
                        .forEach(report::addAccepting);
            }
        }
        knownSince.forEach((name, since) -> {
            WakerReport.Activity.Builder activity = report.addActivitiesBuilder()
                    .setApplication(name)
                    .setKnownMillis(since.until(stage.now).toMillis())
                    .setOpen(carrying ? 1 : 0)
                    .setRetired(plan.getApplicationsList().stream()
                            .noneMatch(each -> each.getName().equals(name)));
            if (carriedAt != null) {
                activity.setUsedMillisAgo(carriedAt.until(stage.now).toMillis()).setClient("203.0.113.9");
            }
        });
        return report.build();
    }

    @Override
    public WakerLink link(InetSocketAddress waker, WakerPlan first, Runnable changed) {
        return new WakerLink() {
            private long revision;

            @Override
            public void send(WakerPlan next) {
                assertThat(next.getNamespace()).isEqualTo(Stage.NS);
                plan = next;
                revision = next.getRevision();
                next.getApplicationsList().forEach(each -> knownSince.putIfAbsent(each.getName(), stage.now));
                step();
            }

            @Override
            public Latest latest() {
                return runs() ? new Latest(write(revision), stage.now) : null;
            }

            @Override
            public String trouble() {
                return "no link";
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public Runnable knock(InetSocketAddress service) {
        return () -> {};
    }
}
