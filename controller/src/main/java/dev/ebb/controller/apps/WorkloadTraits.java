package dev.ebb.controller.apps;

import dev.ebb.common.ResourceRequests;
import dev.ebb.controller.use.WorkloadRoles;
import dev.ebb.inventory.AppLabels;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.PodRole;
import dev.ebb.inventory.Service;
import dev.ebb.kube.Installation;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the cluster says of a workload.
 *
 * @param podLabels the labels of its newest pod, which {@code ownLabels} override
 * @param infrastructure what it is known to be, such as "a DNS server"; empty for most
 * @param background whether calls to it are no sign of work
 * @param served its ports to which Services lead
 * @param published whether one of those Services has a node port, as those of load balancers do
 * @param peak the most pods that it has had of late
 * @param requests of all its running pods or, with none, of its peak
 */
record WorkloadTraits(
        AppLabels ownLabels,
        AppLabels podLabels,
        String infrastructure,
        boolean background,
        Set<Integer> served,
        boolean published,
        int pods,
        Peak peak,
        ResourceRequests requests) {
    static final String INGRESS = "an ingress controller";
    static final String EBB = "part of Ebb";
    static final WorkloadTraits NONE = new WorkloadTraits(
            AppLabels.NONE, AppLabels.NONE, "", false, Set.of(), false, 0, Peak.NONE, ResourceRequests.NONE);

    /** A stop ends pods one by one, so the last that were seen are not all that a wake brings back. */
    record Peak(int pods, ResourceRequests requests, Instant at) {
        static final Peak NONE = new Peak(0, ResourceRequests.NONE, Instant.MIN);
        private static final Duration LASTS = Duration.ofMinutes(5);

        Peak then(Peak next) {
            return next.pods >= pods || at.plus(LASTS).isBefore(next.at) ? next : this;
        }
    }

    private record Selector(String namespace, Map.Entry<String, String> label) {}

    /** A workload that has no pod now, such as a CronJob between runs, keeps what its pods said {@code before}. */
    static Map<Peer, WorkloadTraits> read(
            Inventory inventory, Collection<Peer> workloads, Map<Peer, WorkloadTraits> before, Instant now) {
        Map<Peer, List<Pod>> pods = new HashMap<>();
        for (Pod pod : inventory.runningPods()) {
            pods.computeIfAbsent(pod.workload(), _ -> new ArrayList<>()).add(pod);
        }
        Map<Selector, List<Service>> services = new HashMap<>();
        for (Service service : inventory.services()) {
            service.selector().entrySet().stream()
                    .findAny()
                    .ifPresent(label -> services.computeIfAbsent(
                                    new Selector(service.namespace(), label), _ -> new ArrayList<>())
                            .add(service));
        }
        Map<Peer, AppLabels> labels = inventory.labels();
        Map<Peer, WorkloadTraits> all = new HashMap<>();
        for (Peer workload : workloads) {
            AppLabels own = labels.getOrDefault(workload, AppLabels.NONE);
            WorkloadTraits old = before.getOrDefault(workload, NONE);
            all.put(
                    workload,
                    pods.get(workload) instanceof List<Pod> running
                            ? of(own, running, services, old.peak, now)
                            : old.withNoPods(own));
        }
        return all;
    }

    private static WorkloadTraits of(
            AppLabels own, List<Pod> pods, Map<Selector, List<Service>> services, Peak peak, Instant now) {
        Pod newest = Collections.max(
                pods, Comparator.comparing((Pod pod) -> pod.life().from()).thenComparing(Pod::name));
        Set<Integer> served = new HashSet<>();
        boolean published = false;
        for (var label : newest.labels().entrySet()) {
            for (Service service : services.getOrDefault(new Selector(newest.namespace(), label), List.of())) {
                if (service.selects(newest)) {
                    served.addAll(service.targets(newest));
                    published |= service.ports().stream().anyMatch(port -> port.nodePort() != 0);
                }
            }
        }
        AppLabels labels = AppLabels.of(newest.labels(), Map.of());
        ResourceRequests requests =
                pods.stream().map(Pod::requests).reduce(ResourceRequests.NONE, ResourceRequests::plus);
        return new WorkloadTraits(
                own,
                labels.equals(AppLabels.NONE) ? AppLabels.NONE : labels,
                infrastructure(newest),
                WorkloadRoles.isInfrastructure(newest.workload(), pods),
                Set.copyOf(served),
                published,
                pods.size(),
                peak.then(new Peak(pods.size(), requests, now)),
                requests);
    }

    private static String infrastructure(Pod pod) {
        String name = pod.labels().getOrDefault("app.kubernetes.io/name", "");
        if (name.equals("ebb") || name.equals(Installation.WAKER)) {
            return EBB;
        }
        if (pod.role() != PodRole.NONE) {
            return pod.role() == PodRole.DNS ? "a DNS server" : INGRESS;
        }
        return pod.collector() ? "a metrics collector" : "";
    }

    private WorkloadTraits withNoPods(AppLabels own) {
        return new WorkloadTraits(
                own, podLabels, infrastructure, background, served, published, 0, peak, peak.requests);
    }

    AppLabels labels() {
        return ownLabels.over(podLabels);
    }

    /** The application that a label puts it in, or empty. */
    String label() {
        String label = labels().application();
        return label.isEmpty() ? "" : ApplicationNaming.valid(label);
    }

    boolean exposed() {
        return !served.isEmpty();
    }

    /** Whether the cluster itself says which application it is in. */
    boolean isPlaced() {
        return !label().isEmpty() || !labels().wholes().isEmpty();
    }
}
