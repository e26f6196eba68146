package dev.ebb.kube;

import com.google.common.net.UrlEscapers;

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
                ? escape(apiVersion)
                : escape(apiVersion.substring(0, slash)) + "/" + escape(apiVersion.substring(slash + 1));
        return root(escaped)
                + (namespace.isEmpty() ? "" : "/namespaces/" + escape(namespace))
                + "/" + escape(resource)
                + (name.isEmpty() ? "" : "/" + escape(name));
    }

    /** Of a resource in the core group. */
    public static String core(String namespace, String resource, String name) {
        return of("v1", namespace, resource, name);
    }

    /** Text as one segment of a path, or as one value in a query. */
    public static String escape(String text) {
        return UrlEscapers.urlFormParameterEscaper().escape(text).replace("+", "%20");
    }

    /** The path under which an API version, such as {@code apps/v1}, is served. */
    public static String root(String apiVersion) {
        return (apiVersion.contains("/") ? "/apis/" : "/api/") + apiVersion;
    }

    public static String scalers(String namespace, String name) {
        return Kind.SCALED_OBJECT.path(namespace, name);
    }

    public static String policies(String namespace, String name) {
        return Kind.NETWORK_POLICY.path(namespace, name);
    }

    public static String autoscalers(String namespace, String name) {
        return of("autoscaling/v2", namespace, "horizontalpodautoscalers", name);
    }
}
