package dev.ebb.inventory.kube;

import org.jspecify.annotations.Nullable;

/** The kinds of object that Ebb reads. Any other matters only as an owner. */
enum Kind {
    POD("", "Pod", "pods"),
    SERVICE("", "Service", "services"),
    NODE("", "Node", "nodes"),
    SLICE("discovery.k8s.io", "EndpointSlice", "endpointslices"),
    REPLICA_SET("apps", "ReplicaSet", "replicasets"),
    DEPLOYMENT("apps", "Deployment", "deployments"),
    STATEFUL_SET("apps", "StatefulSet", "statefulsets"),
    DAEMON_SET("apps", "DaemonSet", "daemonsets"),
    JOB("batch", "Job", "jobs"),
    CRON_JOB("batch", "CronJob", "cronjobs"),
    INGRESS("networking.k8s.io", "Ingress", "ingresses"),
    HTTP_ROUTE(Kind.GATEWAY_API, "HTTPRoute", "httproutes"),
    GRPC_ROUTE(Kind.GATEWAY_API, "GRPCRoute", "grpcroutes"),
    TLS_ROUTE(Kind.GATEWAY_API, "TLSRoute", "tlsroutes"),
    TCP_ROUTE(Kind.GATEWAY_API, "TCPRoute", "tcproutes"),
    UDP_ROUTE(Kind.GATEWAY_API, "UDPRoute", "udproutes"),
    RULE("ebb.dev", "AutoStoppingRule", "autostoppingrules"),
    SCALER("ebb.dev", "WorkloadScaler", "workloadscalers"),
    SCALER_RULE("ebb.dev", "WorkloadScalerRule", "workloadscalerrules");

    static final String GATEWAY_API = "gateway.networking.k8s.io";

    final String group;
    final String title;
    final String plural;

    Kind(String group, String title, String plural) {
        this.group = group;
        this.title = title;
        this.plural = plural;
    }

    /** Whether only its owners are of interest. */
    boolean makesPods() {
        return group.equals("apps") || group.equals("batch");
    }

    /** Whether nothing can be named without it. */
    boolean isEssential() {
        return group.isEmpty();
    }

    /** Whether it exists only where its definition was installed. */
    boolean isCustom() {
        return isGatewayRoute() || group.equals(RULE.group);
    }

    boolean isGatewayRoute() {
        return group.equals(GATEWAY_API);
    }

    static @Nullable Kind named(String title) {
        for (Kind kind : values()) {
            if (kind.title.equals(title)) {
                return kind;
            }
        }
        return null;
    }

    /** Null for a namesake in another group, such as Knative's Service. */
    static @Nullable Kind of(Reference object) {
        return named(object.kind()) instanceof Kind kind && kind.group.equals(object.group()) ? kind : null;
    }
}
