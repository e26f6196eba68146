package dev.ebb.operator.admin.netpol;

import com.google.common.collect.Multimap;
import dev.ebb.common.Address;
import dev.ebb.common.Cidr;
import dev.ebb.common.Peers;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Tree;
import dev.ebb.operator.snapshot.NetworkPolicyView;
import dev.ebb.v1.Peer;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Writes the ends of edges as a NetworkPolicy's peers, and notes where that admits more than was seen. */
final class PolicyPeers {
    /** Past this many public addresses on one port, the next caller or server is taken to have another. */
    static final int MAX_ADDRESSES = 8;

    static final List<Map<String, ?>> ANYWHERE = List.of(block("0.0.0.0/0", List.of()), block("::/0", List.of()));

    private static final List<String> PRIVATE_V4 =
            List.of("10.0.0.0/8", "100.64.0.0/10", "169.254.0.0/16", "172.16.0.0/12", "192.168.0.0/16");
    private static final List<String> PRIVATE_V6 = List.of("fc00::/7", "fe80::/10");

    private final String namespace;
    private final PolicyObjects objects;
    private final Multimap<String, Cidr> ranges;
    private final Consumer<String> notes;

    PolicyPeers(String namespace, PolicyObjects objects, Multimap<String, Cidr> ranges, Consumer<String> notes) {
        this.namespace = namespace;
        this.objects = objects;
        this.ranges = ranges;
        this.notes = notes;
    }

    /** For all that are on one port. */
    Stream<Map<String, ?>> of(Collection<Peer> peers, String where) {
        List<Peer> outside = peers.stream().filter(PolicyPeers::isPublic).toList();
        if (outside.size() <= MAX_ADDRESSES) {
            return peers.stream().flatMap(peer -> of(peer).stream());
        }
        notes.accept("%s has many public addresses, so it admits all of them".formatted(where));
        return Stream.concat(
                Stream.of(block("0.0.0.0/0", PRIVATE_V4), block("::/0", PRIVATE_V6)),
                peers.stream().filter(peer -> !isPublic(peer)).flatMap(peer -> of(peer).stream()));
    }

    private static boolean isPublic(Peer peer) {
        return Peers.is(peer, "Address")
                && Stream.concat(PRIVATE_V4.stream(), PRIVATE_V6.stream())
                        .noneMatch(range -> Cidr.parse(range).contains(Address.parse(peer.getName())));
    }

    private List<Map<String, ?>> of(Peer peer) {
        PolicyObjects.Pods pods = Peers.isWorkload(peer) ? objects.pods(peer) : null;
        List<Map<String, ?>> known;
        if (Peers.is(peer, Kind.NODE.title) || (pods != null && pods.hostNetwork())) {
            // A node's work moves to others.
            known = objects.nodeAddresses("").stream()
                    .<Map<String, ?>>map(PolicyPeers::block)
                    .toList();
            notes.accept(
                    "nodes are admitted by the addresses that they have now: widen those to their subnet if nodes come and go");
        } else if (pods != null && pods.selector() instanceof Tree selector) {
            known = List.of(pods(peer.getNamespace(), Objects.requireNonNull(selector.value())));
        } else if (!peer.getNamespace().isEmpty() && Peers.isWorkload(peer)) {
            notes.accept("no selector is known for %s, so all of its namespace is admitted in its place"
                    .formatted(Peers.text(peer)));
            known = List.of(pods(peer.getNamespace(), Map.of()));
        } else if (Peers.is(peer, "Address")) {
            known = List.of(block(Address.parse(peer.getName())));
        } else {
            known = ranges.get(peer.getName()).stream()
                    .filter(_ -> Peers.is(peer, "Range"))
                    .<Map<String, ?>>map(range -> block(range.toString(), List.of()))
                    .toList();
        }
        if (known.isEmpty()) {
            notes.accept(
                    "no address is known for %s, so every address is admitted on its port".formatted(Peers.text(peer)));
        }
        return known.isEmpty() ? ANYWHERE : known;
    }

    Map<String, ?> pods(String in, Object selector) {
        return in.equals(namespace)
                ? Map.of("podSelector", selector)
                : Map.of("namespaceSelector", NetworkPolicyView.namespace(in), "podSelector", selector);
    }

    private static Map<String, ?> block(Address address) {
        return block(address + (address.isV4() ? "/32" : "/128"), List.of());
    }

    private static Map<String, ?> block(String cidr, List<String> except) {
        return Map.of("ipBlock", except.isEmpty() ? Map.of("cidr", cidr) : Map.of("cidr", cidr, "except", except));
    }
}
