package dev.ebb.inventory;

import dev.ebb.common.Times;
import dev.ebb.v1.Peer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The workloads that the Services of one namespace select. It remembers them until it is told to forget. */
final class ServiceBackends {
    private record Known(Service service, Map<Service.Port, Collection<Backend>> byPort) {}

    private record Server(Peer workload, int port) {}

    private record Backend(Destination target, Lifetime life) {
        Backend and(Backend other) {
            Instant from = Times.earlier(life.from(), other.life.from());
            Instant until = Times.later(life.until(), other.life.until());
            return new Backend(life.ended() ? other.target : target, new Lifetime(from, until, false));
        }
    }

    private final Collection<Pod> pods;
    private final Map<String, Known> known = new HashMap<>();

    ServiceBackends(Collection<Pod> pods) {
        this.pods = pods;
    }

    /** One target for each workload and port that had a pod behind the Service's port at that time. */
    List<Destination> of(Service service, Service.Port port, Instant time) {
        List<Destination> targets = new ArrayList<>(1);
        Known found = known.computeIfAbsent(service.uid(), _ -> new Known(service, new HashMap<>(2)));
        for (Backend backend : found.byPort.computeIfAbsent(port, _ -> find(service, port))) {
            if (OwnershipHistory.near(backend.life, time) && time.isBefore(backend.life.until())) {
                targets.add(backend.target);
            }
        }
        return targets;
    }

    void forget(Predicate<Service> changed) {
        known.values().removeIf(each -> changed.test(each.service));
    }

    private Collection<Backend> find(Service service, Service.Port port) {
        Map<Server, Backend> found = new LinkedHashMap<>();
        for (Pod pod : pods) {
            int number = service.selects(pod) && !pod.addresses().isEmpty() ? port.target(pod) : 0;
            if (number != 0) {
                Backend backend = new Backend(Destination.of(pod, number), pod.life());
                found.merge(new Server(pod.workload(), number), backend, Backend::and);
            }
        }
        return List.copyOf(found.values());
    }
}
