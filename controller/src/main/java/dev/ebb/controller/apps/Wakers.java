package dev.ebb.controller.apps;

import dev.ebb.inventory.kube.Installation;
import dev.ebb.v1.Peer;

/** Knows a namespace's waker by its name alone, since its edges outlast its Deployment and its pods. */
final class Wakers {
    /** Of the Deployment, and in its pods' name label. */
    static final String NAME = Installation.WAKER;

    private Wakers() {}

    static boolean is(Peer peer) {
        return peer.getName().equals(NAME)
                && peer.getKind().equals("Deployment")
                && peer.getGroup().equals("apps");
    }
}
