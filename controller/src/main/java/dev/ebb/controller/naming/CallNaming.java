package dev.ebb.controller.naming;

import dev.ebb.common.Address;
import dev.ebb.common.Counts;
import dev.ebb.common.IgnoreRule;
import dev.ebb.common.Peers;
import dev.ebb.controller.map.EdgeSide;
import dev.ebb.controller.naming.ReportedEndpoints.Caller;
import dev.ebb.controller.naming.ReportedEndpoints.Claim;
import dev.ebb.controller.naming.ReportedEndpoints.DoubtfulListener;
import dev.ebb.controller.naming.ReportedEndpoints.Fact;
import dev.ebb.controller.naming.ReportedEndpoints.Listener;
import dev.ebb.controller.naming.ReportedEndpoints.NatAddress;
import dev.ebb.controller.naming.ReportedEndpoints.NatRoute;
import dev.ebb.controller.naming.ReportedEndpoints.TranslatedCaller;
import dev.ebb.controller.naming.ReportedEndpoints.TranslatedServer;
import dev.ebb.inventory.Destination;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Completes the names and the class of a call, as of a time. */
public final class CallNaming {
    private static final int SCRAPE_REQUEST_BYTES = 2 << 10;

    /** What tells a collector's scrape from its other calls. */
    public enum Transfer {
        UPLOAD,
        DOWNLOAD,
        RECURRING_DOWNLOAD;

        /**
         * By an edge's latest change or by its totals. A scrape's request is at most a few headers and a token, and it may be
         * reported before its answer.
         */
        public static Transfer of(Counts change, Counts totals, boolean recurs) {
            boolean upload = change.bytesToServer()
                            > 2 * change.bytesToClient() + SCRAPE_REQUEST_BYTES * Math.max(1, change.connections())
                    || totals.bytesToServer() > 2 * totals.bytesToClient() + SCRAPE_REQUEST_BYTES;
            return upload ? UPLOAD : recurs ? RECURRING_DOWNLOAD : DOWNLOAD;
        }
    }

    private final Inventory inventory;
    private final ReportedEndpoints endpoints;
    private final List<IgnoreRule> ignored;

    public CallNaming(Inventory inventory, ReportedEndpoints endpoints, List<IgnoreRule> ignored) {
        this.endpoints = endpoints;
        this.inventory = inventory;
        this.ignored = ignored;
    }

    /** {@code node} is the one that has reported it. {@code transfer} is asked only if the class depends on it. */
    public EdgeSide side(String node, Call call, Supplier<Transfer> transfer, Instant time) {
        Pod clientPod = podOf(call.client(), time);
        Peer client = clientPod != null ? clientPod.workload() : named(call.client(), time);
        Destination server = server(node, call, client, time);
        if (clientPod == null && reportedClient(node, call, client, time) instanceof Call.End end) {
            Pod pod = inventory.pod(end.pod());
            Peer reported = pod != null ? pod.workload() : named(end, time);
            // A transparent proxy calls on from the address of its own caller.
            if (!reported.equals(server.peer())) {
                clientPod = pod;
                client = reported;
            }
        }
        Edge.Class edgeClass = classOf(call, transfer, clientPod, client, server);
        return new EdgeSide(
                call.serverSide(),
                client,
                server.peer(),
                server.port(),
                call.protocol(),
                edgeClass,
                edgeClass == Edge.Class.PROBE ? null : call.via() != null ? call.via() : server.via(),
                candidates(server),
                edgeClass != Edge.Class.PROBE
                        && edgeClass != Edge.Class.LOCAL
                        && hasSourceNat(call, clientPod, client, time));
    }

    private @Nullable Pod podOf(Call.End end, Instant time) {
        return inventory.pod(end.pod()) instanceof Pod pod ? pod : end.peer() == null ? podAt(end, time) : null;
    }

    /** For an address that the cluster does not declare, whom the other side of the call takes it for. */
    private Call.@Nullable End reportedClient(String node, Call call, Peer declared, Instant time) {
        Address address = call.client().address();
        if (!isUndeclared(declared) || !call.client().pod().isEmpty()) {
            return null;
        }
        Claim claim = call.serverSide() ? endpoints.find(new Caller(address), address, node, time) : null;
        if (claim == null || !claim.owner().isNamed()) {
            claim = endpoints.onNode(new TranslatedCaller(address), node, time);
        }
        return claim == null ? null : claim.owner();
    }

    private static boolean isUndeclared(Peer peer) {
        return Peers.is(peer, "Address") || Peers.is(peer, "Range");
    }

    private boolean hasSourceNat(Call call, @Nullable Pod clientPod, Peer client, Instant time) {
        Address from = call.client().address();
        Address to = call.server().address();
        if (call.serverSide()) {
            // The probe knows the client of a call within one node, whatever address that comes from.
            return !Peers.is(client, "Node")
                    && endpoints.has(new NatAddress(from))
                    && (call.client().pod().isEmpty()
                            || (clientPod != null && clientPod.addresses().contains(from)));
        }
        return (clientPod != null && clientPod.hostNetwork())
                || endpoints.has(new NatRoute(from, to, call.port(), call.protocol()))
                || inventory.nodeAt(to, time) != null;
    }

