package dev.ebb.operator.snapshot;

import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Fields;
import dev.ebb.v1.Peer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The names and labels of the objects that Ebb makes for a namespace's wakers. */
public final class WakerObjects {
    public static final String NAME = Installation.WAKER;

    public static final Map<String, String> LABELS = Map.of("app.kubernetes.io/name", NAME);

    /** A sidecar or a node proxy would take over the ports, and the link with them. */
    public static final Map<String, String> POD_LABELS = Map.of(
            "app.kubernetes.io/name", NAME, "sidecar.istio.io/inject", "false", "istio.io/dataplane-mode", "none");

    private static final String WHICH = "ebb.dev/waker";
    private static final String MANAGED_BY = "app.kubernetes.io/managed-by";

    /** Of all that Ebb makes for a waker, and a query that selects that. */
    public static final Map<String, String> OWN_LABELS = Map.of("app.kubernetes.io/name", NAME, MANAGED_BY, "ebb");

    public static final String OWN =
            "?labelSelector=" + ApiPaths.escape(MANAGED_BY + "=ebb,app.kubernetes.io/name=" + NAME);

    /** The annotation or label by which Ebb tells whether an object is as it should be. */
    public static final String DIGEST = "ebb.dev/digest";

    public static final String SLICE_SERVICE = "kubernetes.io/service-name";
    public static final String SLICE_MANAGED_BY = "endpointslice.kubernetes.io/managed-by";
    public static final String SLICE_MANAGER = "ebb.dev";

    /** Where the controller connects to a waker. */
    public static final int LINK_PORT = 7448;

    private WakerObjects() {}

    public static Peer peer(String namespace, String waker) {
        return Kind.DEPLOYMENT.peer(namespace, waker);
    }

    /** With what tells the pods of a further waker from the others. The first one's lack it, as its selector is fixed. */
    public static Map<String, String> labels(String waker, Map<String, String> common) {
        Map<String, String> labels = new HashMap<>(common);
        if (!waker.equals(NAME)) {
            labels.put(WHICH, waker);
        }
        return labels;
    }

    /** Of this waker's pods, and no other's. */
    public static Map<String, Object> selector(String waker) {
        return Fields.of(
                "matchLabels",
                labels(waker, LABELS),
                "matchExpressions",
                waker.equals(NAME) ? List.of(Map.of("key", WHICH, "operator", "DoesNotExist")) : null);
    }

    public static boolean isOurs(Map<String, String> labels) {
        return "ebb".equals(labels.get(MANAGED_BY));
    }
}
