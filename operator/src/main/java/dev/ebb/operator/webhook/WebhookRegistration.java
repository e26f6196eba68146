package dev.ebb.operator.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.kube.installation.WebhookProbe;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells the API server which requests to show to Ebb: those of people, in the namespaces that have a rule, and the {@link WebhookProbe}. */
final class WebhookRegistration {

    /** In case someone has changed it. */
    private static final Duration AGAIN_AFTER = Duration.ofMinutes(1);

    private final ApiTransport api;
    private final Installation installation;
    private @Nullable List<Map<String, Object>> written;
    private String version = "";
    private Instant checkedAt = Instant.MIN;

    WebhookRegistration(ApiTransport api, Installation installation) {
        this.api = api;
        this.installation = installation;
    }

    /** {@code authorities} is PEM. */
    void keep(List<String> namespaces, String authorities, String path, Instant now) throws IOException {
        Map<String, Object> client = Map.of(
                "service", Map.of("namespace", installation.namespace(), "name", Installation.WEBHOOK, "path", path),
                "caBundle", Base64.getEncoder().encodeToString(authorities.getBytes(UTF_8)));
        Map<String, Object> probe = webhook(
                WebhookProbe.NAME,
                client,
                List.of(installation.namespace()),
                WebhookProbe.CONDITION,
                List.of(rule("", List.of("UPDATE"), "services")));
        List<Map<String, Object>> webhooks =
                namespaces.isEmpty() ? List.of(probe) : List.of(touches(client, namespaces), probe);
        if (webhooks.equals(written) && !checkedAt.plus(AGAIN_AFTER).isBefore(now)) {
            return;
        }
        if (!webhooks.equals(written)
                || !api.get(WebhookProbe.CONFIGURATION)
                        .text("metadata", "resourceVersion")
                        .equals(version)) {
            version = api.patch(WebhookProbe.CONFIGURATION + ApiPaths.AS_EBB, Map.of("webhooks", webhooks))
                    .text("metadata", "resourceVersion");
            written = webhooks;
        }
        checkedAt = now;
    }

    // Neither Secrets nor ConfigMaps: the API server would send what they hold.
    private static Map<String, Object> touches(Map<String, Object> client, List<String> namespaces) {
        String byPerson = "!request.userInfo.username.startsWith('system:') || request.userInfo.username == '%s'"
                .formatted(Users.ADMIN);
        return webhook(
                "touch.ebb.dev",
                client,
                namespaces,
                byPerson,
                List.of(
                        rule("", List.of("CONNECT"), "pods/exec", "pods/attach", "pods/portforward"),
                        rule("", List.of("UPDATE", "DELETE"), "pods", "pods/ephemeralcontainers"),
                        rule("", List.of("UPDATE"), "services"),
                        rule(
                                "apps",
                                List.of("UPDATE"),
                                "deployments",
                                "statefulsets",
                                "deployments/scale",
                                "statefulsets/scale"),
                        rule("batch", List.of("UPDATE"), "cronjobs"),
                        rule("networking.k8s.io", List.of("CREATE", "UPDATE"), "ingresses")));
    }

    private static Map<String, Object> webhook(
            String name,
            Map<String, Object> client,
            List<String> namespaces,
            String condition,
            List<Map<String, Object>> rules) {
        Map<String, Object> among =
                Map.of("key", "kubernetes.io/metadata.name", "operator", "In", "values", namespaces);
        return Map.of(
                "name",
                name,
                "admissionReviewVersions",
                List.of("v1"),
                "sideEffects",
                "NoneOnDryRun",
                "failurePolicy",
                "Ignore",
                "timeoutSeconds",
                1,
                "clientConfig",
                client,
                "namespaceSelector",
                Map.of("matchExpressions", List.of(among)),
                "matchConditions",
                List.of(Map.of("name", "of-interest", "expression", condition)),
                "rules",
                rules);
    }

    private static Map<String, Object> rule(String group, List<String> operations, String... resources) {
        return Map.of(
                "apiGroups", List.of(group),
                "apiVersions", List.of("v1"),
                "operations", operations,
                "resources", List.of(resources));
    }
}
