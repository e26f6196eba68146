package dev.ebb.inventory;

import dev.ebb.v1.Peer;
import dev.ebb.v1.Via;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a client reached by calling an address and a port.
 *
 * @param peer the server, or a Service that had no backend or several
 * @param via the Service that the address belongs to
 * @param pod the pod, or one of those behind the Service
 * @param candidates the backends, if there were several
 */
public record Destination(
        Peer peer, int port, @Nullable Via via, @Nullable Pod pod, List<Destination> candidates) {
    public static Destination of(Peer peer, int port) {
        return new Destination(peer, port, null, null, List.of());
    }

    public static Destination of(Pod pod, int port) {
        return new Destination(pod.workload(), port, null, pod, List.of());
    }

    public Destination through(@Nullable Via via) {
        return new Destination(peer, port, via, pod, candidates);
    }
}
