package dev.ebb.inventory;

import dev.ebb.common.Address;
import dev.ebb.common.ResourceRequests;
import dev.ebb.common.Times;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What Ebb keeps of a pod.
 *
 * @param uid the UID by which the kubelet knows it, which for a static pod is not its mirror's
 * @param workload the top of its chain of owners, or the pod itself
 * @param probePorts the ports that the kubelet calls for probes and lifecycle hooks
 * @param scrapePorts the ports that it marks as serving metrics
 * @param collector whether it runs a known metrics collector
 * @param readySince null while it is not ready
 * @param unseenBecause why its traffic may bypass the node's sockets; empty if it does not
 * @param mayRunContainers whether it has the rights to start containers of its own, outside its cgroup
 */
public record Pod(
        String uid,
        String namespace,
        String name,
        String node,
        Peer workload,
        List<Address> addresses,
        boolean hostNetwork,
        Map<String, String> labels,
        List<Port> ports,
        Set<Integer> probePorts,
        Set<Integer> scrapePorts,
        boolean collector,
        @Nullable Instant readySince,
        String unseenBecause,
        Lifetime life,
        ResourceRequests requests,
        PodRole role,
        List<Container> containers,
        boolean mayRunContainers,
        PodPlacement placement) {

    /** A pod that requests nothing, and has no role and no known containers. */
    public Pod(
            String uid,
            String namespace,
            String name,
            String node,
            Peer workload,
            List<Address> addresses,
            boolean hostNetwork,
            Map<String, String> labels,
            List<Port> ports,
            Set<Integer> probePorts,
            Set<Integer> scrapePorts,
            boolean collector,
            @Nullable Instant readySince,
            String unseenBecause,
            Lifetime life) {
        this(
                uid,
                namespace,
                name,
                node,
                workload,
                addresses,
                hostNetwork,
                labels,
                ports,
                probePorts,
                scrapePorts,
                collector,
                readySince,
                unseenBecause,
                life,
                ResourceRequests.NONE,
                PodRole.NONE,
                List.of(),
                false,
                PodPlacement.ANYWHERE);
    }

    /** A declared container port. {@code hostPort} is 0 if it has none. */
    public record Port(String name, int number, Protocol protocol, int hostPort) {}

    /** Whether it can take traffic now: it has an address and has not ended. */
    public boolean running() {
        return !addresses.isEmpty() && !life.ended();
    }

    /** Whether the kubelet's calls for probes and hooks arrive on this port. */
    public boolean isProbedAt(int port) {
        return probePorts.contains(port) || (!probePorts.isEmpty() && MeshPorts.isRedirected(this, port));
    }

    public boolean runs(Program.Kind kind) {
        return containers.stream().anyMatch(each -> each.program().kind() == kind);
    }

    /** Whether a call to its node's address may reach it. */
    boolean usesHostPorts() {
        return hostNetwork || ports.stream().anyMatch(port -> port.hostPort() != 0);
    }

    /** This pod, as part of a workload. */
    public Pod in(Peer workload) {
        return with(workload, addresses, readySince, life);
    }

    /**
     * This pod, with what an earlier sighting of it knew better. The kubelet clears the addresses of a pod that has
     * ended, and a time that was clamped to the moment of observation must not move with each new one.
     */
    public Pod after(@Nullable Pod earlier) {
        if (earlier == null) {
            return this;
        }
        Instant from = Times.earlier(life.from(), earlier.life.from());
        Lifetime end = life.ended() && earlier.life.until().isBefore(life.until()) ? earlier.life : life;
        return with(
                workload,
                addresses.isEmpty() ? earlier.addresses : addresses,
                readySince == null || earlier.readySince == null ? readySince : earlier.readySince,
                new Lifetime(from, end.until(), end.endKnown()));
    }

    Pod with(Lifetime life) {
        return with(workload, addresses, readySince, life);
    }

    private Pod with(Peer workload, List<Address> addresses, @Nullable Instant readySince, Lifetime life) {
        return new Pod(
                uid,
                namespace,
                name,
                node,
                workload,
                addresses,
                hostNetwork,
                labels,
                ports,
                probePorts,
                scrapePorts,
                collector,
                readySince,
                unseenBecause,
                life,
                requests,
                role,
                containers,
                mayRunContainers,
                placement);
    }
}