    private static List<EdgeSide.Candidate> candidates(Destination server) {
        if (server.candidates().isEmpty()) {
            return List.of();
        }
        return server.candidates().stream()
                .map(candidate -> new EdgeSide.Candidate(candidate.peer(), candidate.port()))
                .sorted(Comparator.comparing(EdgeSide.Candidate::workload, Peers.ORDER)
                        .thenComparingInt(EdgeSide.Candidate::port))
                .toList();
    }

    // If the agent knows the pod's UID and the watch does not yet, the address's last holder is surely the wrong pod.
    private @Nullable Pod podAt(Call.End end, Instant time) {
        return end.pod().isEmpty() || !inventory.isLive() ? inventory.podAt(end.address(), time) : null;
    }

    private Peer named(Call.End end, Instant time) {
        if (end.peer() != null) {
            return end.peer();
        }
        if (end.address().equals(Address.FOLDED)) {
            return Peers.FOLDED;
        }
        return end.pod().isEmpty()
                ? inventory.holder(end.address(), time)
                : Peers.address(end.address().toString());
    }

    private Destination server(String node, Call call, Peer client, Instant time) {
        Destination declared = declared(call.server(), call.port(), call.protocol(), time);
        if (reportedServer(node, call, declared, time) instanceof Claim claim) {
            Destination reported = declared(claim.owner(), claim.port(), call.protocol(), time);
            // A transparent proxy calls on to the address at which it was called.
            if (!reported.peer().equals(client)
                    && !(reported.peer().equals(declared.peer()) && reported.port() == declared.port())) {
                return reported.through(call.via() != null ? call.via() : declared.via());
            }
        }
        String hostname = call.server().hostname();
        return hostname.isEmpty() || declared.via() != null || !Peers.is(declared.peer(), "Address")
                ? declared
                : Destination.of(Peers.hostname(hostname), declared.port());
    }

    /** Who has really taken such calls, where that may be another than the cluster declares. */
    private @Nullable Claim reportedServer(String node, Call call, Destination declared, Instant time) {
        Address address = call.server().address();
        if (call.serverSide()) {
            return isUndeclared(declared.peer())
                    ? endpoints.onNode(new TranslatedServer(address, call.port(), call.protocol()), node, time)
                    : null;
        }
        if (address.isLoopback()) {
            return null;
        }
        boolean toService = declared.via() != null || call.via() != null;
        if (!toService && (declared.pod() != null || Peers.isWorkload(declared.peer()))) {
            return null;
        }
        for (Fact fact : List.of(
                new Listener(address, call.port(), call.protocol()),
                new DoubtfulListener(address, call.port(), call.protocol()),
                new TranslatedServer(address, call.port(), call.protocol()))) {
            // A node-local cache listens on a Service's own address.
            Claim claim = toService ? endpoints.onNode(fact, node, time) : endpoints.find(fact, address, node, time);
            if (claim != null && (claim.owner().isNamed() || fact instanceof TranslatedServer)) {
                return claim;
            }
        }
        return null;
    }

    private Destination declared(Call.End to, int port, Protocol protocol, Instant time) {
        if (inventory.pod(to.pod()) instanceof Pod pod) {
            return Destination.of(pod, port);
        }
        if (to.address().equals(Address.FOLDED)
                || (to.peer() == null && !to.pod().isEmpty() && inventory.isLive())) {
            return Destination.of(named(to, time), port);
        }
        if (to.peer() != null && !Peers.is(to.peer(), "Service")) {
            return Destination.of(to.peer(), port);
        }
        Destination target = inventory.target(to.address(), port, protocol, time);
        return to.peer() == null || target.peer().equals(to.peer()) ? target : Destination.of(to.peer(), port);
    }

    private Edge.Class classOf(
            Call call, Supplier<Transfer> transfer, @Nullable Pod clientPod, Peer client, Destination server) {
        if (call.edgeClass() != Edge.Class.USE) {
            return call.edgeClass();
        }
        if (server.pod() instanceof Pod pod) {
            if (call.kubelet() && pod.isProbedAt(server.port())) {
                return Edge.Class.PROBE;
            }
            if (clientPod != null
                    && clientPod.collector()
                    && transfer.get() != Transfer.UPLOAD
                    && ((call.protocol() == Protocol.TCP && transfer.get() == Transfer.RECURRING_DOWNLOAD)
                            || inventory.isScrapePort(pod, server.port()))) {
                return Edge.Class.SCRAPE;
            }
        }
        for (IgnoreRule rule : ignored) {
            if (rule.matches(
                    client,
                    call.client().address(),
                    server.peer(),
                    call.server().address(),
                    server.port())) {
                return Edge.Class.IGNORED;
            }
        }
        return Edge.Class.USE;
    }
}
