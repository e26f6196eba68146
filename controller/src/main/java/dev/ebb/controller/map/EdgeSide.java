package dev.ebb.controller.map;

import dev.ebb.common.Peers;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.Via;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An edge as one of its sides sees it. The map keeps the two sides apart, and {@link SideJoin} makes edges of them.
 *
 * @param candidates the backends, if the server is a Service that had several
 * @param sourceNat on a client's side, that the server may see these calls come from another address; on a server's, that its client is
 *     such an address
 */
public record EdgeSide(
        boolean serverSide,
        Peer client,
        Peer server,
        int port,
        Protocol protocol,
        Edge.Class edgeClass,
        @Nullable Via via,
        List<Candidate> candidates,
        boolean sourceNat) {

    public record Candidate(Peer workload, int port) {}

    /** Whether an end is a bare address, or a hostname in place of one. */
    public boolean hasAddress() {
        return Peers.isExternal(client) || Peers.isExternal(server);
    }

    /** Whether it is a client's side that leaves its pod. */
    boolean isCallToAnother() {
        return !serverSide && edgeClass != Edge.Class.PROBE && edgeClass != Edge.Class.LOCAL;
    }

    public EdgeSide between(Peer otherClient, Peer otherServer, int otherPort) {
        return new EdgeSide(
                serverSide, otherClient, otherServer, otherPort, protocol, edgeClass, via, candidates, sourceNat);
    }
}
