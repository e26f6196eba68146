package dev.ebb.bench.players;

import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Kind;
import dev.ebb.kube.ObjectWatch;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.Condition;
import dev.ebb.operator.snapshot.WakerObjects;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Does what Kubernetes' controllers and a kubelet would: a Deployment with replicas has one ready pod, which is in its Service. */
public final class PodPlayer implements AutoCloseable {
    public static final String APP = "web";

    private static final Map<String, String> REQUESTS = Map.of("cpu", "100m", "memory", "256Mi");

    private interface Write {
        void run() throws IOException;
    }

    private record Running(String name, String uid, Map<String, String> requests, ContainerRuntime runtime) {}

    private final ApiClient api;
    private final ContainerRuntime runtime;
    private final ObjectWatch<Tree> deployments;
    private final ObjectWatch<Tree> pods;
    private final List<ExecutorService> lanes =
            Stream.generate(Executors::newSingleThreadExecutor).limit(4).toList();
    private final AtomicInteger made = new AtomicInteger();

    /** By the Deployment's UID. */
    private final Map<String, Running> running = new ConcurrentHashMap<>();

    /**
     * @param runtime for the applications' pods; a waker's runs nowhere
     * @param played says whether a namespace is this player's
     * @param changed is given the namespace and name of a Deployment as soon as the watch tells of it
     */
    public PodPlayer(
            KubernetesClient client,
            ApiClient api,
            ContainerRuntime runtime,
            Predicate<String> played,
            BiConsumer<String, String> changed) {
        this.api = api;
        this.runtime = runtime;
        deployments = new ObjectWatch<>(client, Kind.DEPLOYMENT, each -> each);
        deployments.tell((before, after) -> {
            Tree metadata =
                    Objects.requireNonNull(after == null ? before : after).at("metadata");
            if (played.test(metadata.text("namespace"))) {
                changed.accept(metadata.text("namespace"), metadata.text("name"));
                later(metadata, () -> follow(metadata));
            }
        });
        pods = new ObjectWatch<>(client, Kind.POD, each -> each);
        pods.tell((before, after) -> {
            if (after != null
                    && played.test(after.text("metadata", "namespace"))
                    && after.text("metadata", "labels", "app").equals(APP)) {
                if (isReady(after) != (before != null && isReady(before))) {
                    later(after.at("metadata"), () -> route(after));
                }
                if (before != null && !requests(before.at("spec")).equals(requests(after.at("spec")))) {
                    later(after.at("metadata"), () -> resize(after.at("metadata")));
                }
            }
        });
    }

    /** Makes a namespace with a Deployment of one replica, and its Service. */
    public static void addApplication(ApiClient api, String namespace) throws IOException {
        Map<String, String> labels = Map.of("app", APP);
        Map<String, Object> metadata = Map.of("name", APP, "labels", labels);
        api.post(Kind.NAMESPACE.path("", ""), Map.of("metadata", Map.of("name", namespace)));
        api.post(ApiPaths.core(namespace, "serviceaccounts", ""), Map.of("metadata", Map.of("name", "default")));
        api.post(
                Kind.SERVICE.path(namespace, ""),
                Map.of(
                        "metadata",
                        metadata,
                        "spec",
                        Map.of("selector", labels, "ports", List.of(Map.of("port", 8080)))));
        Map<String, Object> template = Map.of("metadata", Map.of("labels", labels), "spec", podSpec("", REQUESTS));
        api.post(
                Kind.DEPLOYMENT.path(namespace, ""),
                Map.of(
                        "metadata",
                        metadata,
                        "spec",
                        Map.of("selector", Map.of("matchLabels", labels), "template", template)));
    }

    private static Map<String, String> requests(Tree podSpec) {
        return podSpec.each("containers").findFirst().orElse(Tree.ABSENT).labels("resources", "requests");
    }

    private static boolean isReady(Tree pod) {
        return Condition.holding(pod, "Ready").isPresent();
    }

    private void later(Tree metadata, Write write) {
        lanes.get(Math.floorMod(metadata.text("namespace").hashCode(), lanes.size()))
                .execute(() -> {
                    try {
                        write.run();
                    } catch (IOException e) {
                        System.err.println("playing " + metadata.text("namespace") + " again: " + e.getMessage());
                        later(metadata, write);
                    }
                });
    }

