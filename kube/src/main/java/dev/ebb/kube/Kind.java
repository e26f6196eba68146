package dev.ebb.kube;

import dev.ebb.common.Peers;
import dev.ebb.kube.json.Tree;
import dev.ebb.v1.Peer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The kinds of object that Ebb reads. Any other matters only as an owner. */
public enum Kind {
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
    NAMESPACE("", "Namespace", "namespaces"),
    VOLUME("", "PersistentVolume", "persistentvolumes"),
    LIMIT_RANGE("", "LimitRange", "limitranges"),
    RESOURCE_QUOTA("", "ResourceQuota", "resourcequotas"),
    NETWORK_POLICY("networking.k8s.io", "NetworkPolicy", "networkpolicies"),
    SCALED_OBJECT("keda.sh", "ScaledObject", "scaledobjects"),
    RULE("ebb.dev", "AutoStoppingRule", "autostoppingrules"),
    POLICY("ebb.dev", "AutoStoppingPolicy", "autostoppingpolicies"),
    SCALER("ebb.dev", "WorkloadScaler", "workloadscalers"),
    SCALER_RULE("ebb.dev", "WorkloadScalerRule", "workloadscalerrules");

    public static final String GATEWAY_API = "gateway.networking.k8s.io";

    public final String group;
    public final String title;
    public final String plural;

    Kind(String group, String title, String plural) {
        this.group = group;
        this.title = title;
        this.plural = plural;
    }

    /** The kinds of workload that Kubernetes itself has. */
    public static final List<Kind> WORKLOADS = List.of(DEPLOYMENT, STATEFUL_SET, DAEMON_SET, JOB, CRON_JOB);

    /** Those that a rule's selector takes in. */
    public static final List<Kind> STOPPABLE = List.of(DEPLOYMENT, STATEFUL_SET, CRON_JOB);

    /** What a namespace's rules must respect, and the map does not need. */
    public static final List<Kind> CONSTRAINTS = List.of(LIMIT_RANGE, RESOURCE_QUOTA, NETWORK_POLICY, SCALED_OBJECT);

    /** A custom kind may be served under others too. */
    public String apiVersion() {
        return group.isEmpty()
                ? "v1"
                : group + (group.equals(RULE.group) || this == SCALED_OBJECT ? "/v1alpha1" : "/v1");
    }

    /** An empty name stands for the whole collection, and an empty namespace for all of them. */
    public String path(String namespace, String name) {
        return ApiPaths.of(apiVersion(), namespace, plural, name);
    }

    public Peer peer(String namespace, String name) {
        return Peers.of(group, title, namespace, name);
    }

    public boolean isKindOf(Peer peer) {
        return peer.getKind().equals(title) && peer.getGroup().equals(group);
    }

    /** Null unless it is one of the {@link #WORKLOADS}. */
    public static @Nullable Kind ofWorkload(Peer peer) {
        return WORKLOADS.stream()
                .filter(kind -> kind.isKindOf(peer))
                .findFirst()
                .orElse(null);
    }

    /** Of an API version such as {@code apps/v1}. */
    public static String groupOf(String apiVersion) {
        return apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/')));
    }

    /** A kind's entry in an API version's discovery document. */
    public static Optional<Tree> resource(Tree served, String kind) {
        return served.each("resources")
                .filter(each ->
                        each.text("kind").equals(kind) && !each.text("name").contains("/"))
                .findFirst();
    }

    /** Whether only its owners are of interest. */
    public boolean makesPods() {
        return group.equals("apps") || group.equals("batch");
    }

    /** Whether a watch needs no more than its metadata. */
    boolean isWatchedByMetadata() {
        return makesPods() || this == NAMESPACE || CONSTRAINTS.contains(this);
    }

    /** Whether nothing can be named without it. */
    boolean isEssential() {
        return group.isEmpty() && this != VOLUME;
    }

    /** Whether it exists only where its definition was installed. */
    boolean isCustom() {
        return isGatewayRoute() || group.equals(RULE.group) || this == SCALED_OBJECT;
    }

    public boolean isGatewayRoute() {
        return group.equals(GATEWAY_API);
    }

    public static @Nullable Kind named(String title) {
        for (Kind kind : values()) {
            if (kind.title.equals(title)) {
                return kind;
            }
        }
        return null;
    }

    /** Null for a namesake in another group, such as Knative's Service. */
    public static @Nullable Kind of(ObjectReference object) {
        return named(object.kind()) instanceof Kind kind && kind.group.equals(object.group()) ? kind : null;
    }
}
