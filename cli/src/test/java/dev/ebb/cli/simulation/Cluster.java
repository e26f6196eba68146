package dev.ebb.cli.simulation;

import static java.time.temporal.ChronoUnit.SECONDS;

import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.common.Address;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Tree;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.WakerObjects;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The pods that truly run, and what Kubernetes' controllers and kubelets do about the objects in the store. */
final class Cluster {
    static final List<String> NODES = List.of("node0", "node1", "node2");

    private static final String PODS = Kind.POD.plural;
    private static final String DEPLOYMENTS = Kind.DEPLOYMENT.plural;

    /** A kubelet writes a pod's status again this often, which ends a withdrawal that no stop keeps up. */
    private static final int STATUS_EVERY_SECONDS = 10;

    private static final int RESTART_EVERY_SECONDS = 20;

    final ObjectStore store;
    final List<Workload> workloads;

    /** Says whether a pod that has been told to end still has work to finish. */
    Predicate<ActualPod> lingers = _ -> false;

    private final Schedule schedule;
    private final List<ActualPod> running = new ArrayList<>();
    private final Map<String, ActualPod> byUid = new HashMap<>();
    private final Map<Address, Instant> vacantFrom = new HashMap<>();
    private final Map<String, List<ActualPod>> routed = new HashMap<>();
    private int reconciledTo;

    Cluster(Schedule schedule) {
        this.schedule = schedule;
        store = new ObjectStore(schedule);
        workloads = Workload.draw(schedule);
        Manifests.apply(store, workloads);
        for (Workload workload : workloads) {
            for (int i = 0; i < workload.replicas; i++) {
                start(store.find(DEPLOYMENTS, workload.name), schedule.now().minusSeconds(3_600));
            }
        }
        step();
    }

    List<ActualPod> running() {
        return running;
    }

    List<ActualPod> pods(String workload) {
        return running.stream().filter(pod -> pod.workload.equals(workload)).toList();
    }

    ActualPod pod(String uid) {
        return byUid.get(uid);
    }

    /** Null for a waker. */
    @Nullable
    Workload workload(String name) {
        for (Workload workload : workloads) {
            if (workload.name.equals(name)) {
                return workload;
            }
        }
        return null;
    }

    /** The pods in Kubernetes' own slice of a Service. */
    List<ActualPod> routed(String service) {
        return routed.getOrDefault(service, List.of());
    }

    /** The wakers' pods in Ebb's slices of a Service. */
    List<ActualPod> wakersOf(String service) {
        List<String> addresses = store.list(Kind.SLICE.plural).stream()
                .filter(slice -> !isKubernetes(slice)
                        && slice.text("metadata", "labels", WakerObjects.SLICE_SERVICE)
                                .equals(service))
                .flatMap(slice -> slice.each("endpoints"))
                .flatMap(endpoint -> endpoint.texts("addresses").stream())
                .toList();
        return addresses.isEmpty()
                ? List.of()
                : pods(Installation.WAKER).stream()
                        .filter(pod -> addresses.contains(pod.address.toString()))
                        .toList();
    }

    static boolean isKubernetes(Tree slice) {
        return !slice.at("metadata", "labels", WakerObjects.SLICE_MANAGED_BY).exists();
    }

    int replicas(String workload) {
        return (int) store.find(DEPLOYMENTS, workload).number("spec", "replicas");
    }

    /** A rule that is gone is awake. */
    Phase phase(String rule) {
        String text = store.find(Rule.RESOURCE, rule).text("status", "phase");
        for (Phase phase : Phase.values()) {
            if (phase.text().equals(text)) {
                return phase;
            }
        }
        return Phase.AWAKE;
    }

