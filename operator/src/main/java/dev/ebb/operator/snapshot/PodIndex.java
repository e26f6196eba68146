package dev.ebb.operator.snapshot;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.ebb.v1.Peer;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;

/** A namespace's pods, by workload and by Service. A pass asks for each workload and Service many times. For one thread at a time. */
public final class PodIndex {
    private final List<PodView> all;
    private final ListMultimap<Peer, PodView> byWorkload = ArrayListMultimap.create();
    private final IdentityHashMap<ServiceView, List<PodView>> byService = new IdentityHashMap<>();

    PodIndex(List<PodView> all) {
        this.all = all;
        all.stream().filter(pod -> pod.workload() != null).forEach(pod -> byWorkload.put(pod.workload(), pod));
    }

    List<PodView> all() {
        return all;
    }

    List<PodView> of(Peer workload) {
        return Collections.unmodifiableList(byWorkload.get(workload));
    }

    List<PodView> of(ServiceView service) {
        return byService.computeIfAbsent(
                service,
                _ -> all.stream().filter(pod -> service.selects(pod.labels())).toList());
    }

    boolean selectsAny(ServiceView service, WorkloadView workload) {
        for (PodView pod : of(service)) {
            if (pod.workload() instanceof Peer owner
                    && owner.getName().equals(workload.name())
                    && owner.equals(workload.peer())) {
                return true;
            }
        }
        return false;
    }
}
