package dev.ebb.inventory;

import dev.ebb.v1.Peer;
import java.util.List;

/** An Ingress or a Gateway API route. */
public record IngressRoute(String uid, Peer peer, List<String> hosts, List<Backend> backends) {
    /** The Service port named {@code portName} or, if that is empty, numbered {@code port}. */
    public record Backend(String namespace, String service, String portName, int port) {}
}
