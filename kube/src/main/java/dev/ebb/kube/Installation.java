package dev.ebb.kube;

import dev.ebb.v1.Peer;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/** The names of Ebb's own objects in the namespace where it is installed. The chart has the same. */
public record Installation(String namespace) {
    public static final String DEFAULT_NAMESPACE = "ebb-system";

    /** A token for this audience is worth nothing to the API server, so a controller can't misuse it. */
    public static final String AUDIENCE = "ebb";

    /** A token for this one may read its own namespace, since only those who may run pods there can get one. */
    public static final String OWNER_AUDIENCE = "ebb/own-namespace";

    /** The controller's StatefulSet, its Service and its Lease. */
    public static final String CONTROLLER = "ebb-controller";

    /** The Deployment that a namespace has while it needs a waker. */
    public static final String WAKER = "ebb-waker";

    /** With the further ones that it gets where Services need the same port. */
    public static final List<String> WAKERS = IntStream.rangeClosed(1, 16)
            .mapToObj(number -> number == 1 ? WAKER : WAKER + "-" + number)
            .toList();

    /** The Service through which the API server calls the controller. */
    public static final String WEBHOOK = "ebb-webhook";

    public static final String VIEWER = "ebb-viewer";
    public static final String CONTROLLERS = "app.kubernetes.io/name=ebb,app.kubernetes.io/component=controller";
    public static final int PORT = 7447;

    /** The label by which its namespace admits the agent. */
    public static final String POD_SECURITY = "pod-security.kubernetes.io/enforce";

    public Installation {
        if (!isNamespace(namespace)) {
            throw new Failure("'" + namespace + "' is not the name of a namespace");
        }
    }

    public static boolean isNamespace(String name) {
        return name.matches("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?");
    }

    /** By its name alone, since a waker's edges outlast its Deployment and its pods. */
    public static boolean isWaker(Peer peer) {
        return WAKERS.contains(peer.getName())
                && peer.getKind().equals("Deployment")
                && peer.getGroup().equals("apps");
    }

    /** The name in the controller's certificate, by whatever address it is reached. */
    public String serverName() {
        return CONTROLLER + "." + namespace + ".svc";
    }

    public String secretPath() {
        return ApiPaths.core(namespace, "secrets", "ebb-tls");
    }

    public String leasePath() {
        return ApiPaths.of("coordination.k8s.io/v1", namespace, "leases", CONTROLLER);
    }

    public String webhookName() {
        return WEBHOOK + "." + namespace + ".svc";
    }

    public String webhookSecretPath() {
        return ApiPaths.core(namespace, "secrets", WEBHOOK + "-tls");
    }

    /** The ConfigMap whose {@code ca.crt} clients trust. */
    public String authoritiesPath() {
        return ApiPaths.core(namespace, "configmaps", "ebb-ca");
    }

    /** A call that failed, with the cure. {@code task} completes "can't ...". */
    public Failure failure(String task, IOException cause) {
        String cure = "";
        if (cause instanceof ApiException refusal && refusal.isForbidden()) {
            cure = "; ask to be bound to the role ebb-connect in " + namespace;
        } else if (cause instanceof ApiException refusal && refusal.isNotFound()) {
            cure = "; install Ebb, or pass --system-namespace if it is not in " + namespace;
        }
        return new Failure("can't " + task + ": " + KubeClients.cause(cause) + cure, cause);
    }
}
