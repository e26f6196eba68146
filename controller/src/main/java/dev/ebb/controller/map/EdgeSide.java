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
 */
public record EdgeSide(
        boolean serverSide,
        Peer client,
        Peer server,
        int port,
        Protocol protocol,
        Edge.Class edgeClass,
        @Nullable Via via,
        List<Candidate> candidates) {

    public record Candidate(Peer workload, int port) {}

    public boolean hasAddress() {
        return Peers.is(client, "Address") || Peers.is(server, "Address");
    }

    public EdgeSide between(Peer otherClient, Peer otherServer, int otherPort) {
        return new EdgeSide(serverSide, otherClient, otherServer, otherPort, protocol, edgeClass, via, candidates);
    }
}
