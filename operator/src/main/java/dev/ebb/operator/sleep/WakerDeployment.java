package dev.ebb.operator.sleep;

import dev.ebb.api.rule.RuleStatus;
import dev.ebb.kube.json.Fields;
import dev.ebb.kube.resources.ContainerResources;
import dev.ebb.operator.snapshot.WakerObjects;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * How a namespace's waker is run.
 *
 * @param pullSecrets names of Secrets that each namespace must have
 */
public record WakerDeployment(String image, String pullPolicy, List<String> pullSecrets, Scale scale) {
    /** One waker of a namespace, with the routes that lead to it. */
    public record Waker(String namespace, String name, List<RuleStatus.Route> routes) {}

    /** How many pods. With a {@code max} above {@code min}, an autoscaler keeps their memory near the target. */
    public record Scale(int min, int max, int targetMebibytes) {
        public boolean isAutomatic() {
            return max > min;
        }
    }

    /** It passes the restricted Pod Security Standard. {@code authorities} is PEM. */
    public Map<String, Object> manifest(
            Waker waker, String controllerName, String authorities, int replicas, ContainerResources sizes) {
        Map<String, Object> container = Fields.of(
                "name",
                "waker",
                "image",
                image,
                "imagePullPolicy",
                pullPolicy,
                "args",
                List.of("waker"),
                "env",
                List.of(
                        Map.of("name", "EBB_NAMESPACE", "value", waker.namespace),
                        Map.of("name", "EBB_CONTROLLER_NAME", "value", controllerName),
                        Map.of("name", "EBB_AUTHORITIES", "value", authorities)),
                "ports",
                waker.routes.stream()
                        .filter(route -> !route.portName().isEmpty())
                        .sorted(Comparator.comparing(RuleStatus.Route::portName))
                        .map(route -> Map.of(
                                "name", route.portName(), "containerPort", route.port(), "protocol", route.protocol()))
                        .distinct()
                        .toList(),
                "terminationMessagePolicy",
                "FallbackToLogsOnError",
                "resources",
                sizes.json(),
                "securityContext",
                Map.of(
                        "capabilities", Map.of("drop", List.of("ALL")),
                        "allowPrivilegeEscalation", false,
                        "readOnlyRootFilesystem", true));
        Map<String, Object> selector = Map.of("matchLabels", WakerObjects.labels(waker.name, WakerObjects.LABELS));
        Map<String, Object> pod = Fields.of(
                "automountServiceAccountToken",
                false,
                "enableServiceLinks",
                false,
                // It ends as soon as another has taken over, and its callers have gone.
                "terminationGracePeriodSeconds",
                330,
                "nodeSelector",
                Map.of("kubernetes.io/os", "linux"),
                "imagePullSecrets",
                pullSecrets.stream().map(name -> Map.of("name", name)).toList(),
                "securityContext",
                Map.of(
                        "runAsNonRoot", true,
                        "seccompProfile", Map.of("type", "RuntimeDefault"),
                        // A Service's target port may be 80.
                        "sysctls", List.of(Map.of("name", "net.ipv4.ip_unprivileged_port_start", "value", "0"))),
                "topologySpreadConstraints",
                List.of(Map.of(
                        "maxSkew",
                        1,
                        "topologyKey",
                        "kubernetes.io/hostname",
                        "whenUnsatisfiable",
                        "ScheduleAnyway",
                        "labelSelector",
                        selector)),
                "containers",
                List.of(container));

        Map<String, Object> template = Map.of(
                "metadata",
                Map.of(
                        "labels",
                        WakerObjects.labels(waker.name, WakerObjects.POD_LABELS),
                        "annotations",
                        Map.of(
                                "linkerd.io/inject",
                                "disabled",
                                "cluster-autoscaler.kubernetes.io/safe-to-evict",
                                "true")),
                "spec",
                pod);
        return Fields.of(
                "apiVersion",
                "apps/v1",
                "kind",
                "Deployment",
                "metadata",
                Map.of("name", waker.name, "labels", WakerObjects.OWN_LABELS),
                "spec",
                Map.of("replicas", replicas, "revisionHistoryLimit", 0, "selector", selector, "template", template));
    }

    /** Only the first waker has one, as its selector takes in the others' pods, and Kubernetes lets no two share a pod. */
    public Map<String, Object> autoscaler() {
        Map<String, String> target = Map.of("type", "AverageValue", "averageValue", scale.targetMebibytes + "Mi");
        Map<String, Object> spec = Map.of(
                "scaleTargetRef",
                Map.of("apiVersion", "apps/v1", "kind", "Deployment", "name", WakerObjects.NAME),
                "minReplicas",
                scale.min,
                "maxReplicas",
                scale.max,
                "metrics",
                List.of(Map.of("type", "Resource", "resource", Map.of("name", "memory", "target", target))));
        return Map.of(
                "apiVersion",
                "autoscaling/v2",
                "kind",
                "HorizontalPodAutoscaler",
                "metadata",
                Map.of("name", WakerObjects.NAME, "labels", WakerObjects.OWN_LABELS),
                "spec",
                spec);
    }
}
