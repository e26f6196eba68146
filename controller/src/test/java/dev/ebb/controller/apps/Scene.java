package dev.ebb.controller.apps;

import dev.ebb.common.Address;
import dev.ebb.common.Counts;
import dev.ebb.common.Peers;
import dev.ebb.common.ResourceRequests;
import dev.ebb.controller.use.Clockwork;
import dev.ebb.controller.use.ObservedUse;
import dev.ebb.controller.use.Traffic;
import dev.ebb.inventory.IngressRoute;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Lifetime;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.PodPlacement;
import dev.ebb.inventory.PodRole;
import dev.ebb.inventory.Service;
import dev.ebb.v1.Application;
import dev.ebb.v1.Edge;
import dev.ebb.v1.GetApplicationsResponse;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** A cluster, its map and its coverage as a test scripts them, on a stepped clock. */
final class Scene implements InstantSource, Applications.Source {
    static final Instant START = Instant.parse("2026-01-05T00:00:00Z");
    static final Peer VISITOR = Peers.address("203.0.113.9");

    record Use(Peer client, Peer server) {}

    final Inventory inventory = Inventory.fixed();
    final Set<Use> uses = new LinkedHashSet<>();

    /** Of each pod that is run from now on. */
    ResourceRequests requests = new ResourceRequests(0.5, 2L << 30);

    final List<Traffic> open = new ArrayList<>();
    final Set<Peer> uncovered = new HashSet<>();
    final Set<Peer> asleep = new HashSet<>();
    Instant now = START;
    Instant coveredFrom = START;
    final Applications applications = new Applications(inventory, this, Applications.WEEK, this);

    @Override
    public Instant instant() {
        return now;
    }

    @Override
    public void workloads(List<ActivityHistory.Coverage> covered, List<Peer> doubted) {
        for (Peer workload : inventory.workloads()) {
            if (asleep.contains(workload)) {
                covered.add(ActivityHistory.Coverage.ofSleeper(workload, now));
            } else if (uncovered.contains(workload)) {
                doubted.add(workload);
            } else {
                covered.add(new ActivityHistory.Coverage(workload, coveredFrom, now));
            }
        }
    }

    @Override
    public void uses(BiConsumer<Peer, Peer> each) {
        uses.forEach(use -> each.accept(use.client, use.server));
    }

    @Override
    public ObservedUse usage(Set<Peer> workloads) {
        return new ObservedUse(
                open.stream()
                        .filter(call -> workloads.contains(call.client()) || workloads.contains(call.server()))
                        .toList(),
                List.of(),
                Map.of(),
                Map.of());
    }

    /** Opens a connection, which then stays silent. */
    void connect(Peer client, Peer server, int port) {
        post(client, server, port);
        open.add(new Traffic(client, server, port, Edge.Class.USE, now, now, "", true, Counts.ZERO, null));
    }

    /** Has an edge carry 300 bytes every 10 s, and nothing else. */
    void clockwork(Peer client, Peer server, int port) {
        uses.add(new Use(client, server));
        Clockwork clockwork = new Clockwork(
                List.of(new Clockwork.Beat(Duration.ofSeconds(10), 300, 8)), Instant.EPOCH, 0, false, false);
        open.add(new Traffic(client, server, port, Edge.Class.USE, now, null, "", false, Counts.ZERO, clockwork));
    }

    /** From {@code shop/web}. */
    static Peer deployment(String id) {
        String[] parts = id.split("/", -1);
        return Peers.of("apps", "Deployment", parts[0], parts[1]);
    }

    /** A Deployment behind a Service, with one pod that requests half a CPU and 2 GiB. */
    Peer add(String id) {
        return expose(run(deployment(id), PodRole.NONE, Map.of()), 0);
    }

    Peer run(Peer workload, PodRole role, Map<String, String> labels) {
        return run(workload, uid(workload), role, labels);
    }

    Peer run(Peer workload, String podUid, PodRole role, Map<String, String> labels) {
        Map<String, String> all = new HashMap<>(labels);
        all.put("app", workload.getName());
        inventory.put(new Pod(
                podUid,
                workload.getNamespace(),
                workload.getName() + "-1",
                "node1",
                workload,
                List.of(Address.v4(podUid.hashCode())),
                false,
                all,
                List.of(),
                Set.of(),
                Set.of(),
                false,
                Instant.EPOCH,
                "",
                Lifetime.since(Instant.EPOCH),
                requests,
                role,
                List.of(),
                false,
                PodPlacement.ANYWHERE));
        return workload;
    }

    static String uid(Peer workload) {
        return workload.getKind() + " " + Peers.text(workload);
    }

    Peer expose(Peer workload, int nodePort) {
        inventory.put(new Service(
                "service " + uid(workload),
                workload.getNamespace(),
                workload.getName(),
                List.of(),
                false,
                Map.of("app", workload.getName()),
                List.of(new Service.Port("", 80, Protocol.TCP, "", 8080, nodePort)),
                List.of(),
                Lifetime.since(Instant.EPOCH)));
        return workload;
    }

    void ingress(String name, Peer to) {
        Peer ingress = Peers.of("networking.k8s.io", "Ingress", to.getNamespace(), name);
        inventory.put(new IngressRoute(
                uid(ingress),
                ingress,
                List.of(),
                List.of(new IngressRoute.Backend(to.getNamespace(), to.getName(), "", 80))));
    }

    /** Each calls the next, now. */
    void call(Peer... chain) {
        for (int i = 1; i < chain.length; i++) {
            post(chain[i - 1], chain[i], 8080);
        }
    }

    void post(Peer client, Peer server, int port) {
        uses.add(new Use(client, server));
        for (boolean serverSide : List.of(false, true)) {
            applications.history().use(client, server, port, serverSide, false, now);
        }
    }

    void pass(Duration time) {
        for (Instant end = now.plus(time); now.isBefore(end); ) {
            applications.step();
            now = now.plusSeconds(30).isBefore(end) ? now.plusSeconds(30) : end;
        }
        applications.step();
    }

    void passMinutes(int minutes) {
        pass(Duration.ofMinutes(minutes));
    }

    GetApplicationsResponse list() {
        now = now.plusSeconds(2);
        return applications.list(_ -> true, Duration.ofMinutes(15));
    }

    /** Each like {@code shop/web: api db web}. */
    List<String> groups() {
        return list().getApplicationsList().stream().map(Scene::text).toList();
    }

    static String text(Application application) {
        return application.getId() + ": "
                + application.getWorkloadsList().stream().map(Peer::getName).collect(Collectors.joining(" "));
    }
}
