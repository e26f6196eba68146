package dev.ebb.operator.snapshot;

import com.google.common.collect.Comparators;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.SetMultimap;
import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.Condition;
import dev.ebb.kube.meta.LabelSelector;
import dev.ebb.kube.resources.NamespaceLimits;
import dev.ebb.kube.resources.Resource;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one namespace has that bears on its rules and its scalers. What only the one needs is empty in a snapshot for
 * the other: see {@link NamespaceReader}.
 *
 * @param unreadable why a kind that a rule names can't be stopped, by {@code GROUP/KIND}
 * @param labels the namespace's own
 * @param podIndex the pods that have not ended
 * @param routed the slices that Kubernetes itself keeps, by Service
 * @param slices the digest of each slice of Ebb's, by name
 * @param endpoints the digest of each Endpoints object, by name; empty while Kubernetes keeps it
 * @param routedBy what Ingresses and other objects set up for each Service
 */
public record NamespaceSnapshot(
        String namespace,
        Map<String, String> labels,
        NamespaceLimits limits,
        List<Rule> rules,
        List<WorkloadView> workloads,
        Map<String, String> unreadable,
        PodIndex podIndex,
        List<PodView> ended,
        List<ServiceView> services,
        ListMultimap<String, Slice> routed,
        Map<String, String> slices,
        Map<String, String> endpoints,
        SetMultimap<String, ServiceRouter> routedBy,
        List<NetworkPolicyView> policies,
        List<ScaledObject> scaledObjects,
        List<Autoscaler> autoscalers,
        List<DisruptionBudget> budgets) {

    static final String NO_SUCH_KIND = "the cluster has no such kind with a scale subresource";

    /** An EndpointSlice: the names of its ports, and its ready addresses. */
    public record Slice(String name, Set<String> ports, Set<String> addresses) {
        static Slice read(Tree slice) {
            return new Slice(
                    slice.text("metadata", "name"),
                    slice.each("ports").map(port -> port.text("name")).collect(Collectors.toSet()),
                    slice.each("endpoints")
                            .filter(endpoint ->
                                    !endpoint.text("conditions", "ready").equals("false"))
                            .flatMap(endpoint -> endpoint.texts("addresses").stream())
                            .collect(Collectors.toSet()));
        }
    }

    /**
     * A KEDA ScaledObject.
     *
     * @param restsAtZero whether KEDA leaves its workload at zero replicas until a trigger is active
     * @param active whether a trigger is. KEDA says so at all times of one that has only those of CPU and memory.
     */
    public record ScaledObject(
            String name, String kind, String target, boolean paused, boolean restsAtZero, boolean active) {
        public static final String PAUSED = "autoscaling.keda.sh/paused";

        static ScaledObject read(Tree object) {
            Tree annotations = object.at("metadata", "annotations");
            Tree spec = object.at("spec");
            boolean hasEvents = spec.each("triggers")
                    .anyMatch(each -> !Set.of("cpu", "memory").contains(each.text("type")));
            return new ScaledObject(
                    object.text("metadata", "name"),
                    object.at("spec", "scaleTargetRef", "kind").or("Deployment"),
                    object.text("spec", "scaleTargetRef", "name"),
                    annotations.is(PAUSED)
                            || annotations.at(PAUSED + "-replicas").exists(),
                    hasEvents
                            && (spec.number("minReplicaCount") == 0
                                    || spec.text("idleReplicaCount").equals("0")),
                    hasEvents && Condition.holding(object, "Active").isPresent());
        }

        public boolean scales(WorkloadView workload) {
            return kind.equals(workload.id().kind()) && target.equals(workload.name());
        }
    }

    /** A HorizontalPodAutoscaler, and the resources that it scales on. */
    public record Autoscaler(String name, String kind, String target, List<Metric> metrics) {
        /** {@code container} is empty for the whole pod. */
        public record Metric(String resource, String container) {}

        static Autoscaler read(Tree object) {
            Tree target = object.at("spec", "scaleTargetRef");
            return new Autoscaler(
                    object.text("metadata", "name"),
                    target.text("kind"),
                    target.text("name"),
                    object.each("spec", "metrics")
                            .map(each -> each.at("resource").over(each.at("containerResource")))
                            .map(each -> new Metric(each.text("name"), each.text("container")))
                            .toList());
        }

        public boolean scalesOn(Peer workload, String container, Resource resource) {
            return kind.equals(workload.getKind())
                    && target.equals(workload.getName())
                    && (metrics.contains(new Metric(resource.key, ""))
                            || metrics.contains(new Metric(resource.key, container)));
        }
    }

    /** A PodDisruptionBudget that selects pods. */
    public record DisruptionBudget(String name, LabelSelector pods, long allowed) {
        static DisruptionBudget read(Tree object) {
            return new DisruptionBudget(
                    object.text("metadata", "name"), LabelSelector.read(object.at("spec", "selector")), (long)
                            object.number("status", "disruptionsAllowed"));
        }
    }

    public @Nullable WorkloadView workload(Member member) {
        return workload(member.peer(namespace));
    }

    public @Nullable WorkloadView workload(Peer peer) {
        return workloads.stream()
                .filter(each -> each.peer().equals(peer))
                .findFirst()
                .orElse(null);
    }

    /** Whether it may be there, though it could not be read. */
    public boolean hides(Member member) {
        return !unreadable
                .getOrDefault(kindOf(member.peer(namespace)), NO_SUCH_KIND)
                .equals(NO_SUCH_KIND);
    }

    public List<PodView> pods() {
        return podIndex.all();
    }

    public List<PodView> pods(Peer workload) {
        return podIndex.of(workload);
    }

    /** A pod that has this workload's labels, and whose owner the cluster's watch has not told of yet; or null. */
    public @Nullable PodView unattributedPod(WorkloadView workload) {
        Map<String, String> labels = workload.template().labels();
        return pods().stream()
                .filter(pod -> pod.workload() == null && !pod.terminating() && !labels.isEmpty())
                .filter(pod -> pod.labels().entrySet().containsAll(labels.entrySet()))
                .findFirst()
                .orElse(null);
    }

    public @Nullable ServiceView service(String name) {
        return services.stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElse(null);
    }

    /** By its pods too, as a Service may select one pod of a StatefulSet, and a custom kind may have no template. */
    public boolean selects(ServiceView service, WorkloadView workload) {
        return !workload.id().isCronJob()
                && (service.selects(workload.template().labels()) || podIndex.selectsAny(service, workload));
    }

    public List<ServiceView> services(WorkloadView workload) {
        return services.stream().filter(service -> selects(service, workload)).toList();
    }

    /** Those that it selects, whatever their state. */
    public List<PodView> pods(ServiceView service) {
        return podIndex.of(service);
    }

    public Set<ServiceRouter> routers(ServiceView service) {
        Set<ServiceRouter> all = EnumSet.noneOf(ServiceRouter.class);
        all.addAll(service.routers());
        all.addAll(routedBy.get(service.name()));
        if (isAmbient(labels)
                || workloads.stream().anyMatch(each -> isAmbient(each.template().labels()) && selects(service, each))) {
            all.add(ServiceRouter.ISTIO_AMBIENT);
        }
        return all;
    }

    private static boolean isAmbient(Map<String, String> labels) {
        return "ambient".equals(labels.get("istio.io/dataplane-mode"));
    }

    /** The longest that a router of one of these Services takes. */
    public Duration slowest(Stream<ServiceView> some, Function<ServiceRouter, Duration> time) {
        return some.flatMap(each -> routers(each).stream()).map(time).reduce(Duration.ZERO, Comparators::max);
    }

    /** Those that still exist. */
    public Stream<ServiceView> services(List<RuleStatus.Route> routes) {
        return routes.stream()
                .map(RuleStatus.Route::service)
                .distinct()
                .flatMap(name -> Stream.ofNullable(service(name)));
    }

    public List<PodView> wakerPods(String waker) {
        return pods(WakerObjects.peer(namespace, waker));
    }

    /** Whether Kubernetes leads this port of the Service to the pod. */
    public boolean routes(ServiceView service, ServiceView.Port port, PodView pod) {
        return routed.get(service.name()).stream()
                .anyMatch(slice ->
                        slice.ports.contains(port.name()) && !Collections.disjoint(slice.addresses, pod.addresses()));
    }

    /** A key of {@code unreadable}. */
    public static String kindOf(Peer peer) {
        return peer.getGroup() + "/" + peer.getKind();
    }
}
