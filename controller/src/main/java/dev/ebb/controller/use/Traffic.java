package dev.ebb.controller.use;

import dev.ebb.common.Counts;
import dev.ebb.common.Peers;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The calls of one class from a client to one port of a server, as one side saw them.
 *
 * @param last the epoch if it has been silent for as long as it was observed
 * @param openSince since when some TCP connection has been open; null if none is
 * @param service the one that was called, as far as this side can tell; else empty
 * @param clientSide whether it is the client's view, which alone shows what was dialled
 * @param clockwork null if it has no rhythm
 */
public record Traffic(
        Peer client,
        Peer server,
        int port,
        Edge.Class edgeClass,
        Instant last,
        @Nullable Instant openSince,
        String service,
        boolean clientSide,
        Counts counts,
        @Nullable Clockwork clockwork) {
    /** Without its clockwork. */
    public Traffic irregular() {
        return clockwork == null
                ? this
                : new Traffic(
                        client,
                        server,
                        port,
                        edgeClass,
                        clockwork.lastOther(),
                        counts.open() > clockwork.connections() ? openSince : null,
                        service,
                        clientSide,
                        counts,
                        null);
    }

    public boolean isUse() {
        return edgeClass == Edge.Class.USE;
    }

    public boolean isOpen() {
        return openSince != null;
    }

    /** Such as "monitoring/uptime calls shop/web on port 8080". */
    public String text() {
        return "%s calls %s on port %d".formatted(Peers.text(client), Peers.text(server), port);
    }
}
