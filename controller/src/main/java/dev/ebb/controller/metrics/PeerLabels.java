package dev.ebb.controller.metrics;

import dev.ebb.v1.Peer;
import java.util.List;

/** A peer as labels. None is called {@code namespace}, which Prometheus gives to the pod that it scrapes. */
record PeerLabels(String name, String namespace, String kind, String group) {
    PeerLabels(String role) {
        this(role, role + "_namespace", role + "_kind", role + "_group");
    }

    List<String> of(Peer peer) {
        return List.of(
                name, peer.getName(), namespace, peer.getNamespace(), kind, peer.getKind(), group, peer.getGroup());
    }
}