    void step() {
        if (schedule.strikes(Fault.ADDRESS_REUSE, 15) && !running.isEmpty()) {
            // A waker that is killed loses its callers whatever Ebb does.
            ActualPod pod = schedule.oneOf(running);
            if (workload(pod.workload) != null) {
                end(pod);
            }
        }
        if (schedule.strikes(Fault.USER_SCALES, 60)) {
            Workload workload = schedule.oneOf(workloads);
            workload.replicas = 1 + schedule.below(3);
            store.patch(DEPLOYMENTS, workload.name, Map.of("spec", Map.of("replicas", workload.replicas)));
        }
        List.copyOf(running).forEach(this::runKubelet);
        if (reconciledTo != store.log.size()) {
            reconciledTo = store.log.size();
            List.copyOf(store.list(DEPLOYMENTS)).forEach(this::rollOut);
            running.stream()
                    .filter(pod -> !store.find(DEPLOYMENTS, pod.workload).exists())
                    .toList()
                    .forEach(this::terminate);
            workloads.stream().filter(each -> each.hasService).forEach(each -> route(each.name));
        }
    }

    private void runKubelet(ActualPod pod) {
        Tree object = store.find(PODS, pod.name);
        if (!object.exists() || (pod.terminating && !lingers.test(pod))) {
            end(pod);
            return;
        }
        if (object.at("status", "conditions").value() instanceof List<?> conditions
                && new Tree(conditions.getFirst()).text("reason").equals(PodView.WITHDRAWN)) {
            pod.ready = false;
            pod.withdrawnAt = schedule.isDue(pod.withdrawnAt) ? pod.withdrawnAt : schedule.now();
            // The chart's admission policy refuses the kubelet's write during a stop.
            if (phase(workload(pod.workload).rule) == Phase.STOPPING
                    || !schedule.isDue(pod.withdrawnAt.plusSeconds(STATUS_EVERY_SECONDS))) {
                return;
            }
            pod.withdrawnAt = Instant.MAX;
        }
        long age = pod.started.until(schedule.now()).toSeconds();
        if (pod.listensFrom.equals(Instant.MAX) && age % RESTART_EVERY_SECONDS == 1) {
            Instant now = schedule.now().truncatedTo(SECONDS);
            Map<String, Object> kill =
                    Map.of("reason", "OOMKilled", "exitCode", 137, "startedAt", now.minusSeconds(1), "finishedAt", now);
            Map<String, Object> status = Map.of(
                    "name",
                    "main",
                    "restartCount",
                    1 + age / RESTART_EVERY_SECONDS,
                    "lastState",
                    Map.of("terminated", kill));
            store.patch(PODS, pod.name, Map.of("status", Map.of("containerStatuses", List.of(status))));
        }
        if (!pod.ready && schedule.isDue(pod.listensFrom)) {
            pod.ready = true;
            store.patch(PODS, pod.name, Map.of("status", Map.of("conditions", readiness(true, schedule.now()))));
        }
    }

    private static List<Map<String, Object>> readiness(boolean ready, Instant since) {
        return List.of(Map.of("type", "Ready", "status", ready, "lastTransitionTime", since.truncatedTo(SECONDS)));
    }

    /** One pod more than is wanted may run, and an old one that is ready goes only when a new one is. */
    private void rollOut(Tree deployment) {
        String name = deployment.text("metadata", "name");
        int wanted = replicas(name);
        Tree template = deployment.at("spec", "template");
        List<ActualPod> pods = new ArrayList<>(pods(name));
        pods.removeIf(pod -> pod.terminating);
        for (ActualPod pod : List.copyOf(pods)) {
            boolean surplus = pod.template.equals(template)
                    ? count(pods, each -> each.template.equals(template)) > wanted
                    : !pod.ready || count(pods, each -> each.ready) > wanted;
            if (surplus) {
                pods.remove(pod);
                terminate(pod);
            }
        }
        while (pods.size() <= wanted && count(pods, each -> each.template.equals(template)) < wanted) {
            pods.add(start(deployment, schedule.now()));
        }
        store.patch(
                DEPLOYMENTS,
                name,
                Map.of(
                        "status",
                        Map.of(
                                "observedGeneration", deployment.at("metadata", "generation"),
                                "replicas", pods.size(),
                                "updatedReplicas", count(pods, each -> each.template.equals(template)),
                                "readyReplicas", count(pods, each -> each.ready))));
    }

