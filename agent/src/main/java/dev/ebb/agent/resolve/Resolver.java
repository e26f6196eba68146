package dev.ebb.agent.resolve;

import static dev.ebb.agent.resolve.SocketOwners.isPod;

import dev.ebb.agent.flow.Flow;
import dev.ebb.agent.flow.Sighting;
import dev.ebb.agent.resolve.EdgeName.End;
import dev.ebb.common.Address;
import dev.ebb.common.Peers;
import dev.ebb.inventory.Destination;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Edge;
import dev.ebb.v1.EdgeReport.Side;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.Via;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Names and classes flows. {@link SocketOwners} names the pod of a socket on this node. An address is trusted only from a file: a watch
 * lags, so that is left to the controller, which can correct itself later.
 */
public final class Resolver {
    private final Inventory inventory;
    private final PodCgroups cgroups;
    private final SocketOwners owners;
    private final String node;

    public Resolver(Inventory inventory, PodCgroups cgroups, String node) {
        this.inventory = inventory;
        this.cgroups = cgroups;
        this.owners = new SocketOwners(inventory, cgroups);
        this.node = node;
    }

    /** Grows whenever a name may have changed. */
    public long version() {
        return inventory.version() + cgroups.version() + owners.version();
    }

    /** Learns from a flow what bears on the names of others. */
    public void meet(Flow flow, Instant time) {
        owners.learn(flow, time);
    }

    /** Who shares the names that a socket looks up: its pod, or else all that is in no pod. */
    public String askerOf(Flow.Socket socket, Address address, Instant time) {
        if (owners.of(socket, address, time) instanceof String pod && isPod(pod)) {
            return pod;
        }
        return inventory.podAt(address, time) instanceof Pod pod ? pod.uid() : SocketOwners.NO_POD;
    }

    /**
     * Whether the server's socket tells all of this flow but its failed attempts. Among pods, a loopback address
     * names no one, so the client's side could never be joined to it.
     */
    public boolean isEcho(Flow flow, Instant time) {
        return flow.side() == Side.CLIENT
                && (flow.client().isLoopback()
                        || flow.server().isLoopback()
                        || (flow.server().equals(flow.client())
                                && !isDatagramWithinNode(flow)
                                && !owners.hasBorrowedAddress(flow, time))
                        || owners.isPassedOn(flow))
                && (inventory.isLive() || (cgroups.podOf(flow.socket().cgroup()) != null && cgroups.hasPods()));
    }

    // Only a handshake tells a server which of the pods in the node's own network has called.
    private boolean isDatagramWithinNode(Flow flow) {
        return flow.protocol() == Protocol.UDP
                && inventory.pod(String.valueOf(cgroups.podOf(flow.socket().cgroup()))) instanceof Pod pod
                && pod.hostNetwork();
    }

    public EdgeName name(Sighting sighting) {
        EdgeName name = name(sighting.flow(), sighting.time());
        return name.server().peer() == null ? name.withHostname(sighting.hostname()) : name;
    }

    public EdgeName name(Flow flow, Instant time) {
        owners.learn(flow, time);
        boolean onServer = flow.side() == Side.SERVER;
        String clientsPod = owners.ofClient(flow, time);
        String serversPod = onServer ? owners.ofServer(flow, time) : null;
        End client = isPod(clientsPod) ? inPod(flow.client(), clientsPod) : byAddress(flow.client(), time);
        End server = isPod(serversPod) ? inPod(flow.server(), serversPod) : End.unnamed(flow.server());

        int port = flow.port();
        Via via = null;
        if (!isPod(serversPod) && !inventory.isLive() && !flow.server().equals(Address.FOLDED)) {
            Destination target = inventory.target(flow.server(), port, flow.protocol(), time);
            if (!Peers.is(target.peer(), "Address")) {
                server = new End(flow.server(), target.peer(), target.pod() instanceof Pod pod ? pod.uid() : "");
                port = target.port();
                via = target.via();
            }
        }
        if (flow.dialled() instanceof Flow.Dialled dialled
                && inventory
                                .target(dialled.address(), dialled.port(), flow.protocol(), time)
                                .via()
                        instanceof Via first) {
            via = first;
        }

        if (onServer) {
            if (isPod(serversPod) && clientsPod == null && callsItself(flow, serversPod)) {
                client = server.at(flow.client());
            }
            server = orNode(server, flow.socket(), serversPod, time);
        }
        client = orNode(client, onServer ? flow.origin() : flow.socket(), clientsPod, time);
        if (!onServer && flow.server().isLoopback()) {
            server = client.at(flow.server());
        }

        boolean kubelet = flow.kubelet() && !isPod(clientsPod);
        return new EdgeName(
                flow.side(),
                client,
                server,
                port,
                flow.protocol(),
                classOf(client, server, port, kubelet),
                via,
                kubelet,
                flow.clientPort(),
                "",
                !isPod(onServer ? serversPod : clientsPod) && owners.isOwnerless(flow.socket(), flow.local(), time));
    }

    private End inPod(Address address, @Nullable String uid) {
        String known = String.valueOf(uid);
        return inventory.pod(known) instanceof Pod pod ? End.of(address, pod) : new End(address, null, known);
    }

    private End byAddress(Address address, Instant time) {
        if (inventory.isLive() || address.equals(Address.FOLDED)) {
            return End.unnamed(address);
        }
        if (inventory.podAt(address, time) instanceof Pod pod) {
            return End.of(address, pod);
        }
        var holder = inventory.holder(address, time);
        return Peers.is(holder, "Address") ? End.unnamed(address) : new End(address, holder, "");
    }

    // With the caller's cgroup unknown. TCP over loopback may still be kubectl port-forward, which carries no UDP.
    private boolean callsItself(Flow flow, @Nullable String uid) {
        return inventory.pod(String.valueOf(uid)) instanceof Pod pod
                && !pod.hostNetwork()
                && (pod.addresses().contains(flow.client())
                        || (flow.client().isLoopback() && flow.protocol() == Protocol.UDP));
    }

    private End orNode(End end, Flow.Socket socket, @Nullable String pod, Instant time) {
        boolean nodes = inventory.isLive()
                && SocketOwners.NO_POD.equals(pod)
                && !end.address().equals(Address.FOLDED)
                && !isPod(cgroups.podOf(socket.cgroup()))
                && owners.isNodes(socket, end.address(), time);
        return nodes ? new End(end.address(), Peers.node(node), "") : end;
    }

    private Edge.Class classOf(End client, End server, int port, boolean kubelet) {
        if (!client.pod().isEmpty() && client.pod().equals(server.pod())) {
            return Edge.Class.LOCAL;
        }
        boolean probe = kubelet && inventory.pod(server.pod()) instanceof Pod pod && pod.isProbedAt(port);
        return probe ? Edge.Class.PROBE : Edge.Class.USE;
    }
}
