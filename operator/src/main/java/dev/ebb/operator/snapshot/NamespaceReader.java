package dev.ebb.operator.snapshot;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.SetMultimap;
import dev.ebb.api.rule.Rule;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.resources.NamespaceLimits;
import dev.ebb.operator.snapshot.ReadCache.Entry;
import dev.ebb.v1.Peer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one namespace's {@link NamespaceSnapshot}. It reads a kind again only once it has changed, or has grown old. */
public final class NamespaceReader {
    public static final String PODS = "pods";
    public static final String SLICES = "endpointslices";

    public static final String ENDPOINTS = "endpoints";
    private static final String ROUTERS = "routers";
    private static final String INGRESS_CLASSES = "ingressclasses";
    public static final String SCALERS = "scaledobjects";

    public static final String INGRESSES = "ingresses";
    public static final String PROXY_SERVICES = "proxy services";
    private static final String NAMESPACE = Kind.NAMESPACE.plural;
    public static final String LIMITS = "limits";
    private static final String CALLERS = "callers";
    private static final String CALLERS_POLICIES = "callers' policies";
    public static final String POLICIES = "networkpolicies";
    private static final Duration FRESH = Duration.ofHours(1);

    /** For custom kinds and the templates of callers, which no watch tells of. */
    private static final Duration FRESH_UNWATCHED = Duration.ofSeconds(30);

    public static final String BUDGETS = "poddisruptionbudgets";
    private static final String CUSTOM = "custom kinds";

    /** A wake can go by their last reading while the API server sheds load. */
    private static final Set<String> DISPENSABLE = Set.of(
            POLICIES,
            SCALERS,
            NAMESPACE,
            LIMITS,
            CALLERS,
            CALLERS_POLICIES,
            INGRESSES,
            PROXY_SERVICES,
            ENDPOINTS,
            ROUTERS,
            INGRESS_CLASSES);

    private final ApiClient api;
    private final String namespace;
    private final InstantSource clock;
    private final Function<String, @Nullable Peer> workloadOfPod;
    private final ReadCache cache;
    private final Entry<List<Rule>> rules;
    private final List<Entry<List<WorkloadView>>> listed;
    private final Entry<CustomKinds> custom;
    private final Entry<List<PodView>> pods;
    private final Entry<List<ServiceView>> services;
    private final Entry<NamespaceSlices> slices;
    private final Entry<Map<String, String>> endpoints;
    private final Entry<SetMultimap<String, ServiceRouter>> customRouters;
    private final Entry<Map<String, String>> ingressControllers;
    private final Entry<List<NetworkPolicyView>> policies;
    private final Entry<List<NamespaceSnapshot.ScaledObject>> scalers;
    private final Entry<List<IngressView>> ingresses;
    private final Entry<List<ProxyServiceView>> proxyServices;
    private final Entry<Tree> itself;
    private final Entry<NamespaceLimits> limits;
    private final Entry<List<PodView>> podsAndEnded;
    private final Entry<List<NamespaceSnapshot.Autoscaler>> autoscalers;
    private final Entry<List<NamespaceSnapshot.DisruptionBudget>> budgets;

    /** Of callers elsewhere.  */
    private final Map<String, Entry<List<NetworkPolicyView>>> foreignPolicies = new ConcurrentHashMap<>();

    private final Map<Peer, Entry<Map<String, String>>> podLabels = new HashMap<>();

    private Set<Peer> named = Set.of();
    private boolean forgotten = true;
    private boolean allNew;

