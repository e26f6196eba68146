package dev.ebb.operator.admin.netpol;

import static java.util.Map.entry;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimap;
import dev.ebb.common.Address;
import dev.ebb.common.Cidr;
import dev.ebb.common.Peers;
import dev.ebb.inventory.read.ObjectFiles;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Tree;
import dev.ebb.operator.snapshot.NetworkPolicyView;
import dev.ebb.operator.snapshot.NetworkPolicyView.Permit;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Failure;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the traffic of a map that NetworkPolicies would block. */
public final class PolicyCheck {
    /** {@code by} says whose policies block it, and in which direction. */
    public record Blocked(String client, String server, int port, String protocol, String by) {}

    private final ListMultimap<String, NetworkPolicyView> policies = ArrayListMultimap.create();
    private final PolicyObjects objects;
    private final Multimap<String, Cidr> ranges;

    /** A policy that names no namespace is in {@code namespace}. Objects of other kinds are passed over. */
    public PolicyCheck(ObjectFiles files, String namespace, PolicyObjects objects, Multimap<String, Cidr> ranges) {
        this.objects = objects;
        this.ranges = ranges;
        files.read((object, entry) -> {
            if (entry.self().kind().equals(Kind.NETWORK_POLICY.title)) {
                if (Kind.of(entry.self()) == null) {
                    throw new IllegalArgumentException(
                            "only those of " + Kind.NETWORK_POLICY.apiVersion() + " can be checked");
                }
                policies.put(object.at("metadata", "namespace").or(namespace), NetworkPolicyView.read(object));
            }
        });
        if (policies.isEmpty()) {
            throw new Failure("there is no NetworkPolicy in " + files.files().getFirst());
        }
    }

    public List<Blocked> of(GetMapResponse map) {
        return map.getEdgesList().stream()
                .flatMap(edge -> PolicyFlow.of(edge, objects))
                .distinct()
                .sorted(PolicyFlow.ORDER)
                .flatMap(flow -> Stream.of(
                        blocks(flow, flow.client(), flow.server(), NetworkPolicyView::egress)
                                ? "the client's egress"
                                : "",
                        blocks(flow, flow.server(), flow.client(), NetworkPolicyView::ingress)
                                ? "the server's ingress"
                                : "")
                        .filter(by -> !by.isEmpty())
                        .reduce((one, other) -> one + " and " + other)
                        .map(by -> new Blocked(
                                Peers.text(flow.client()), Peers.text(flow.server()), flow.port(), flow.protocol(), by))
                        .stream())
                .toList();
    }

    private boolean blocks(
            PolicyFlow flow, Peer subject, Peer other, Function<NetworkPolicyView, @Nullable List<Permit>> direction) {
        if (!policies.containsKey(subject.getNamespace())
                || !(objects.pods(subject) instanceof PolicyObjects.Pods pods)
                || pods.hostNetwork()
                || !(NetworkPolicyView.permits(policies.get(subject.getNamespace()), pods.labels(), direction)
                        instanceof List<Permit> all)) {
            return false;
        }
        Map<String, Integer> named =
                pods(flow.server()) instanceof PolicyObjects.Pods server ? server.ports() : Map.of();
        List<Permit> open = all.stream()
                .filter(permit -> permit.opens(flow.protocol(), flow.port(), named))
                .toList();
        PolicyObjects.Pods peer = pods(other);
        boolean selected = open.stream()
                .anyMatch(permit -> permit.peers().isEmpty()
                        || (Peers.isWorkload(other)
                                && (peer == null || !peer.hostNetwork())
                                && permit.selects(
                                        peer == null ? Map.of() : peer.labels(),
                                        objects.namespaceLabels(other.getNamespace()),
                                        other.getNamespace().equals(subject.getNamespace()))));
        return !selected && !isInBlocks(other, peer, open);
    }

    private PolicyObjects.@Nullable Pods pods(Peer peer) {
        return Peers.isWorkload(peer) ? objects.pods(peer) : null;
    }

    /** A node may call from any of its addresses. What has no known address passes only a block of all addresses. */
    private boolean isInBlocks(Peer peer, PolicyObjects.@Nullable Pods pods, List<Permit> permits) {
        List<Tree> blocks = permits.stream()
                .flatMap(permit -> permit.peers().stream())
                .map(each -> each.at("ipBlock"))
                .filter(Tree::exists)
                .toList();
        List<Address> addresses = switch (pods != null ? "" : peer.getKind()) {
            case "Address" -> List.of(Address.parse(peer.getName()));
            case "Node" -> objects.nodeAddresses(peer.getName());
            case "Range" -> ranges.get(peer.getName()).stream().map(Cidr::first).toList();
            default -> pods == null ? List.of() : pods.addresses();
        };
        if (addresses.isEmpty()) {
            return blocks.stream().anyMatch(block -> block.text("cidr").endsWith("/0"));
        }
        Predicate<Address> passes = address -> blocks.stream()
                .anyMatch(block -> Cidr.parse(block.text("cidr")).contains(address)
                        && block.texts("except").stream()
                                .noneMatch(each -> Cidr.parse(each).contains(address)));
        return Peers.is(peer, Kind.NODE.title)
                ? addresses.stream().anyMatch(passes)
                : addresses.stream().allMatch(passes);
    }
}
