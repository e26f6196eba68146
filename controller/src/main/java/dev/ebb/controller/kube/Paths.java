package dev.ebb.controller.kube;

import dev.ebb.inventory.kube.Api;

/** Where the API server keeps things. */
public final class Paths {
    /** Of Ebb's own kinds. */
    public static final String API_VERSION = "ebb.dev/v1alpha1";

    /** Ebb's name as a field manager. */
    public static final String MANAGER = "ebb";

    public static final String AS_EBB = "?fieldManager=" + MANAGER;

    private Paths() {}

    /** An empty name stands for the whole collection, and an empty namespace for all of them. */
    public static String of(String apiVersion, String namespace, String resource, String name) {
        // A status is text from the cluster like any other.
        int slash = apiVersion.indexOf('/');
        String escaped = slash < 0
                ? Api.escape(apiVersion)
                : Api.escape(apiVersion.substring(0, slash)) + "/" + Api.escape(apiVersion.substring(slash + 1));
        return Api.root(escaped)
                + (namespace.isEmpty() ? "" : "/namespaces/" + Api.escape(namespace))
                + "/" + Api.escape(resource)
                + (name.isEmpty() ? "" : "/" + Api.escape(name));
    }

    public static String slices(String namespace, String name) {
        return of("discovery.k8s.io/v1", namespace, "endpointslices", name);
    }

    public static String deployments(String namespace, String name) {
        return of("apps/v1", namespace, "deployments", name);
    }

    public static String scalers(String namespace, String name) {
        return of("keda.sh/v1alpha1", namespace, "scaledobjects", name);
    }

    public static String services(String namespace, String name) {
        return of("v1", namespace, "services", name);
    }

    public static String ingresses(String namespace, String name) {
        return of("networking.k8s.io/v1", namespace, "ingresses", name);
    }

    public static String policies(String namespace, String name) {
        return of("networking.k8s.io/v1", namespace, "networkpolicies", name);
    }

    public static String autoscalers(String namespace, String name) {
        return of("autoscaling/v2", namespace, "horizontalpodautoscalers", name);
    }
}
