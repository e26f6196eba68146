package dev.ebb.cli.simulation;

import static java.time.temporal.ChronoUnit.SECONDS;

import dev.ebb.common.ResourceRequests;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Lifetime;
import dev.ebb.inventory.Node;
import dev.ebb.inventory.NodeSpec;
import dev.ebb.inventory.Service;
import dev.ebb.inventory.read.PodReader;
import dev.ebb.kube.Kind;
import dev.ebb.v1.Protocol;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Lists what runs now into an inventory, and then follows the store's changes in their order, at times far behind. */
final class LaggingWatch {
    private static final ResourceRequests NODE_SIZE = new ResourceRequests(16, 65_536.0 * Workload.MIB);

    final Inventory inventory = Inventory.live();

    /** Is told of each change, after the inventory. */
    Consumer<ObjectStore.Change> listener = _ -> {};

    private final Schedule schedule;
    private final Cluster cluster;
    private final Predicate<ActualPod> wanted;
    private final InstantSource clock;
    private final Map<ActualPod, Instant> toldAt = new HashMap<>();
    private int position;
    private Instant stuckUntil = Instant.MIN;

    LaggingWatch(Schedule schedule, Cluster cluster, Predicate<ActualPod> wanted, InstantSource clock) {
        this.schedule = schedule;
        this.cluster = cluster;
        this.wanted = wanted;
        this.clock = clock;
        position = cluster.store.log.size();
        Lifetime always = Lifetime.since(Instant.EPOCH);
        Cluster.NODES.forEach(
                node -> inventory.put(new Node(node, node, List.of(), always, "", NODE_SIZE, NodeSpec.UNKNOWN)));
        for (Workload workload : cluster.workloads) {
            String name = workload.name;
            inventory.putWorkload(name, Kind.DEPLOYMENT.peer(ObjectStore.NAMESPACE, name));
            if (workload.hasService) {
                List<Service.Port> ports = List.of(new Service.Port("", 80, Protocol.TCP, "", 80, 0));
                inventory.put(new Service(
                        "service-" + name,
                        ObjectStore.NAMESPACE,
                        name,
                        List.of(),
                        false,
                        Map.of("app", name),
                        ports,
                        List.of(),
                        always));
            }
        }
        cluster.store
                .list(Kind.POD.plural)
                .forEach(pod -> tell(new ObjectStore.Change(Kind.POD.plural, pod, false, schedule.now())));
        inventory.markSynced();
    }

    void step() {
        if (schedule.isDue(stuckUntil) && schedule.strikes(Fault.LAGGING_WATCH, 25)) {
            stuckUntil = schedule.within(schedule.oneIn(2) ? 4 : 40).plusSeconds(1);
        }
        catchUp();
    }

    void catchUp() {
        while (schedule.isDue(stuckUntil) && position < cluster.store.log.size()) {
            tell(cluster.store.log.get(position++));
        }
    }

    private void tell(ObjectStore.Change change) {
        if (change.resource().equals(Kind.POD.plural)
                && cluster.pod(change.object().text("metadata", "uid")) instanceof ActualPod pod
                && wanted.test(pod)) {
            if (change.deleted()) {
                inventory.remove(pod.uid(), clock.instant());
            } else {
                Instant serverTime = schedule.now().truncatedTo(SECONDS).plusSeconds(1);
                inventory.put(new PodReader(change.object(), clock.instant(), serverTime)
                        .read()
                        .in(Kind.DEPLOYMENT.peer(ObjectStore.NAMESPACE, pod.workload)));
                toldAt.putIfAbsent(pod, schedule.now());
            }
        }
        listener.accept(change);
    }

    /** Whether it told of the pod while that ran. */
    boolean met(ActualPod pod) {
        return toldAt.getOrDefault(pod, Instant.MAX).isBefore(pod.ended);
    }

    boolean knew(ActualPod pod, Instant time) {
        return !toldAt.getOrDefault(pod, Instant.MAX).isAfter(time);
    }
}
