package dev.ebb.controller.rules;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.ebb.controller.kube.Paths;
import dev.ebb.controller.resources.Limits;
import dev.ebb.inventory.kube.ApiClient;
import dev.ebb.inventory.kube.Refusal;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.v1.Peer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads one namespace's {@link Holdings}. It reads a kind again only once it has changed, or has grown old. */
final class Survey {
    static final String PODS = "pods";
    static final String SLICES = "endpointslices";

    static final String SCALERS = "scaledobjects";

    static final String INGRESSES = "ingresses";
    static final String TWINS = "twins of services";
    private static final String NAMESPACE = "namespace";
    private static final String LIMITS = "limits";
    private static final String CALLERS = "callers";
    static final String POLICIES = "networkpolicies";
    private static final Duration FRESH = Duration.ofMinutes(10);

    /** For policies, limits, custom kinds and the namespace itself, which no watch tells of. */
    private static final Duration FRESH_UNWATCHED = Duration.ofSeconds(30);

    /** The kinds that are listed, each as a member with no name. */
    static final List<Member> KINDS = List.of(
            Member.listed("apps/v1", "Deployment", "deployments", ""),
            Member.listed("apps/v1", "StatefulSet", "statefulsets", ""),
            Member.listed("batch/v1", "CronJob", "cronjobs", ""));

    static final Set<String> LISTED =
            KINDS.stream().map(kind -> kindOf(kind.peer(""))).collect(Collectors.toUnmodifiableSet());
    private static final String CUSTOM = "custom kinds";

    /** A wake can go by their last reading while the API server sheds load. */
    private static final Set<String> DISPENSABLE = Set.of(POLICIES, NAMESPACE, LIMITS, CALLERS, INGRESSES, TWINS);

    private interface Reader<T> {
        T read() throws IOException;
    }

    private final class Kept<T> {
        final String resource;
        final Reader<T> reader;

        @Nullable
        T value;

        Instant readAt = Instant.MIN;

        Kept(String resource, Reader<T> reader) {
            this.resource = resource;
            this.reader = reader;
        }

        T get() throws IOException {
            Duration fresh =
                    Set.of(POLICIES, CUSTOM, NAMESPACE, LIMITS, CALLERS).contains(resource) ? FRESH_UNWATCHED : FRESH;
            if (stale.remove(resource) || value == null || readAt.plus(fresh).isBefore(clock.instant())) {
                T old = value;
                readAt = clock.instant();
                try {
                    value = reader.read();
                } catch (IOException e) {
                    if (old == null
                            || allNew
                            || !(e instanceof Refusal refusal && refusal.isOverloaded())
                            || !DISPENSABLE.contains(resource)) {
                        readAt = Instant.MIN;
                        throw e;
                    }
                    return old;
                }
            }
            return value;
        }
    }

    private record Slices(ListMultimap<String, Holdings.Slice> routed, Map<String, String> own) {}

    private final ApiClient api;
    private final String namespace;
    private final InstantSource clock;
    private final Function<String, @Nullable Peer> workloadOfPod;
    private final Set<String> stale = ConcurrentHashMap.newKeySet();
    private final Kept<List<Rule>> rules;
    private final List<Kept<List<Workload>>> listed;
    private final Kept<CustomKinds> custom;
    private final Kept<List<Replica>> pods;
    private final Kept<List<Exposure>> services;
    private final Kept<Slices> slices;
    private final Kept<List<Policy>> policies;
    private final Kept<List<Holdings.Scaler>> scalers;
    private final Kept<List<Door>> doors;
    private final Kept<List<Diversion.Twin>> twins;
    private final Kept<Tree> itself;
    private final Kept<Limits> limits;

    /** Of callers elsewhere.  */
    private final Map<String, Kept<List<Policy>>> foreignPolicies = new HashMap<>();

    private final Map<Peer, Kept<Map<String, String>>> podLabels = new HashMap<>();

    private Set<Peer> named = Set.of();
    private boolean forgotten = true;
    private boolean allNew;

    /** {@code workloadOfPod} takes a UID. */
    Survey(ApiClient api, String namespace, InstantSource clock, Function<String, @Nullable Peer> workloadOfPod) {
        this.api = api;
        this.namespace = namespace;
        this.clock = clock;
        this.workloadOfPod = workloadOfPod;
        rules = listing(Rule.API_VERSION, Rule.RESOURCE, _ -> true, Rule::read);
        listed = KINDS.stream()
                .map(kind -> workloads(kind.apiVersion(), kind.kind(), kind.resource()))
                .toList();
        pods = listing("v1", PODS, pod -> !Replica.hasEnded(pod), Replica::read);
        services = listing("v1", "services", Exposure::selectsPods, Exposure::read);
        policies = listing("networking.k8s.io/v1", POLICIES, _ -> true, Policy::read);
        scalers = listing("keda.sh/v1alpha1", SCALERS, _ -> true, Holdings.Scaler::read);
        slices = new Kept<>(SLICES, this::readSlices);
        custom = new Kept<>(CUSTOM, () -> CustomKinds.read(api, namespace, named));
        doors = listing("networking.k8s.io/v1", INGRESSES, _ -> true, Door::read);
        twins = new Kept<>(
                TWINS,
                () -> api.listMetadata(Paths.services(namespace, "") + WakerDeployment.OWN).stream()
                        .map(Diversion.Twin::read)
                        .toList());
        limits = new Kept<>(
                LIMITS,
                () -> new Limits(items(namespace, "v1", "limitranges"), items(namespace, "v1", "resourcequotas")));
        itself = new Kept<>(NAMESPACE, () -> api.get(Paths.of("v1", "", "namespaces", namespace)));
    }

