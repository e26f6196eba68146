package dev.ebb.kube.installation;

import dev.ebb.kube.ApiEndpoint;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.kube.KubeClients;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A new, short-lived token: that of Ebb's own viewer if the user may have it, or else one for the namespace that they ask
 * about. The user's own credentials go to the API server and nowhere else.
 */
public final class ViewerToken implements Supplier<String> {
    /** The least that Kubernetes grants. */
    private static final Duration LIFE = Duration.ofMinutes(10);

    private final ApiTransport api;
    private final Installation installation;
    private final String namespace;

    /** {@code namespace} is empty if the question is about all of them. */
    public ViewerToken(ApiEndpoint client, Installation installation, String namespace) {
        this.api = new ApiTransport(client, Duration.ofSeconds(15));
        this.installation = installation;
        this.namespace = namespace;
    }

    /** Null if the user may not have it. */
    public @Nullable String ofAllNamespaces() {
        try {
            return request(installation.namespace(), Installation.VIEWER, Installation.AUDIENCE);
        } catch (IOException e) {
            if (e instanceof ApiException refusal && refusal.isForbidden()) {
                return null;
            }
            throw installation.failure("get a viewer's token", e);
        }
    }

    @Override
    public String get() {
        if (ofAllNamespaces() instanceof String token) {
            return token;
        }
        if (namespace.isEmpty()) {
            throw new Failure("you may not view all namespaces; pass -n with one of yours, or ask to be bound to the"
                    + " role ebb-view-all in " + installation.namespace());
        }
        try {
            return ofNamespace();
        } catch (IOException e) {
            throw new Failure("can't get a token to view the namespace " + namespace + ": " + KubeClients.cause(e), e);
        }
    }

    /** Of the viewer that it may have been given for those who may only read it, or else an owner's. */
    private String ofNamespace() throws IOException {
        try {
            return request(namespace, Installation.VIEWER, Installation.AUDIENCE);
        } catch (ApiException e) {
            if (!e.isNotFound()) {
                throw e;
            }
            return request(namespace, "default", Installation.OWNER_AUDIENCE);
        }
    }

    private String request(String namespace, String account, String audience) throws IOException {
        Map<String, ?> spec = Map.of("audiences", List.of(audience), "expirationSeconds", LIFE.toSeconds());
        return api.post(ApiPaths.core(namespace, "serviceaccounts", account) + "/token", Map.of("spec", spec))
                .text("status", "token");
    }
}
