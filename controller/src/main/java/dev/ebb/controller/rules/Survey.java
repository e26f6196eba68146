package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Paths;
import dev.ebb.inventory.kube.Api;
import dev.ebb.inventory.kube.Kube;
import dev.ebb.inventory.kube.Refusal;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.v1.Peer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one namespace's {@link Holdings}. It reads a kind again only once it has changed, or has grown old. */
final class Survey {
    static final String PODS = "pods";
    static final String SLICES = "endpointslices";

    static final String SCALERS = "scaledobjects";

    static final String INGRESSES = "ingresses";
    static final String TWINS = "twins of services";
    private static final String NAMESPACE = "namespace";
    private static final String POLICIES = "networkpolicies";
    private static final Duration FRESH = Duration.ofMinutes(10);

    /** For policies, custom kinds and the namespace itself, which no watch tells of. */
    private static final Duration FRESH_UNWATCHED = Duration.ofSeconds(30);

    private static final Set<String> LISTED = Set.of("apps/Deployment", "apps/StatefulSet", "batch/CronJob");
    private static final String CUSTOM = "custom kinds";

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
            Duration fresh = Set.of(POLICIES, CUSTOM, NAMESPACE).contains(resource) ? FRESH_UNWATCHED : FRESH;
            if (stale.remove(resource) || value == null || readAt.plus(fresh).isBefore(clock.instant())) {
                value = null;
                readAt = clock.instant();
                value = reader.read();
            }
            return value;
        }
    }

    private record Custom(List<Workload> workloads, Map<String, String> unreadable) {}

    private record Slices(Map<String, Set<String>> routed, Map<String, String> own) {}

    private final Api api;
    private final String namespace;
    private final InstantSource clock;
    private final Function<String, @Nullable Peer> workloadOfPod;
    private final Set<String> stale = ConcurrentHashMap.newKeySet();
    private final Kept<List<Rule>> rules;
    private final List<Kept<List<Workload>>> listed;
    private final Kept<Custom> custom;
    private final Kept<List<Replica>> pods;
    private final Kept<List<Exposure>> services;
    private final Kept<Slices> slices;
    private final Kept<List<Policy>> policies;
    private final Kept<List<Holdings.Scaler>> scalers;
    private final Kept<List<Door>> doors;
    private final Kept<List<Diversion.Twin>> twins;
    private final Kept<Tree> itself;
    private Set<Peer> named = Set.of();
    private boolean forgotten = true;
    private boolean allNew;

    /** {@code workloadOfPod} takes a UID. */
    Survey(Api api, String namespace, InstantSource clock, Function<String, @Nullable Peer> workloadOfPod) {
        this.api = api;
        this.namespace = namespace;
        this.clock = clock;
        this.workloadOfPod = workloadOfPod;
        rules = listing(Rule.API_VERSION, Rule.RESOURCE, _ -> true, Rule::read);
        listed = List.of(
                workloads("apps/v1", "Deployment", "deployments"),
                workloads("apps/v1", "StatefulSet", "statefulsets"),
                workloads("batch/v1", "CronJob", "cronjobs"));
        pods = listing("v1", PODS, pod -> !Replica.hasEnded(pod), Replica::read);
        services = listing("v1", "services", Exposure::selectsPods, Exposure::read);
        policies = listing("networking.k8s.io/v1", POLICIES, _ -> true, Policy::read);
        scalers = listing("keda.sh/v1alpha1", SCALERS, _ -> true, Holdings.Scaler::read);
        slices = new Kept<>(SLICES, this::readSlices);
        custom = new Kept<>(CUSTOM, this::readCustom);
        doors = listing("networking.k8s.io/v1", INGRESSES, _ -> true, Door::read);
        twins = new Kept<>(
                TWINS,
                () -> api.listMetadata(Paths.services(namespace, "") + WakerDeployment.OWN).stream()
                        .map(Diversion.Twin::read)
                        .toList());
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
        List.of(rules, pods, services, policies, scalers, doors, itself).forEach(kept -> changed(kept.resource));
        listed.forEach(kept -> changed(kept.resource));
    }

    Holdings read() throws IOException {
        allNew = forgotten;
        forgotten = false;
        List<Rule> all = rules.get();
        Set<Peer> wanted = all.stream()
                .flatMap(rule -> Stream.concat(
                        rule.spec().workloads().stream(),
                        rule.status().workloads().stream().map(member -> member.peer(""))))
                .filter(peer -> !LISTED.contains(kindOf(peer)))
                .collect(Collectors.toSet());
        if (!wanted.equals(named)) {
            named = wanted;
            stale.add(CUSTOM);
        }
        List<Workload> workloads = new ArrayList<>();
        for (Kept<List<Workload>> kind : listed) {
            workloads.addAll(kind.get());
        }
        Custom others = custom.get();
        workloads.addAll(others.workloads);
        List<Replica> replicas = pods.get().stream()
                .map(pod -> pod.in(workloadOfPod.apply(pod.uid())))
                .toList();
        Slices found = slices.get();
        return new Holdings(
                namespace,
                all,
                workloads,
                others.unreadable,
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

    /** Only a controller that may delete namespaces may read one. */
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
                () -> api.find(Paths.of(apiVersion, namespace, resource, ""))
                        .each("items")
                        .filter(keep)
                        .map(read)
                        .toList());
    }

    private Slices readSlices() throws IOException {
        Slices found = new Slices(new HashMap<>(), new HashMap<>());
        for (Tree slice : api.get(Paths.slices(namespace, "")).each("items").toList()) {
            Tree metadata = slice.at("metadata");
            if (metadata.text("labels", WakerSlices.MANAGED_BY).equals(WakerSlices.MANAGER)) {
                found.own.put(metadata.text("name"), metadata.text("annotations", WakerSlices.DIGEST));
            } else {
                slice.each("endpoints")
                        .filter(endpoint ->
                                !endpoint.text("conditions", "ready").equals("false"))
                        .forEach(endpoint -> found.routed
                                .computeIfAbsent(metadata.text("labels", WakerSlices.SERVICE), _ -> new HashSet<>())
                                .addAll(endpoint.texts("addresses")));
            }
        }
        return found;
    }

    private Custom readCustom() throws IOException {
        Custom found = new Custom(new ArrayList<>(), new HashMap<>());
        for (List<Peer> kind :
                named.stream().collect(Collectors.groupingBy(Survey::kindOf)).values()) {
            try {
                readKind(kind, found);
            } catch (Refusal e) {
                // A kind with a broken webhook must not keep the namespace's other rules asleep.
                String cure = e.isForbidden() ? "; add it to the chart's rbac.ownerKinds" : "";
                found.unreadable.put(kindOf(kind.getFirst()), Kube.cause(e) + cure);
            }
        }
        return found;
    }

    private void readKind(List<Peer> peers, Custom found) throws IOException {
        String group = peers.getFirst().getGroup();
        String kind = peers.getFirst().getKind();
        List<String> versions = group.isEmpty()
                ? List.of("v1")
                : api.find("/apis/" + Api.escape(group))
                        .each("versions")
                        .map(each -> each.text("groupVersion"))
                        .toList();
        for (String apiVersion : versions) {
            List<Tree> served = api.get(Api.root(apiVersion)).each("resources").toList();
            for (Tree each : served) {
                String resource = each.text("name");
                if (each.text("kind").equals(kind)
                        && each.is("namespaced")
                        && served.stream().anyMatch(other -> other.text("name").equals(resource + "/scale"))) {
                    for (Peer peer : peers) {
                        String path = Paths.of(apiVersion, namespace, resource, peer.getName());
                        Tree object = api.find(path);
                        if (object.exists()) {
                            found.workloads.add(
                                    Workload.read(apiVersion, kind, resource, object, api.get(path + "/scale")));
                        }
                    }
                    return;
                }
            }
        }
        found.unreadable.put(kindOf(peers.getFirst()), Holdings.NO_SUCH_KIND);
    }
}
