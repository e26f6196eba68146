package dev.ebb.controller.use;

import dev.ebb.v1.Peer;
import dev.ebb.wire.Peers;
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
public record Usage(List<Traffic> traffic, List<Use> inContainers, Map<Peer, Coverage> coverage) {
    /** Where to ask for it. */
    public interface Source {
        Usage usage(Set<Peer> workloads);
    }

    public Usage without(Predicate<Traffic> unwanted) {
        return new Usage(traffic.stream().filter(unwanted.negate()).toList(), inContainers, coverage);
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
