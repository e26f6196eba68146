package dev.ebb.cli.simulation;

import java.time.Instant;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connection that was truly made or refused, and what became of the news. */
final class Call {
    static final String OUTSIDER = "outsider";
    static final int REQUEST_BYTES = 10;
    static final int REPLY_BYTES = 20;

    /** Null for a caller from outside the cluster. */
    final @Nullable ActualPod client;

    final ActualPod server;
    final Instant time;
    final boolean refused;
    boolean open;

    /** When the server's agent, knowing the pod's workload, last told a controller of it; or null. */
    @Nullable
    Instant toldAt;

    /** Its addresses could not be named for certain: see {@link ControllerProcess#arrived}. */
    boolean ambiguous;

    Call(@Nullable ActualPod client, ActualPod server, Instant time, boolean refused) {
        this.client = client;
        this.server = server;
        this.time = time;
        this.refused = refused;
    }

    Stream<ActualPod> pods() {
        return client == null ? Stream.of(server) : Stream.of(client, server);
    }

    /** The node whose agent's count stands. */
    String countingNode() {
        return refused ? client.node : server.node;
    }

    String edge() {
        return (client == null ? OUTSIDER : client.workload) + ">" + server.workload;
    }

    @Override
    public String toString() {
        return edge() + " at " + time + (client == null ? "" : ", from " + client) + ", to " + server;
    }
}
