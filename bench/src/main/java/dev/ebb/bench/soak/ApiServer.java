package dev.ebb.bench.soak;

import static java.time.temporal.ChronoUnit.SECONDS;

import com.google.common.base.Splitter;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.KubeClients;
import dev.ebb.testbed.Host;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.type.TypeReference;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Writes to a real API server what Kubernetes' controllers and a kubelet would. */
final class ApiServer implements AutoCloseable {
    static final String NODE = "node1";

    private static final String CORE = "/api/v1/namespaces/default/";
    private static final String APPS = "/apis/apps/v1/namespaces/default/";
    private static final Pattern UID = Pattern.compile("\"uid\": ?\"([^\"]+)\"");
    private static final String CONTAINERS = "\"containers\": [{\"name\": \"app\", \"image\": \"app\"}]";

    final KubernetesClient client;
    final ApiClient requests;

    private final Map<String, String> replicaSets = new HashMap<>();

    ApiServer(Path kubeconfig) {
        client = KubeClients.client(kubeconfig);
        requests = new ApiTransport(client, Duration.ofSeconds(60));
        create("/api/v1/nodes", """
            {"metadata": {"name": "%s"}, "status": {"allocatable": {"cpu": "8", "memory": "16Gi"}}}
            """.formatted(NODE));
    }

    static Map<String, Object> object(String yaml) {
        return YAMLMapper.shared().readValue(yaml, new TypeReference<>() {});
    }

    /** Makes what the chart would for Ebb to run. Returns a token of the agent's pod. */
    String install(Path definitions) throws IOException {
        for (String yaml :
                Splitter.onPattern("(?m)^---$").trimResults().omitEmptyStrings().split(Files.readString(definitions))) {
            requests.post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", object(yaml));
        }
        String namespace = Installation.DEFAULT_NAMESPACE;
        requests.post(Kind.NAMESPACE.path("", ""), object("metadata: {name: %s}".formatted(namespace)));
        requests.post(ApiPaths.core(namespace, "secrets", ""), object("metadata: {name: ebb-tls}"));
        requests.post(ApiPaths.core(namespace, "configmaps", ""), object("metadata: {name: ebb-ca}"));
        requests.post(
                ApiPaths.of("coordination.k8s.io/v1", namespace, "leases", ""),
                object("metadata: {name: %s}".formatted(Installation.CONTROLLER)));
        requests.post(ApiPaths.core(namespace, "serviceaccounts", ""), object("metadata: {name: agent}"));
        requests.post(
                Kind.POD.path(namespace, ""),
                object("{metadata: {name: agent}, spec: {serviceAccountName: agent, nodeName: %s, %s}}"
                        .formatted(NODE, CONTAINERS)));
        return requests.post(ApiPaths.core(namespace, "serviceaccounts", "agent") + "/token", object("""
            spec: {audiences: [%s], expirationSeconds: 86400, boundObjectRef: {apiVersion: v1, kind: Pod, name: agent}}
            """.formatted(
                                Installation.AUDIENCE)))
                .text("status", "token");
    }

    /** A Deployment with its ReplicaSet and its Service. */
    void addWorkload(String name) {
        String spec = """
            "spec": {"selector": {"matchLabels": {"app": "%1$s"}},
                     "template": {"metadata": {"labels": {"app": "%1$s"}}, "spec": {%2$s}}}
            """.formatted(name, CONTAINERS);
        String deployment =
                create(APPS + "deployments", "{\"metadata\": {\"name\": \"%s\"}, %s}".formatted(name, spec));
        replicaSets.put(
                name,
                create(APPS + "replicasets", "{%s, %s}".formatted(owned(name, name, "Deployment", deployment), spec)));
        create(CORE + "services", """
            {"metadata": {"name": "%1$s"}, "spec": {"selector": {"app": "%1$s"}, "ports": [{"port": 80}]}}
            """.formatted(name));
    }

    void removeWorkload(String name) {
        replicaSets.remove(name);
        List.of(CORE + "services/", APPS + "replicasets/", APPS + "deployments/")
                .forEach(collection -> client.raw(collection + name, "DELETE", null));
    }

    /** Returns the pod's UID. */
    String schedulePod(String name, String workload) {
        return create(CORE + "pods", "{" + pod(name, workload) + "}");
    }

    void startPod(String name, String workload, Host host) {
        client.raw(CORE + "pods/" + name + "/status", "PUT", """
            {%s, "status": {"phase": "Running", "podIP": "%s", "startTime": "%3$s",
                            "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": "%3$s"}]}}
            """.formatted(
                pod(name, workload), host.ipv4().getHostAddress(), Instant.now().truncatedTo(SECONDS)));
    }

    void removePod(String name) {
        client.raw(CORE + "pods/" + name + "?gracePeriodSeconds=0", "DELETE", null);
    }

    private String pod(String name, String workload) {
        return "%s, \"spec\": {\"nodeName\": \"%s\", %s}"
                .formatted(
                        owned(name, workload, "ReplicaSet", replicaSets.getOrDefault(workload, "")), NODE, CONTAINERS);
    }

    private static String owned(String name, String workload, String ownerKind, String ownerUid) {
        return """
            "metadata": {"name": "%s", "labels": {"app": "%2$s"}, "ownerReferences":
                [{"apiVersion": "apps/v1", "kind": "%3$s", "name": "%2$s", "uid": "%4$s", "controller": true}]}
            """.formatted(name, workload, ownerKind, ownerUid);
    }

    private String create(String collection, String object) {
        Matcher uid = UID.matcher(String.valueOf(client.raw(collection, "POST", object)));
        if (!uid.find()) {
            throw new IllegalStateException("the API server did not create " + object);
        }
        return uid.group(1);
    }

    @Override
    public void close() {
        client.close();
    }
}
