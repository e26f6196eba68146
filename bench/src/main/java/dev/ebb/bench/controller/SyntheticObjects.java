package dev.ebb.bench.controller;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.ebb.bench.SyntheticCluster;
import dev.ebb.common.Address;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.Service;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Kind;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The objects of a {@link SyntheticCluster}, as Kubernetes' controllers and its kubelets would have written them. */
final class SyntheticObjects {
    static final String CONTAINER = "main";

    private static final String SINCE = "2026-01-01T00:00:00Z";
    private static final String POD_SPEC = """
        "serviceAccountName": "default", "nodeSelector": {"kubernetes.io/os": "linux"},
        "tolerations": [
          {"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300},
          {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}],
        "containers": [{"name": "main", "image": "example.com/app:1", "ports": [{"name": "http", "containerPort": 8080}],
          "readinessProbe": {"httpGet": {"path": "/ready", "port": "http"}},
          "resources": {"requests": {"cpu": "100m", "memory": "256Mi"}, "limits": {"memory": "512Mi"}}}]
        """;

    private final SyntheticCluster cluster;
    private final EtcdWriter etcd = new EtcdWriter();

    SyntheticObjects(SyntheticCluster cluster) {
        this.cluster = cluster;
    }

    /** {@code NODES} */
    static void main(String[] arguments) {
        new SyntheticObjects(new SyntheticCluster(Integer.parseInt(arguments[0]))).writeAll();
    }

    private void writeAll() {
        IntStream.range(0, cluster.nodes()).forEach(this::node);
        cluster.namespaces().forEach(this::namespace);
        IntStream.range(0, cluster.workloads()).mapToObj(cluster::service).forEach(this::workload);
        IntStream.range(0, cluster.pods()).mapToObj(cluster::pod).forEach(this::pod);
        etcd.flush();
    }

    /** One more pod of a rollout comes, and the one before it goes. */
    void rollOut(int step) {
        pod(cluster.pod(cluster.pods() + step));
        Pod old = cluster.pod(cluster.pods() + step - 1);
        if (step > 0) {
            etcd.delete("pods/" + old.namespace() + "/" + old.name());
        }
        etcd.flush();
    }

    private static String uid(String kind, String name) {
        return UUID.nameUUIDFromBytes((kind + name).getBytes(UTF_8)).toString();
    }

    /** {@code path} ends in the namespace, if it has one, and the name. */
    private void put(String prefix, String path, String apiVersion, String kind, String metadata, String rest) {
        int slash = path.indexOf('/');
        etcd.put(prefix + "/" + path, """
            {"apiVersion": "%s", "kind": "%s",
             "metadata": {"namespace": "%s", "name": "%s", "creationTimestamp": "%s", "generation": 1, %s}, %s}
            """.formatted(
                        apiVersion,
                        kind,
                        path.substring(0, Math.max(slash, 0)),
                        path.substring(slash + 1),
                        SINCE,
                        metadata,
                        rest));
    }

    private static String identified(String kind, String name) {
        return "\"uid\": \"" + uid(kind, name) + "\"";
    }

    private static String ownedBy(String kind, String name) {
        return """
            , "ownerReferences": [{"apiVersion": "apps/v1", "kind": "%s", "name": "%s", "uid": "%s", "controller": true}]
            """.formatted(kind, name, uid(kind, name));
    }

    private void node(int number) {
        String name = cluster.node(number);
        put("minions", name, "v1", "Node", identified("Node", name) + """
            , "labels": {"kubernetes.io/hostname": "%s", "kubernetes.io/os": "linux", "node.kubernetes.io/instance-type": "large"}
            """.formatted(name), """
            "status": {"addresses": [{"type": "InternalIP", "address": "%s"}], "conditions": [{"type": "Ready", "status": "True"}],
                       "allocatable": {"cpu": "16", "memory": "64Gi", "pods": "110"}}
            """.formatted(
                        Address.v4(0xac10_0001 + number)));
    }

    /** With a rule that is enforced on all of it. */
    private void namespace(String name) {
        put(
                "namespaces",
                name,
                "v1",
                "Namespace",
                identified("Namespace", name),
                "\"status\": {\"phase\": \"Active\"}");
        put(
                "serviceaccounts",
                name + "/default",
                "v1",
                "ServiceAccount",
                identified("ServiceAccount", name),
                "\"secrets\": []");
        put(
                "ebb.dev/autostoppingrules",
                name + "/all",
                ApiPaths.API_VERSION,
                Kind.RULE.title,
                identified("Rule", name),
                "\"spec\": {\"selector\": {}, \"idleAfter\": \"30m\", \"mode\": \"Enforce\"}");
    }

    private void workload(Service service) {
        String name = service.name();
        String path = service.namespace() + "/" + name;
        String labels = "{\"app\": \"" + name + "\"}";
        String rest = """
            "spec": {"replicas": 5, "selector": {"matchLabels": %1$s}, "template": {"metadata": {"labels": %1$s}, "spec": {%2$s}}},
            "status": {"observedGeneration": 1, "replicas": 5, "updatedReplicas": 5, "readyReplicas": 5, "availableReplicas": 5}
            """.formatted(labels, POD_SPEC);
        String labelled = ", \"labels\": " + labels;
        put("deployments", path, "apps/v1", "Deployment", identified("Deployment", name) + labelled, rest);
        put(
                "replicasets",
                path,
                "apps/v1",
                "ReplicaSet",
                identified("ReplicaSet", name) + labelled + ownedBy("Deployment", name),
                rest);
        String address = service.addresses().getFirst().toString();
        put(
                "ipaddresses",
                address,
                "networking.k8s.io/v1",
                "IPAddress",
                identified("IPAddress", name) + """
            , "labels": {"ipaddress.kubernetes.io/ip-family": "IPv4", "ipaddress.kubernetes.io/managed-by": "ipallocator.k8s.io"}
            """,
                """
            "spec": {"parentRef": {"resource": "services", "namespace": "%s", "name": "%s"}}
            """.formatted(service.namespace(), name));
        put("services/specs", path, "v1", "Service", identified("Service", name) + labelled, """
            "spec": {"selector": %s, "clusterIP": "%s", "clusterIPs": ["%2$s"], "ipFamilies": ["IPv4"], "ports": [{"port": 80, "targetPort": 8080}]}
            """.formatted(
                        labels, address));
    }

    private void pod(Pod pod) {
        String labels = pod.labels().entrySet().stream()
                .map(each -> "\"%s\": \"%s\"".formatted(each.getKey(), each.getValue()))
                .collect(Collectors.joining(", "));
        put(
                "pods",
                pod.namespace() + "/" + pod.name(),
                "v1",
                "Pod",
                "\"uid\": \"%s\", \"labels\": {%s}".formatted(pod.uid(), labels)
                        + ownedBy("ReplicaSet", pod.workload().getName()),
                """
            "spec": {"nodeName": "%s", %s},
            "status": {"phase": "Running", "podIP": "%s", "startTime": "%4$s",
              "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": "%4$s"}],
              "containerStatuses": [{"name": "main", "ready": true, "containerID": "containerd://%5$s", "state": {"running": {"startedAt": "%4$s"}}}]}
            """.formatted(
                                pod.node(),
                                POD_SPEC,
                                pod.addresses().getFirst(),
                                SINCE,
                                Hashing.sha256().hashString(pod.uid(), UTF_8)));
    }
}
