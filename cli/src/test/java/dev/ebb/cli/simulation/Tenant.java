package dev.ebb.cli.simulation;

import static java.time.temporal.ChronoUnit.SECONDS;

import dev.ebb.common.Address;
import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.inventory.Lifetime;
import dev.ebb.inventory.Pod;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A pod as it truly is. */
final class Tenant {
    final long cgroup;
    final String workload;
    final String node;
    final Address address;
    final Instant started;
    Instant ended = Instant.MAX;

    Tenant(long cgroup, String workload, String node, Address address, Instant started) {
        this.cgroup = cgroup;
        this.workload = workload;
        this.node = node;
        this.address = address;
        this.started = started;
    }

    String uid() {
        return "uid" + cgroup;
    }

    /** As a watch tells of it: times are rounded down, and none is later than the watcher's clock. */
    Pod seenAt(Instant watchersTime) {
        Instant from = Times.earlier(started.truncatedTo(SECONDS), watchersTime);
        return new Pod(
                uid(),
                "shop",
                workload + "-" + cgroup,
                node,
                Peers.of("apps", "Deployment", "shop", workload),
                List.of(address),
                false,
                Map.of(),
                List.of(),
                Set.of(),
                Set.of(),
                false,
                from,
                "",
                Lifetime.since(from));
    }

    @Override
    public String toString() {
        return workload + "-" + cgroup + " at " + address + " from " + started;
    }
}
