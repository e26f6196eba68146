package dev.ebb.bench.rules;

import dev.ebb.kube.ApiClient;
import dev.ebb.kube.Kind;
import dev.ebb.kube.ObjectWatch;
import dev.ebb.kube.Tree;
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
import java.util.stream.Stream;

/** Does what Kubernetes' controllers and a kubelet would: a Deployment with replicas has one ready pod, which is in its Service. */
final class PodPlayer implements AutoCloseable {
    static final String APP = "web";

    private interface Write {
        void run() throws IOException;
    }

    private final ApiClient api;
    private final ObjectWatch<Tree> deployments;
    private final ObjectWatch<Tree> pods;
    private final List<ExecutorService> lanes =
            Stream.generate(Executors::newSingleThreadExecutor).limit(4).toList();
    private final AtomicInteger made = new AtomicInteger();

    /** By the Deployment's UID. */
    private final Map<String, String> running = new ConcurrentHashMap<>();

    /** {@code changed} is given the namespace and name of a Deployment as soon as the watch tells of it. */
    PodPlayer(KubernetesClient client, ApiClient api, BiConsumer<String, String> changed) {
        this.api = api;
        deployments = new ObjectWatch<>(client, Kind.DEPLOYMENT, each -> each);
        deployments.tell((before, after) -> {
            Tree metadata =
                    Objects.requireNonNull(after == null ? before : after).at("metadata");
            changed.accept(metadata.text("namespace"), metadata.text("name"));
            // The watch has only metadata.
            later(
                    metadata,
                    () -> scale(
                            metadata,
                            after != null
                                    && api.find(Kind.DEPLOYMENT.path(metadata.text("namespace"), metadata.text("name")))
                                                    .number("spec", "replicas")
                                            > 0));
        });
        pods = new ObjectWatch<>(client, Kind.POD, each -> each);
        pods.tell((before, after) -> {
            if (after != null
                    && after.text("metadata", "labels", "app").equals(APP)
                    && isReady(after) != (before != null && isReady(before))) {
                later(after.at("metadata"), () -> route(after));
            }
        });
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

    private void scale(Tree deployment, boolean wanted) throws IOException {
        String namespace = deployment.text("namespace");
        String uid = deployment.text("uid");
        if (!wanted && running.get(uid) instanceof String pod) {
            api.delete(Kind.POD.path(namespace, pod));
            running.remove(uid);
        } else if (wanted && !running.containsKey(uid)) {
            int number = made.incrementAndGet();
            String name = deployment.text("name") + "-" + number;
            Map<String, Object> owner = Map.of(
                    "apiVersion",
                    "apps/v1",
                    "kind",
                    "Deployment",
                    "name",
                    deployment.text("name"),
                    "uid",
                    uid,
                    "controller",
                    true);
            api.post(
                    Kind.POD.path(namespace, ""),
                    Map.of(
                            "metadata",
                            Map.of(
                                    "name",
                                    name,
                                    "labels",
                                    deployment.labels("labels"),
                                    "ownerReferences",
                                    List.of(owner)),
                            "spec",
                            podSpec()));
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
                                    List.of(Map.of(
                                            "type",
                                            "Ready",
                                            "status",
                                            "True",
                                            "lastTransitionTime",
                                            Instant.now()
                                                    .truncatedTo(ChronoUnit.SECONDS)
                                                    .toString())))));
            running.put(uid, name);
        }
    }

    static Map<String, Object> podSpec() {
        return Map.of(
                "automountServiceAccountToken",
                false,
                "containers",
                List.of(Map.of(
                        "name",
                        "main",
                        "image",
                        "none",
                        "readinessProbe",
                        Map.of("tcpSocket", Map.of("port", 8080)),
                        "resources",
                        Map.of("requests", Map.of("cpu", "100m", "memory", "256Mi")))));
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
