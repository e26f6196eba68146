package dev.ebb.controller.map;

import dev.ebb.common.Address;
import dev.ebb.common.Counts;
import dev.ebb.common.IgnoreRule;
import dev.ebb.common.Peers;
import dev.ebb.inventory.Destination;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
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
    private final List<IgnoreRule> ignored;

    public CallNaming(Inventory inventory, List<IgnoreRule> ignored) {
        this.inventory = inventory;
        this.ignored = ignored;
    }

    public EdgeSide half(Call call, Transfer transfer, Instant time) {
        Call.End from = call.client();
        Pod clientPod = inventory.pod(from.pod());
        if (clientPod == null && from.peer() == null) {
            clientPod = podAt(from, time);
        }
        Peer client = clientPod != null ? clientPod.workload() : named(from, time);
        Destination server = server(call, time);
        Edge.Class edgeClass = classOf(call, transfer, clientPod, client, server);
        return new EdgeSide(
                call.serverSide(),
                client,
                server.peer(),
                server.port(),
                call.protocol(),
                edgeClass,
                edgeClass == Edge.Class.PROBE ? null : call.via() != null ? call.via() : server.via(),
                candidates(server));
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

    private Destination server(Call call, Instant time) {
        Call.End to = call.server();
        if (inventory.pod(to.pod()) instanceof Pod pod) {
            return Destination.of(pod, call.port());
        }
        if (to.address().equals(Address.FOLDED)
                || (to.peer() == null && !to.pod().isEmpty() && inventory.isLive())) {
            return Destination.of(named(to, time), call.port());
        }
        if (to.peer() != null && !Peers.is(to.peer(), "Service")) {
            return Destination.of(to.peer(), call.port());
        }
        Destination target = inventory.target(to.address(), call.port(), call.protocol(), time);
        return to.peer() == null || target.peer().equals(to.peer()) ? target : Destination.of(to.peer(), call.port());
    }

    private Edge.Class classOf(Call call, Transfer transfer, @Nullable Pod clientPod, Peer client, Destination server) {
        if (call.edgeClass() != Edge.Class.USE) {
            return call.edgeClass();
        }
        if (server.pod() instanceof Pod pod) {
            if (call.kubelet() && pod.probePorts().contains(server.port())) {
                return Edge.Class.PROBE;
            }
            if (transfer != Transfer.UPLOAD
                    && clientPod != null
                    && clientPod.collector()
                    && ((call.protocol() == Protocol.TCP && transfer == Transfer.RECURRING_DOWNLOAD)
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