    /** {@code workloadOfPod} takes a UID. */
    public NamespaceReader(
            ApiClient api, String namespace, InstantSource clock, Function<String, @Nullable Peer> workloadOfPod) {
        this.api = api;
        this.namespace = namespace;
        this.clock = clock;
        this.workloadOfPod = workloadOfPod;
        cache = new ReadCache(clock, this::isNew);
        rules = listing(Rule.API_VERSION, Rule.RESOURCE, _ -> true, Rule::read);
        listed = Kind.STOPPABLE.stream()
                .map(kind -> listing(kind.apiVersion(), kind.plural, _ -> true, item -> WorkloadView.read(kind, item)))
                .toList();
        pods = listing("v1", PODS, pod -> !PodView.hasEnded(pod), PodView::read);
        services = listing("v1", "services", ServiceView::selectsPods, ServiceView::read);
        policies = listing("networking.k8s.io/v1", POLICIES, _ -> true, NetworkPolicyView::read);
        scalers = listing("keda.sh/v1alpha1", SCALERS, _ -> true, NamespaceSnapshot.ScaledObject::read);
        slices = kept(SLICES, () -> NamespaceSlices.read(api, namespace));
        endpoints = kept(
                ENDPOINTS,
                () -> api.listMetadata(ApiPaths.core(namespace, ENDPOINTS, "")).stream()
                        .collect(Collectors.toMap(
                                each -> each.text("metadata", "name"),
                                each -> each.text("metadata", "labels", WakerObjects.DIGEST))));
        ServiceRouterReader routers = new ServiceRouterReader(api, namespace);
        customRouters = kept(ROUTERS, routers::ofCustomKinds);
        ingressControllers = kept(INGRESS_CLASSES, routers::ingressControllers);
        custom = kept(CUSTOM, () -> CustomKinds.read(api, namespace, named));
        ingresses = listing("networking.k8s.io/v1", INGRESSES, _ -> true, IngressView::read);
        proxyServices = kept(
                PROXY_SERVICES,
                () -> api.listMetadata(Kind.SERVICE.path(namespace, "") + WakerObjects.OWN).stream()
                        .map(ProxyServiceView::read)
                        .toList());
        limits = kept(
                LIMITS,
                () -> new NamespaceLimits(
                        items(Kind.LIMIT_RANGE.path(namespace, ""), _ -> true, Function.identity()),
                        items(Kind.RESOURCE_QUOTA.path(namespace, ""), _ -> true, Function.identity())));
        podsAndEnded = listing("v1", PODS, _ -> true, PodView::read);
        autoscalers =
                listing("autoscaling/v2", "horizontalpodautoscalers", _ -> true, NamespaceSnapshot.Autoscaler::read);
        budgets = listing(
                "policy/v1",
                BUDGETS,
                each -> each.at("spec", "selector").exists(),
                NamespaceSnapshot.DisruptionBudget::read);
        itself = kept(NAMESPACE, () -> api.find(Kind.NAMESPACE.path("", namespace)));
    }

    /** Any thread may call it. */
    public void changed(String resource) {
        cache.changed(resource);
        // Nothing watches a custom kind, but its pods come and go with its replicas.
        cache.changed(CUSTOM);
        if (resource.equals(PODS) || resource.equals("deployments") || resource.equals("statefulsets")) {
            cache.changed(SLICES);
        }
        if (resource.equals(PODS) || resource.equals("services")) {
            cache.changed(ENDPOINTS);
        }
        if (resource.equals(Kind.LIMIT_RANGE.plural) || resource.equals(Kind.RESOURCE_QUOTA.plural)) {
            cache.changed(LIMITS);
        } else if (resource.equals("services")) {
            cache.changed(PROXY_SERVICES);
        } else if (resource.equals(INGRESSES)) {
            cache.changed(INGRESS_CLASSES);
            cache.changed(ROUTERS);
        }
    }

    /** Says whether it has read that namespace's NetworkPolicies, as a caller's. Any thread may call it. */
    public boolean policiesChanged(String where) {
        Entry<?> kept = foreignPolicies.get(where);
        if (kept != null) {
            kept.expire();
        }
        return kept != null;
    }

    /** Whether the last {@link #read} kept nothing from before. */
    public boolean isNew() {
        return allNew;
    }

    public int podCount() {
        return pods.held() instanceof List<PodView> all ? all.size() : 0;
    }

    /** Frees most of what it holds, to be read again. */
    public void release() {
        pods.release();
        services.release();
        listed.forEach(Entry::release);
    }

    public void forgetAll() {
        forgotten = true;
        List.of(rules, pods, services, policies, scalers, ingresses, itself, limits)
                .forEach(kept -> changed(kept.resource));
        foreignPolicies.values().forEach(Entry::expire);
        listed.forEach(kept -> changed(kept.resource));
    }

    /** For stopping and waking. */
    public NamespaceSnapshot read() throws IOException {
        allNew = forgotten;
        forgotten = false;
        Instant unused = clock.instant().minus(FRESH.multipliedBy(2));
        Predicate<Entry<?>> isOld = kept -> kept.wasLastReadBefore(unused);
        foreignPolicies.values().removeIf(isOld);
        podLabels.values().removeIf(isOld);
        List<Rule> all = rules.get();
        Set<Peer> wanted = CustomKinds.namedBy(all);
        if (!wanted.equals(named)) {
            named = wanted;
            cache.changed(CUSTOM);
        }
        // A write names its workload's version, which vouches for the pods only if they are read after it.
        List<WorkloadView> workloads = listedWorkloads();
        CustomKinds others = custom.get();
        workloads.addAll(others.workloads());
        List<PodView> running = withWorkloads(pods.get()).toList();
        NamespaceSlices found = slices.get();
        return new NamespaceSnapshot(
                namespace,
                itself.get().labels("metadata", "labels"),
                limits.get(),
                all,
                workloads,
                others.unreadable(),
                new PodIndex(running),
                List.of(),
                services.get(),
                found.routed(),
                found.own(),
                endpoints.get(),
                routers(),
                policies.get(),
                scalers.get(),
                List.of(),
                List.of());
    }

