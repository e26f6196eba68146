package dev.ebb.kube;

/** Where the API server keeps things. */
public final class ApiPaths {
    /** Of Ebb's own kinds. */
    public static final String API_VERSION = Kind.RULE.apiVersion();

    /** Ebb's name as a field manager. */
    public static final String MANAGER = "ebb";

    public static final String AS_EBB = "?fieldManager=" + MANAGER;

    private ApiPaths() {}

    /** An empty name stands for the whole collection, and an empty namespace for all of them. */
    public static String of(String apiVersion, String namespace, String resource, String name) {
        // A status is text from the cluster like any other.
        int slash = apiVersion.indexOf('/');
        String escaped = slash < 0
                ? ApiTransport.escape(apiVersion)
                : ApiTransport.escape(apiVersion.substring(0, slash)) + "/"
                        + ApiTransport.escape(apiVersion.substring(slash + 1));
        return ApiTransport.root(escaped)
                + (namespace.isEmpty() ? "" : "/namespaces/" + ApiTransport.escape(namespace))
                + "/" + ApiTransport.escape(resource)
                + (name.isEmpty() ? "" : "/" + ApiTransport.escape(name));
    }

    public static String slices(String namespace, String name) {
        return Kind.SLICE.path(namespace, name);
    }

    public static String deployments(String namespace, String name) {
        return Kind.DEPLOYMENT.path(namespace, name);
    }

    public static String scalers(String namespace, String name) {
        return of("keda.sh/v1alpha1", namespace, "scaledobjects", name);
    }

    public static String services(String namespace, String name) {
        return Kind.SERVICE.path(namespace, name);
    }

    public static String ingresses(String namespace, String name) {
        return Kind.INGRESS.path(namespace, name);
    }

    public static String policies(String namespace, String name) {
        return of("networking.k8s.io/v1", namespace, "networkpolicies", name);
    }

    public static String autoscalers(String namespace, String name) {
        return of("autoscaling/v2", namespace, "horizontalpodautoscalers", name);
    }
}
