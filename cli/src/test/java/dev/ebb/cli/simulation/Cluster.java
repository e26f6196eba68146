package dev.ebb.cli.simulation;

import dev.ebb.common.Address;
import dev.ebb.common.Peers;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Lifetime;
import dev.ebb.inventory.Node;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The pods that truly run, and watches that tell of them late. Each node has so few addresses that all are reused. */
final class Cluster {
    static final List<String> NODES = List.of("node0", "node1", "node2");
    static final List<String> WORKLOADS = List.of("a", "b", "c", "d");

    private static final int ADDRESSES_PER_NODE = 2;

    private record Event(Tenant pod, boolean ended) {}

    private record Lease(String node, Address address) {}

    private final Schedule schedule;
    private final List<Tenant> running = new ArrayList<>();
    private final List<Event> events = new ArrayList<>();
    private final Map<Lease, Instant> vacantUntil = new LinkedHashMap<>();

    Cluster(Schedule schedule) {
        this.schedule = schedule;
        for (int i = 0; i < NODES.size() * ADDRESSES_PER_NODE; i++) {
            start(
                    WORKLOADS.get(i % WORKLOADS.size()),
                    new Lease(NODES.get(i % NODES.size()), Address.parse("10.0.0." + (i + 1))),
                    schedule.now().minusSeconds(3_600));
        }
    }

    List<Tenant> running() {
        return running;
    }

    void step() {
        if (schedule.strikes(Fault.ADDRESS_REUSE, 15)) {
            Tenant pod = schedule.oneOf(running);
            pod.ended = schedule.now();
            running.remove(pod);
            events.add(new Event(pod, true));
            vacantUntil.put(new Lease(pod.node, pod.address), schedule.within(3));
        }
        for (Lease lease : List.copyOf(vacantUntil.keySet())) {
            if (schedule.isDue(vacantUntil.get(lease))) {
                vacantUntil.remove(lease);
                start(schedule.oneOf(WORKLOADS), lease, schedule.now());
            }
        }
    }

    private void start(String workload, Lease lease, Instant time) {
        Tenant pod = new Tenant(events.size() + 1L, workload, lease.node, lease.address, time);
        running.add(pod);
        events.add(new Event(pod, false));
    }

    /** Lists what runs now, and then follows the changes in their order. */
    final class Watch {
        final Inventory inventory = Inventory.live();

        private final Predicate<Tenant> wanted;
        private final InstantSource clock;
        private final Map<Tenant, Instant> toldAt = new HashMap<>();
        private int position = events.size();
        private Instant stuckUntil = Instant.MIN;

        Watch(Predicate<Tenant> wanted, InstantSource clock) {
            this.wanted = wanted;
            this.clock = clock;
            NODES.forEach(node -> inventory.put(new Node(node, node, List.of(), Lifetime.since(Instant.EPOCH))));
            WORKLOADS.forEach(name -> inventory.putWorkload(name, Peers.of("apps", "Deployment", "shop", name)));
            running.forEach(pod -> tell(new Event(pod, false)));
            inventory.markSynced();
        }

        void step() {
            if (schedule.isDue(stuckUntil) && schedule.strikes(Fault.LAGGING_WATCH, 25)) {
                stuckUntil = schedule.within(schedule.oneIn(2) ? 4 : 40);
                return;
            }
            while (schedule.isDue(stuckUntil) && position < events.size()) {
                tell(events.get(position++));
            }
        }

        private void tell(Event event) {
            if (!wanted.test(event.pod)) {
                return;
            }
            if (event.ended) {
                inventory.remove(event.pod.uid(), clock.instant());
            } else {
                inventory.put(event.pod.seenAt(clock.instant()));
                toldAt.put(event.pod, schedule.now());
            }
        }

        /** Whether it told of the pod while that ran. */
        boolean met(Tenant pod) {
            return toldAt.getOrDefault(pod, Instant.MAX).isBefore(pod.ended);
        }

        boolean knew(Tenant pod, Instant time) {
            return !toldAt.getOrDefault(pod, Instant.MAX).isAfter(time);
        }
    }
}
