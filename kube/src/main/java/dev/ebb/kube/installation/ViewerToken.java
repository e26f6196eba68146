package dev.ebb.kube.installation;

import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.kube.KubeClients;
import dev.ebb.wire.Failure;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A new, short-lived token of a viewer service account: Ebb's own if the user may have it, or else that of the one
 * namespace they ask about. The user's own credentials go to the API server and nowhere else.
 */
public final class ViewerToken implements Supplier<String> {
    /** The least that Kubernetes grants. */
    private static final Duration LIFE = Duration.ofMinutes(10);

    private final ApiTransport api;
    private final Installation installation;
    private final String namespace;

    /** {@code namespace} is empty if the question is about all of them. */
    public ViewerToken(KubernetesClient client, Installation installation, String namespace) {
        this.api = new ApiTransport(client, Duration.ofSeconds(15));
        this.installation = installation;
        this.namespace = namespace;
    }

    @Override
    public String get() {
        try {
            return request(installation.namespace());
        } catch (IOException e) {
            if (!(e instanceof ApiException refusal && refusal.isForbidden())) {
                throw installation.failure("get a viewer's token", e);
            }
        }
        if (namespace.isEmpty()) {
            throw new Failure("you may not view all namespaces; pass -n with one of yours, or ask to be bound to the"
                    + " role ebb-view-all in " + installation.namespace());
        }
        try {
            return request(namespace);
        } catch (IOException e) {
            if (e instanceof ApiException refusal && refusal.isNotFound()) {
                throw new Failure(
                        ("the namespace %1$s has no viewer; make one with: kubectl -n %1$s create serviceaccount %2$s"
                                        + " && kubectl -n %1$s create rolebinding %2$s --clusterrole %2$s --serviceaccount %1$s:%2$s")
                                .formatted(namespace, Installation.VIEWER));
            }
            throw new Failure("can't get a token to view the namespace " + namespace + ": " + KubeClients.cause(e), e);
        }
    }

    private String request(String namespace) throws IOException {
        Map<String, ?> spec =
                Map.of("audiences", List.of(Installation.AUDIENCE), "expirationSeconds", LIFE.toSeconds());
        return api.post(
                        ApiPaths.core(namespace, "serviceaccounts", Installation.VIEWER) + "/token",
                        Map.of("spec", spec))
                .text("status", "token");
    }
}
