package dev.ebb.agent.resolve;

import dev.ebb.agent.flow.Flow;
import dev.ebb.common.Address;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.EdgeReport.Side;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Objects;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * Says whose a socket is. As a rule its cgroup tells. But a socket in a pod's network namespace is that pod's, also if a mesh's node
 * proxy or a container that the pod has started made it. What each namespace is, is learnt from the sockets in it.
 */
final class SocketOwners {
    /** The owner of a socket that no pod is known to have made. Its address may still be a pod's. */
    static final String NO_POD = "";

    private static final int MAX_REMEMBERED = 4_096;

    /** A cgroup that is not a pod's own, and takes calls at an address of that pod. */
    private record Proxy(Flow.Socket socket, Address address) {}

    private final Inventory inventory;
    private final PodCgroups cgroups;
    private final SequencedMap<Integer, String> podOfNetns = new LinkedHashMap<>();
    private final SequencedMap<Proxy, String> podOfProxy = new LinkedHashMap<>();
    private int nodeNetns;
    private long version;

    SocketOwners(Inventory inventory, PodCgroups cgroups) {
        this.inventory = inventory;
        this.cgroups = cgroups;
    }

    /** Grows whenever something is learnt. */
    long version() {
        return version;
    }

    void learn(Flow flow, Instant time) {
        int netns = flow.socket().netns();
        if (netns == 0) {
            return;
        }
        String uid = cgroups.podOf(flow.socket().cgroup());
        Pod maker = inventory.pod(String.valueOf(uid));
        if (!NO_POD.equals(uid) && (maker == null || maker.addresses().isEmpty())) {
            return; // the watch is behind, and may still have its address as another pod's
        }
        boolean makersAddress = maker != null && maker.addresses().contains(flow.local());
        if (maker != null && makersAddress && !maker.hostNetwork()) {
            remember(podOfNetns, netns, maker.uid());
        } else if (makersAddress || (maker == null && inventory.nodeAt(flow.local(), time) != null)) {
            version += nodeNetns == netns ? 0 : 1;
            nodeNetns = netns;
        } else if (flow.side() == Side.SERVER && inventory.podAt(flow.server(), time) instanceof Pod pod) {
            remember(podOfProxy, new Proxy(flow.socket(), flow.server()), pod.uid());
            remember(podOfNetns, netns, podOfNetns.getOrDefault(netns, pod.uid()));
        }
    }

    private <K> void remember(SequencedMap<K, String> pods, K key, String pod) {
        version += pod.equals(pods.putLast(key, pod)) ? 0 : 1;
        if (pods.size() > MAX_REMEMBERED) {
            pods.pollFirstEntry();
        }
    }

    static boolean isPod(@Nullable String owner) {
        return owner != null && !owner.isEmpty();
    }

    /** The UID of the pod that a flow's client is in, {@link #NO_POD}, or null if its socket is not known. */
    @Nullable
    String ofClient(Flow flow, Instant time) {
        Flow.Socket socket = flow.side() == Side.SERVER ? flow.origin() : flow.socket();
        if (!staysInNetns(flow, time)) {
            return of(socket, flow.client(), time);
        }
        // A proxy passes on what was counted as it came in. Any other caller has come from outside the pod, as a
        // port-forward has.
        return proxiedBy(socket, flow.server()) instanceof String pod ? pod : cgroups.podOf(socket.cgroup());
    }

    /** Likewise for the server's socket, on its own side. */
    @Nullable
    String ofServer(Flow flow, Instant time) {
        // A node proxy takes a pod's outbound calls on that pod's loopback.
        return flow.server().isLoopback()
                        && staysInNetns(flow, time)
                        && cgroups.podOf(flow.origin().cgroup()) instanceof String caller
                        && caller.equals(podOfNetns.get(flow.socket().netns()))
                ? caller
                : of(flow.socket(), flow.server(), time);
    }

    /** Of any socket, by its own address. */
    @Nullable
    String of(Flow.Socket socket, Address address, Instant time) {
        String maker = cgroups.podOf(socket.cgroup());
        String holder = socket.netns() == nodeNetns ? null : podOfNetns.get(socket.netns());
        if (!isPod(maker)) {
            return holder == null ? maker : holder;
        }
        boolean inAnotherPod = !Objects.equals(maker, holder)
                && inventory.podAt(address, time) instanceof Pod other
                && inventory.pod(String.valueOf(maker)) instanceof Pod own
                && !own.addresses().isEmpty()
                && !own.addresses().contains(address)
                && own.node().equals(other.node());
        return inAnotherPod ? NO_POD : maker;
    }

    /** Whether it is the client's side of a call that a proxy passes on to the pod whose network namespace it is in. */
    boolean isPassedOn(Flow flow) {
        return flow.side() == Side.CLIENT && podOfProxy.containsKey(new Proxy(flow.socket(), flow.server()));
    }

    private @Nullable String proxiedBy(Flow.Socket socket, Address server) {
        if (!server.isLoopback()) {
            return podOfProxy.get(new Proxy(socket, server));
        }
        return inventory.pod(podOfNetns.getOrDefault(socket.netns(), NO_POD)) instanceof Pod pod
                        && pod.addresses().stream().anyMatch(each -> podOfProxy.containsKey(new Proxy(socket, each)))
                ? pod.uid()
                : null;
    }

    private boolean staysInNetns(Flow flow, Instant time) {
        if (flow.origin().netns() != 0 && flow.socket().netns() != 0) {
            return flow.origin().netns() == flow.socket().netns();
        }
        return flow.server().isLoopback()
                || flow.server().equals(flow.client())
                || (flow.side() == Side.CLIENT
                        && podOfNetns.get(flow.socket().netns()) instanceof String holder
                        && inventory.podAt(flow.server(), time) instanceof Pod pod
                        && pod.uid().equals(holder));
    }

    /** Whether a socket in the node's own network has an address that is not the node's, as under IPVS, where a Service's is local. */
    boolean hasBorrowedAddress(Flow flow, Instant time) {
        return nodeNetns != 0 && flow.socket().netns() == nodeNetns && inventory.nodeAt(flow.local(), time) == null;
    }

    /** For a socket that is in no pod's cgroup. */
    boolean isNodes(Flow.Socket socket, Address address, Instant time) {
        return address.isLoopback()
                || (socket.netns() != 0 && socket.netns() == nodeNetns)
                || inventory.nodeAt(address, time) != null;
    }

    /** Whether a socket that no pod is known to have made is at an address that is neither a pod's nor the node's. */
    boolean isOwnerless(Flow.Socket socket, Address address, Instant time) {
        if (address.isLoopback()) {
            return socket.netns() != 0 && nodeNetns != 0 && socket.netns() != nodeNetns;
        }
        return socket.cgroup() != 0 && !isNodes(socket, address, time) && inventory.podAt(address, time) == null;
    }
}
