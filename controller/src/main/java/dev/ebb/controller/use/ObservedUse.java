package dev.ebb.controller.use;

import com.google.common.net.InetAddresses;
import dev.ebb.common.Address;
import dev.ebb.common.IgnoreRule;
import dev.ebb.common.Peers;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Peer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What has been observed of some workloads.
 *
 * @param traffic all that has one of them at either end, but for probes and ignored calls
 * @param inContainers the use that their containers' samples show
 * @param watchedFrom since when an agent has seen each pod of each, for as long as that pod was ready
 */
public record ObservedUse(
        List<Traffic> traffic, List<Use> inContainers, Map<Peer, Coverage> coverage, Map<Peer, Instant> watchedFrom) {

    public ObservedUse without(Predicate<Traffic> unwanted) {
        return new ObservedUse(
                traffic.stream().filter(unwanted.negate()).toList(), inContainers, coverage, watchedFrom);
    }

    /** Without the traffic of these members that one of a rule's own ignore rules matches. */
    public ObservedUse ignoring(List<IgnoreRule> rules, Set<Peer> members, Inventory inventory) {
        return without(call -> (members.contains(call.client()) || members.contains(call.server()))
                && rules.stream().anyMatch(rule -> matches(rule, call, inventory)));
    }

    /** The map has a workload's traffic as one, so a range must have all of its pods. */
    private static boolean matches(IgnoreRule rule, Traffic call, Inventory inventory) {
        List<Address> servers = addresses(call.server(), inventory);
        return addresses(call.client(), inventory).stream()
                .allMatch(from -> servers.stream()
                        .allMatch(to -> rule.matches(call.client(), from, call.server(), to, call.port())));
    }

    private static List<Address> addresses(Peer peer, Inventory inventory) {
        List<Address> known = Peers.is(peer, "Address") && InetAddresses.isInetAddress(peer.getName())
                ? List.of(Address.parse(peer.getName()))
                : inventory.runningPods(peer).stream()
                        .flatMap(pod -> pod.addresses().stream().limit(1))
                        .toList();
        return known.isEmpty() ? List.of(Address.FOLDED) : known;
    }

    /** Without what these workloads do by themselves: their CPU, and their calls. */
    public ObservedUse withoutWorkOf(Set<Peer> workloads) {
        return new ObservedUse(
                traffic.stream()
                        .filter(call -> !workloads.contains(call.client()))
                        .toList(),
                inContainers.stream()
                        .filter(use -> use.kind() != Use.Kind.CPU || !workloads.contains(use.workload()))
                        .toList(),
                coverage,
                watchedFrom);
    }

    /** Of class {@code USE}, as are the next three. */
    public Stream<Traffic> calls() {
        return traffic.stream().filter(Traffic::isUse);
    }

    public Stream<Traffic> into(Set<Peer> members) {
        return calls().filter(call -> members.contains(call.server()) && !members.contains(call.client()));
    }

    public Stream<Traffic> outOf(Set<Peer> members) {
        return calls().filter(call -> members.contains(call.client()) && !members.contains(call.server()));
    }

    public Stream<Traffic> within(Set<Peer> members) {
        return calls().filter(call -> members.contains(call.client()) && members.contains(call.server()));
    }

    public boolean wasWatchedSince(Peer workload, Instant time) {
        return !watchedFrom.getOrDefault(workload, Instant.MAX).isAfter(time);
    }

    public Coverage coverage(Set<Peer> workloads) {
        return workloads.stream()
                .sorted(Peers.ORDER)
                .map(each -> coverage.getOrDefault(each, Coverage.none(each.getName() + ": it is too new")))
                .reduce(Coverage.COMPLETE, Coverage::and);
    }
}
