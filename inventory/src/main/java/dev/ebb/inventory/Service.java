package dev.ebb.inventory;
import dev.ebb.kube.meta.LabelSelector;

import dev.ebb.common.Address;
import dev.ebb.common.Peers;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.Via;
import java.util.List;
import java.util.Map;

/**
 * What Ebb keeps of a Service.
 *
 * @param addresses its cluster, external and load balancer addresses
 * @param scrapePorts those whose targets it marks as serving metrics
 */
public record Service(
        String uid,
        String namespace,
        String name,
        List<Address> addresses,
        boolean headless,
        Map<String, String> selector,
        List<Port> ports,
        List<Port> scrapePorts,
        Lifetime life) {

    /** The target is the container port named {@code targetName} or, if that is empty, {@code targetNumber}. */
    public record Port(String name, int number, Protocol protocol, String targetName, int targetNumber, int nodePort) {
        /** The pod's port to which it leads, or 0. */
        public int target(Pod pod) {
            if (targetName.isEmpty()) {
                return targetNumber;
            }
            return pod.ports().stream()
                    .filter(own -> own.name().equals(targetName) && own.protocol() == protocol)
                    .mapToInt(Pod.Port::number)
                    .findFirst()
                    .orElse(0);
        }
    }

    public Peer peer() {
        return Peers.service(namespace, name);
    }

    public Via via(int port) {
        return Via.newBuilder()
                .setNamespace(namespace)
                .setName(name)
                .setPort(port)
                .build();
    }

    /** The pod's own ports to which this Service leads; 0 for one that the pod lacks. */
    public List<Integer> targets(Pod pod) {
        return ports.stream().map(port -> port.target(pod)).toList();
    }

    public boolean selects(Pod pod) {
        return !selector.isEmpty() && LabelSelector.hasAll(pod.labels(), selector);
    }

    Service with(Lifetime life) {
        return new Service(uid, namespace, name, addresses, headless, selector, ports, scrapePorts, life);
    }
}
