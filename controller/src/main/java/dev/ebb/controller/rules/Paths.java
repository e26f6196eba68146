package dev.ebb.controller.rules;

import dev.ebb.inventory.kube.Api;

/** Where the API server keeps things. */
final class Paths {
    private Paths() {}

    /** An empty name stands for the whole collection, and an empty namespace for all of them. */
    static String of(String apiVersion, String namespace, String resource, String name) {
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

    static String slices(String namespace, String name) {
        return of("discovery.k8s.io/v1", namespace, "endpointslices", name);
    }

    static String deployments(String namespace, String name) {
        return of("apps/v1", namespace, "deployments", name);
    }

    static String scalers(String namespace, String name) {
        return of("keda.sh/v1alpha1", namespace, "scaledobjects", name);
    }
}
