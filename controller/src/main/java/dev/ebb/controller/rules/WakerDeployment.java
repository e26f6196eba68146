package dev.ebb.controller.rules;

import dev.ebb.v1.Peer;
import dev.ebb.wire.Peers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How a namespace's waker is run.
 *
 * @param pullSecrets names of Secrets that each namespace must have
 */
public record WakerDeployment(String image, String pullPolicy, List<String> pullSecrets) {
    static final String NAME = "ebb-waker";
    static final Map<String, String> LABELS = Map.of("app.kubernetes.io/name", NAME);

    private static final String MANAGED_BY = "app.kubernetes.io/managed-by";

    static Peer peer(String namespace) {
        return Peers.of("apps", "Deployment", namespace, NAME);
    }

    static boolean isOurs(Map<String, String> labels) {
        return "ebb".equals(labels.get(MANAGED_BY));
    }

    /** It passes the restricted Pod Security Standard. {@code authorities} is PEM. */
    Map<String, Object> manifest(String controllerName, String authorities) {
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
                        Map.of("name", "EBB_CONTROLLER_NAME", "value", controllerName),
                        Map.of("name", "EBB_AUTHORITIES", "value", authorities)),
                "terminationMessagePolicy",
                "FallbackToLogsOnError",
                "resources",
                Map.of(
                        "requests", Map.of("cpu", "10m", "memory", "64Mi"),
                        "limits", Map.of("cpu", "1", "memory", "256Mi")),
                "securityContext",
                Map.of(
                        "capabilities", Map.of("drop", List.of("ALL")),
                        "allowPrivilegeEscalation", false,
                        "readOnlyRootFilesystem", true));
        Map<String, Object> pod = Fields.of(
                "automountServiceAccountToken", false,
                "enableServiceLinks", false,
                "nodeSelector", Map.of("kubernetes.io/os", "linux"),
                "imagePullSecrets",
                        pullSecrets.stream().map(name -> Map.of("name", name)).toList(),
                "securityContext",
                        Map.of(
                                "runAsNonRoot", true,
                                "seccompProfile", Map.of("type", "RuntimeDefault"),
                                // A headless Service's callers dial the pod's own port, which may be 80.
                                "sysctls",
                                        List.of(Map.of("name", "net.ipv4.ip_unprivileged_port_start", "value", "0"))),
                "containers", List.of(container));
        // A sidecar would take over the ports, and the link with them.
        Map<String, String> podLabels = new HashMap<>(LABELS);
        podLabels.put("sidecar.istio.io/inject", "false");
        Map<String, Object> template = Map.of(
                "metadata",
                Map.of("labels", podLabels, "annotations", Map.of("linkerd.io/inject", "disabled")),
                "spec",
                pod);
        return Fields.of(
                "apiVersion",
                "apps/v1",
                "kind",
                "Deployment",
                "metadata",
                Map.of("name", NAME, "labels", Map.of("app.kubernetes.io/name", NAME, MANAGED_BY, "ebb")),
                "spec",
                Map.of(
                        "replicas",
                        1,
                        "revisionHistoryLimit",
                        0,
                        "selector",
                        Map.of("matchLabels", LABELS),
                        "template",
                        template));
    }
}