    /** The watch has only metadata. */
    private void follow(Tree metadata) throws IOException {
        String path = Kind.DEPLOYMENT.path(metadata.text("namespace"), metadata.text("name"));
        String uid = metadata.text("uid");
        Tree deployment = api.find(path);
        boolean exists = deployment.text("metadata", "uid").equals(uid);
        int replicas = exists && deployment.number("spec", "replicas") > 0 ? 1 : 0;
        Map<String, String> requests = requests(deployment.at("spec", "template", "spec"));
        if (running.get(uid) instanceof Running pod && (replicas == 0 || !pod.requests.equals(requests))) {
            api.delete(Kind.POD.path(metadata.text("namespace"), pod.name));
            pod.runtime.stop(pod.uid);
            running.remove(uid);
        }
        if (replicas > 0 && !running.containsKey(uid)) {
            running.put(uid, start(metadata, requests));
        }
        long generation = (long) deployment.number("metadata", "generation");
        if (exists && (long) deployment.number("status", "observedGeneration") != generation) {
            api.patch(
                    path + "/status",
                    Map.of(
                            "status",
                            Map.of(
                                    "observedGeneration",
                                    generation,
                                    "replicas",
                                    replicas,
                                    "updatedReplicas",
                                    replicas,
                                    "readyReplicas",
                                    replicas,
                                    "availableReplicas",
                                    replicas)));
        }
    }

    private Running start(Tree deployment, Map<String, String> requests) throws IOException {
        String namespace = deployment.text("namespace");
        int number = made.incrementAndGet();
        String name = deployment.text("name") + "-" + number;
        ContainerRuntime where = deployment.text("name").equals(APP) ? runtime : ContainerRuntime.NONE;
        Map<String, Object> owner = Map.of(
                "apiVersion",
                "apps/v1",
                "kind",
                "Deployment",
                "name",
                deployment.text("name"),
                "uid",
                deployment.text("uid"),
                "controller",
                true);
        Map<String, Object> metadata =
                Map.of("name", name, "labels", deployment.labels("labels"), "ownerReferences", List.of(owner));
        String uid = api.post(
                        Kind.POD.path(namespace, ""),
                        Map.of("metadata", metadata, "spec", podSpec(where.node(), requests)))
                .text("metadata", "uid");
        String container = where.start(uid);
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        api.patch(
                Kind.POD.path(namespace, name) + "/status",
                Map.of(
                        "status",
                        Map.of(
                                "phase",
                                "Running",
                                "podIP",
                                "10.244.%d.%d".formatted(number / 250, number % 250 + 1),
                                "conditions",
                                List.of(Map.of("type", "Ready", "status", "True", "lastTransitionTime", now)),
                                "containerStatuses",
                                container.isEmpty() ? List.of() : List.of(containerStatus(container, now, requests)))));
        return new Running(name, uid, requests, where);
    }

    private static Map<String, Object> containerStatus(String id, String startedAt, Map<String, String> requests) {
        return Map.of(
                "name",
                "main",
                "ready",
                true,
                "containerID",
                id,
                "state",
                Map.of("running", Map.of("startedAt", startedAt)),
                "resources",
                Map.of("requests", requests));
    }

    private void resize(Tree metadata) throws IOException {
        String path = Kind.POD.path(metadata.text("namespace"), metadata.text("name"));
        Tree pod = api.find(path);
        for (Tree status : pod.each("status", "containerStatuses").toList()) {
            Map<String, Object> resized = containerStatus(
                    status.text("containerID"), status.text("state", "running", "startedAt"), requests(pod.at("spec")));
            api.patch(path + "/status", Map.of("status", Map.of("containerStatuses", List.of(resized))));
        }
    }

    private static Map<String, Object> podSpec(String node, Map<String, String> requests) {
        Map<String, Object> container = Map.of(
                "name",
                "main",
                "image",
                "none",
                "readinessProbe",
                Map.of("tcpSocket", Map.of("port", 8080)),
                "resources",
                Map.of("requests", requests));
        return Map.of(
                "nodeName",
                node,
                "automountServiceAccountToken",
                false,
                "terminationGracePeriodSeconds",
                0,
                "containers",
                List.of(container));
    }

    private void route(Tree pod) throws IOException {
        api.apply(
                Kind.SLICE.path(pod.text("metadata", "namespace"), APP),
                "player",
                Map.of(
                        "apiVersion",
                        Kind.SLICE.apiVersion(),
                        "kind",
                        Kind.SLICE.title,
                        "metadata",
                        Map.of(
                                "name",
                                APP,
                                "labels",
                                Map.of(
                                        WakerObjects.SLICE_SERVICE,
                                        APP,
                                        WakerObjects.SLICE_MANAGED_BY,
                                        "endpointslice-controller.k8s.io")),
                        "addressType",
                        "IPv4",
                        "ports",
                        List.of(Map.of("name", "", "port", 8080)),
                        "endpoints",
                        isReady(pod)
                                ? List.of(Map.of(
                                        "addresses",
                                        List.of(pod.text("status", "podIP")),
                                        "conditions",
                                        Map.of("ready", true)))
                                : List.of()));
    }

    @Override
    public void close() {
        deployments.close();
        pods.close();
        lanes.forEach(ExecutorService::shutdownNow);
    }
}
