package dev.ebb.controller.use;

import dev.ebb.common.Peers;
import dev.ebb.v1.Peer;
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
 */
public record ObservedUse(List<Traffic> traffic, List<Use> inContainers, Map<Peer, Coverage> coverage) {

    public ObservedUse without(Predicate<Traffic> unwanted) {
        return new ObservedUse(traffic.stream().filter(unwanted.negate()).toList(), inContainers, coverage);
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

    public Coverage coverage(Set<Peer> workloads) {
        return workloads.stream()
                .sorted(Peers.ORDER)
                .map(each -> coverage.getOrDefault(each, Coverage.none(each.getName() + ": it is too new")))
                .reduce(Coverage.COMPLETE, Coverage::and);
    }
}