    private static long count(List<ActualPod> pods, Predicate<ActualPod> which) {
        return pods.stream().filter(which).count();
    }

    private void route(String service) {
        List<ActualPod> ready = pods(service).stream().filter(pod -> pod.ready).toList();
        List<ActualPod> before = routed.put(service, ready);
        if (before == null) {
            store.create(
                    Kind.SLICE.plural,
                    service,
                    ObjectStore.yaml("{metadata: {labels: {%s: %s}}, ports: [{name: ''}]}"
                            .formatted(WakerObjects.SLICE_SERVICE, service)));
        }
        // The slice's controller takes away a label that is not the Service's.
        if (store.find(Kind.SLICE.plural, service).labels("metadata", "labels").size() > 1) {
            store.patch(
                    Kind.SLICE.plural,
                    service,
                    Map.of("metadata", Map.of("labels", Collections.singletonMap("ebb.dev/resync", null))));
        }
        if (!ready.equals(before)) {
            List<?> endpoints = ready.stream()
                    .map(pod -> Map.of("addresses", List.of(pod.address)))
                    .toList();
            store.patch(Kind.SLICE.plural, service, Map.of("endpoints", endpoints));
        }
    }

    private ActualPod start(Tree deployment, Instant time) {
        String name = deployment.text("metadata", "name");
        Tree template = deployment.at("spec", "template");
        String node = schedule.oneOf(NODES);
        ActualPod pod = new ActualPod(byUid.size() + 1L, name, node, takeAddress(node), time, template);
        Tree container = ActualPod.container(template);
        boolean starts = !(workload(name) instanceof Workload workload) || workload.startsWith(container);
        pod.listensFrom = starts ? time.plusSeconds(schedule.below(4)) : Instant.MAX;
        pod.ready = schedule.isDue(pod.listensFrom);
        running.add(pod);
        byUid.put(pod.uid(), pod);
        Instant at = time.truncatedTo(SECONDS);
        Map<String, Object> state =
                Map.of("name", container.at("name"), "state", Map.of("running", Map.of("startedAt", at)));
        Tree object = ObjectStore.tree(Map.of(
                "apiVersion", "v1",
                "kind", "Pod",
                "metadata",
                        Map.of(
                                "uid",
                                pod.uid(),
                                "creationTimestamp",
                                at,
                                "ownerReferences",
                                List.of(Map.of("controller", true))),
                "spec", Map.of("nodeName", node),
                "status",
                        Map.of(
                                "phase", "Running",
                                "podIPs", List.of(Map.of("ip", pod.address)),
                                "conditions", readiness(pod.ready, time),
                                "containerStatuses", List.of(state))));
        store.create(PODS, pod.name, ObjectStore.merged(template, object));
        return pod;
    }

    /** The node's lowest that is vacant. */
    private Address takeAddress(String node) {
        for (int host = 2; ; host++) {
            Address address = Address.parse("10.0." + NODES.indexOf(node) + "." + host);
            if (schedule.isDue(vacantFrom.getOrDefault(address, Instant.MIN))) {
                vacantFrom.put(address, Instant.MAX);
                return address;
            }
        }
    }

    private void terminate(ActualPod pod) {
        if (!lingers.test(pod)) {
            end(pod);
        } else if (!pod.terminating) {
            pod.terminating = true;
            store.patch(PODS, pod.name, Map.of("metadata", Map.of("finalizers", List.of("grace-period"))));
            store.delete(PODS, pod.name);
        }
    }

    private void end(ActualPod pod) {
        pod.ended = schedule.now();
        pod.ready = false;
        running.remove(pod);
        if (pod.terminating) {
            store.patch(PODS, pod.name, Map.of("metadata", Map.of("finalizers", List.of())));
        }
        store.delete(PODS, pod.name);
        if (schedule.has(Fault.ADDRESS_REUSE)) {
            vacantFrom.put(pod.address, schedule.within(3));
        }
    }
}
