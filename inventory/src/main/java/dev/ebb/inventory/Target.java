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
public record Target(
        Peer peer, int port, @Nullable Via via, @Nullable Pod pod, List<Target> candidates) {
    public static Target of(Peer peer, int port) {
        return new Target(peer, port, null, null, List.of());
    }

    public static Target of(Pod pod, int port) {
        return new Target(pod.workload(), port, null, pod, List.of());
    }

    public Target through(@Nullable Via via) {
        return new Target(peer, port, via, pod, candidates);
    }
}
