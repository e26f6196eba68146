package dev.ebb.common;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;

import dev.ebb.v1.Peer;
import java.util.Comparator;
import java.util.Set;

/** Makes, orders and prints peers. */
public final class Peers {
    public static final Peer FOLDED = of("", "Folded", "", "others");

    public static final Comparator<Peer> ORDER = Comparator.comparing(Peer::getNamespace)
            .thenComparing(Peer::getName)
            .thenComparing(Peer::getKind)
            .thenComparing(Peer::getGroup);

    private static final Set<String> NOT_WORKLOADS =
            Set.of("Service", "Node", "Address", "Hostname", "Range", "Folded");

    private Peers() {}

    public static Peer of(String group, String kind, String namespace, String name) {
        return Peer.newBuilder()
                .setGroup(group)
                .setKind(kind)
                .setNamespace(namespace)
                .setName(name)
                .build();
    }

    public static Peer address(String ip) {
        return of("", "Address", "", ip);
    }

    public static Peer hostname(String name) {
        return of("", "Hostname", "", name);
    }

    public static Peer node(String name) {
        return of("", "Node", "", name);
    }

    public static Peer range(String name) {
        return of("", "Range", "", name);
    }

    public static Peer service(String namespace, String name) {
        return of("", "Service", namespace, name);
    }

    public static boolean isWorkload(Peer peer) {
        return !peer.getGroup().isEmpty() || !NOT_WORKLOADS.contains(peer.getKind());
    }

    /** Whether it is an address or a hostname. Nothing bounds the number of those. */
    public static boolean isExternal(Peer peer) {
        return is(peer, "Address") || is(peer, "Hostname");
    }

    /** Whether the peer is of this kind in the core group. */
    public static boolean is(Peer peer, String kind) {
        return peer.getGroup().isEmpty() && peer.getKind().equals(kind);
    }

    /** For people: {@code shop/web}, {@code 203.0.113.9}, {@code shop/db (Service)}. */
    public static String text(Peer peer) {
        String name = peer.getNamespace().isEmpty() ? peer.getName() : peer.getNamespace() + "/" + peer.getName();
        return isWorkload(peer) || isExternal(peer) ? name : name + " (" + peer.getKind() + ")";
    }
}