    private SetMultimap<String, ServiceRouter> routers() throws IOException {
        SetMultimap<String, ServiceRouter> all = HashMultimap.create(customRouters.get());
        for (IngressView ingress : ingresses.get()) {
            ServiceRouter.ofIngressController(ingressControllers.get().getOrDefault(ingress.className(), ""))
                    .ifPresent(router -> ingress.backends().values().forEach(service -> all.put(service, router)));
        }
        return all;
    }

    /** For sizing, which must work without the rights to act on rules. Other workloads matter to it only under a quota. */
    public NamespaceSnapshot readForSizing() throws IOException {
        NamespaceLimits bounds = limits.get();
        Map<Boolean, List<PodView>> byEnd =
                withWorkloads(podsAndEnded.get()).collect(Collectors.partitioningBy(PodView::hasEnded));
        return new NamespaceSnapshot(
                namespace,
                Map.of(),
                bounds,
                List.of(),
                bounds.quotas().isEmpty() ? List.of() : listedWorkloads(),
                Map.of(),
                new PodIndex(byEnd.getOrDefault(false, List.of())),
                byEnd.getOrDefault(true, List.of()),
                services.get(),
                ImmutableListMultimap.of(),
                Map.of(),
                Map.of(),
                ImmutableSetMultimap.of(),
                List.of(),
                List.of(),
                autoscalers.get(),
                budgets.get());
    }

    private List<WorkloadView> listedWorkloads() throws IOException {
        List<WorkloadView> all = new ArrayList<>();
        for (Entry<List<WorkloadView>> kind : listed) {
            all.addAll(kind.get());
        }
        return all;
    }

    private Stream<PodView> withWorkloads(List<PodView> all) {
        return all.stream().map(pod -> pod.in(workloadOfPod.apply(pod.uid())));
    }

    /** A workload of any kind, read now. One of a custom kind that Ebb may not read is absent. */
    public WorkloadView workload(Peer peer, String apiVersion) throws IOException {
        Kind kind = Kind.ofWorkload(peer);
        try {
            String version = kind == null ? apiVersion : kind.apiVersion();
            String resource = kind == null
                    ? Kind.resource(api.find(ApiPaths.root(version)), peer.getKind())
                            .map(each -> each.text("name"))
                            .orElse("")
                    : kind.plural;
            Tree object = resource.isEmpty()
                    ? Tree.ABSENT
                    : api.find(ApiPaths.of(version, peer.getNamespace(), resource, peer.getName()));
            return object.exists()
                    ? WorkloadView.read(version, peer.getKind(), resource, object, null)
                    : WorkloadView.absent(version, resource, peer);
        } catch (ApiException e) {
            if (!e.isForbidden() || kind != null) {
                throw e;
            }
            return WorkloadView.absent(apiVersion, "", peer);
        }
    }

    public List<IngressView> ingresses() throws IOException {
        return ingresses.get();
    }

    public List<ProxyServiceView> proxyServices() throws IOException {
        return proxyServices.get();
    }

    /** Of any namespace. */
    public List<NetworkPolicyView> policies(String where) throws IOException {
        if (where.equals(namespace)) {
            return policies.get();
        }
        return foreignPolicies
                .computeIfAbsent(
                        where,
                        _ -> kept(
                                CALLERS_POLICIES,
                                () -> items(Kind.NETWORK_POLICY.path(where, ""), _ -> true, NetworkPolicyView::read)))
                .get();
    }

    /** From the template of a workload in any namespace. Empty if it is gone, or of a custom kind. */
    public Map<String, String> podLabels(Peer workload) throws IOException {
        if (!isListed(workload)) {
            return Map.of();
        }
        return podLabels
                .computeIfAbsent(
                        workload,
                        _ -> kept(
                                CALLERS, () -> workload(workload, "").template().labels()))
                .get();
    }

    static boolean isListed(Peer workload) {
        return Kind.STOPPABLE.stream().anyMatch(kind -> kind.isKindOf(workload));
    }

    public Tree namespace() throws IOException {
        return itself.get();
    }

    private <T> Entry<T> kept(String resource, ReadCache.Reader<T> reader) {
        // Namespaces that were first read together don't stay in step.
        Duration fresh = resource.equals(CUSTOM) || resource.equals(CALLERS)
                ? FRESH_UNWATCHED
                : FRESH.plusSeconds(Math.floorMod(31L * 97 * namespace.hashCode(), FRESH.toSeconds()));
        return cache.entry(resource, fresh, DISPENSABLE.contains(resource), reader);
    }

    private <T> Entry<List<T>> listing(
            String apiVersion, String resource, Predicate<Tree> keep, Function<Tree, T> read) {
        return kept(resource, () -> items(ApiPaths.of(apiVersion, namespace, resource, ""), keep, read));
    }

    private <T> List<T> items(String path, Predicate<Tree> keep, Function<Tree, T> read) throws IOException {
        List<T> all = new ArrayList<>();
        api.forEachItem(path, item -> {
            if (keep.test(item)) {
                all.add(read.apply(item));
            }
        });
        return List.copyOf(all);
    }
}
