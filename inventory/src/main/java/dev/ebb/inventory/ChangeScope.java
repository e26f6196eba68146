package dev.ebb.inventory;

import java.util.BitSet;
import java.util.Collection;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stamps the marks of all look-ups that an object bears on. It has to follow what {@link AddressIndex} reads. */
final class ChangeScope {
    private final AddressIndex network;
    private final Collection<Node> nodes;
    private final Collection<EndpointSlice> slices;
    private final ChangeMarks marks = new ChangeMarks();

    ChangeScope(AddressIndex network, Collection<Node> nodes, Collection<EndpointSlice> slices) {
        this.network = network;
        this.nodes = nodes;
        this.slices = slices;
    }

    BitSet since(long version) {
        return marks.since(version);
    }

    void everything(long version) {
        marks.begin(version);
        marks.stampAll();
    }

    /** Notes that an object came, went or changed. */
    void changed(@Nullable Object before, @Nullable Object after, long version) {
        marks.begin(version);
        stamp(before);
        stamp(after);
        for (EndpointSlice slice : slices) {
            if (slice.addresses().stream().anyMatch(marks::isStamped)) {
                stamp(slice);
            }
        }
    }

    private void stamp(@Nullable Object object) {
        switch (object) {
            case Pod pod -> {
                marks.stamp(ChangeMarks.ofPod(pod.uid()));
                marks.stamp(pod.addresses());
                services(pod.namespace()).filter(each -> each.selects(pod)).forEach(this::stampFront);
                if (pod.usesHostPorts()) {
                    nodes.stream()
                            .filter(node -> node.name().equals(pod.node()))
                            .forEach(this::stamp);
                }
            }
            case Service service -> {
                stampFront(service);
                // It may give them a scrape port, or be their headless Service.
                network.namespace(service.namespace()).pods.values().stream()
                        .filter(service::selects)
                        .forEach(this::stamp);
            }
            case EndpointSlice slice ->
                services(slice.namespace())
                        .filter(each -> each.name().equals(slice.service()))
                        .forEach(this::stampFront);
            case Node node -> marks.stamp(node.addresses());
            case null, default -> {}
        }
    }

    private Stream<Service> services(String namespace) {
        return network.namespace(namespace).services.values().stream();
    }

    private void stampFront(Service service) {
        marks.stamp(service.addresses());
        service.ports().stream()
                .filter(port -> port.nodePort() != 0)
                .forEach(port -> marks.stamp(ChangeMarks.ofPort(port.nodePort())));
    }
}