    /** Any thread may call it. */
    void changed(String resource) {
        stale.add(resource);
        // Nothing watches a custom kind, but its pods come and go with its replicas.
        stale.add(CUSTOM);
        if (resource.equals(PODS) || resource.equals("deployments") || resource.equals("statefulsets")) {
            stale.add(SLICES);
        } else if (resource.equals("services")) {
            stale.add(TWINS);
        }
    }

    /** Whether the last {@link #read} kept nothing from before. */
    boolean isNew() {
        return allNew;
    }

    void forgetAll() {
        forgotten = true;
        List.of(rules, pods, services, policies, scalers, doors, itself, limits)
                .forEach(kept -> changed(kept.resource));
        foreignPolicies.values().forEach(kept -> kept.readAt = Instant.MIN);
        listed.forEach(kept -> changed(kept.resource));
    }

    Holdings read() throws IOException {
        allNew = forgotten;
        forgotten = false;
        Instant unused = clock.instant().minus(FRESH);
        Predicate<Kept<?>> isOld = kept -> kept.readAt.isBefore(unused) && !kept.readAt.equals(Instant.MIN);
        foreignPolicies.values().removeIf(isOld);
        podLabels.values().removeIf(isOld);
        List<Rule> all = rules.get();
        Set<Peer> wanted = CustomKinds.namedBy(all);
        if (!wanted.equals(named)) {
            named = wanted;
            stale.add(CUSTOM);
        }
        List<Workload> workloads = new ArrayList<>();
        for (Kept<List<Workload>> kind : listed) {
            workloads.addAll(kind.get());
        }
        CustomKinds others = custom.get();
        workloads.addAll(others.workloads());
        List<Replica> replicas = pods.get().stream()
                .map(pod -> pod.in(workloadOfPod.apply(pod.uid())))
                .toList();
        Slices found = slices.get();
        return new Holdings(
                namespace,
                itself.get().labels("metadata", "labels"),
                limits.get(),
                all,
                workloads,
                others.unreadable(),
                replicas,
                services.get(),
                found.routed,
                found.own,
                policies.get(),
                scalers.get());
    }

    List<Door> doors() throws IOException {
        return doors.get();
    }

    List<Diversion.Twin> twins() throws IOException {
        return twins.get();
    }

    /** Of any namespace. */
    List<Policy> policies(String where) throws IOException {
        if (where.equals(namespace)) {
            return policies.get();
        }
        return foreignPolicies
                .computeIfAbsent(
                        where,
                        _ -> new Kept<>(
                                CALLERS,
                                () -> items(where, "networking.k8s.io/v1", POLICIES).stream()
                                        .map(Policy::read)
                                        .toList()))
                .get();
    }

    /** From the template of a workload in any namespace. Empty if it is gone, or of a custom kind. */
    Map<String, String> podLabels(Peer workload) throws IOException {
        if (!LISTED.contains(kindOf(workload))) {
            return Map.of();
        }
        String apiVersion = workload.getGroup() + "/v1";
        String resource = workload.getKind().toLowerCase(Locale.ROOT) + "s";
        String path = Paths.of(apiVersion, workload.getNamespace(), resource, workload.getName());
        return podLabels
                .computeIfAbsent(
                        workload,
                        _ -> new Kept<>(
                                CALLERS,
                                () -> Workload.read(apiVersion, workload.getKind(), resource, api.find(path), null)
                                        .template()
                                        .labels()))
                .get();
    }

    Tree namespace() throws IOException {
        return itself.get();
    }

    static String kindOf(Peer peer) {
        return peer.getGroup() + "/" + peer.getKind();
    }

    private Kept<List<Workload>> workloads(String apiVersion, String kind, String resource) {
        return listing(apiVersion, resource, _ -> true, item -> Workload.read(apiVersion, kind, resource, item, null));
    }

    private <T> Kept<List<T>> listing(
            String apiVersion, String resource, Predicate<Tree> keep, Function<Tree, T> read) {
        return new Kept<>(
                resource,
                () -> items(namespace, apiVersion, resource).stream()
                        .filter(keep)
                        .map(read)
                        .toList());
    }

    private List<Tree> items(String where, String apiVersion, String resource) throws IOException {
        return api.find(Paths.of(apiVersion, where, resource, "")).each("items").toList();
    }

    private Slices readSlices() throws IOException {
        Slices found = new Slices(ArrayListMultimap.create(), new HashMap<>());
        for (Tree slice : api.get(Paths.slices(namespace, "")).each("items").toList()) {
            Tree metadata = slice.at("metadata");
            if (metadata.text("labels", WakerSlices.MANAGED_BY).equals(WakerSlices.MANAGER)) {
                found.own.put(metadata.text("name"), metadata.text("annotations", WakerSlices.DIGEST));
            } else {
                found.routed.put(metadata.text("labels", WakerSlices.SERVICE), Holdings.Slice.read(slice));
            }
        }
        return found;
    }
}
