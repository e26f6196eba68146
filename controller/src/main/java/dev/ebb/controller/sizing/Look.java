package dev.ebb.controller.sizing;

import com.google.common.collect.Maps;
import dev.ebb.controller.kube.Event;
import dev.ebb.controller.kube.ManagedFields;
import dev.ebb.controller.kube.Paths;
import dev.ebb.controller.kube.Reason;
import dev.ebb.controller.kube.Selector;
import dev.ebb.controller.resources.Limits;
import dev.ebb.controller.resources.Sizes;
import dev.ebb.controller.usage.Profile;
import dev.ebb.inventory.Node;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.kube.Api;
import dev.ebb.inventory.kube.Kube;
import dev.ebb.inventory.kube.Refusal;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Peers;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One look at some of a namespace's scalers. It reads what they share once, and only if one of them needs it. */
final class Look {
    /** The workloads and containers whose histories it went by, and when to look again. */
    record Outcome(Set<Peer> workloads, Set<String> containers, Instant due, boolean followsPods) {}

    private final Sizer.Surroundings world;
    private final Api api;
    private final String namespace;
    private final List<Scaler> all;
    private final List<ScalerRule> rules;
    private Scene.@Nullable Neighbours neighbours;
    private @Nullable List<LivePod> pods;

    Look(Sizer.Surroundings world, String namespace, List<Scaler> all, List<ScalerRule> rules) {
        this.world = world;
        this.api = world.api();
        this.namespace = namespace;
        this.all = all;
        this.rules = rules;
    }

    Outcome at(Scaler known) throws IOException {
        Tree object = api.get(known.path());
        Scaler scaler = Scaler.read(object);
        Instant now = world.clock().instant().truncatedTo(ChronoUnit.MILLIS);
        boolean wasRolledOut = object.text("status", "applied", "method").equals("Rollout");
        Target target = target(scaler, object.text("spec", "targetRef", "apiVersion"), wasRolledOut);
        StatusWriter status = new StatusWriter(scaler, object);
        Map<Boolean, List<LivePod>> byEnd =
                podsOf(scaler).stream().collect(Collectors.partitioningBy(LivePod::hasEnded));
        List<LivePod> own = byEnd.getOrDefault(false, List.of());
        Set<Peer> workloads = new HashSet<>(Set.of(scaler.target()));
        own.stream().map(this::workloadOf).filter(Objects::nonNull).forEach(workloads::add);
        ScalerRule rule = scaler.skipsDefaults()
                ? null
                : ScalerRule.first(rules, scaler.target(), target.object().at("metadata"), world.installation());
        Supplier<Sizing> sizing = () -> new Sizing(object, rule == null ? "" : rule.name(), now);
        Set<String> containers = new HashSet<>();

        Sizing.Step step;
        if (refusal(scaler, object, target, own, rule) instanceof Reason refusal) {
            step = sizing.get().refuse(refusal);
        } else {
            Function<String, Profile> profiles = container -> {
                containers.add(container);
                return world.profiles().of(workloads, container);
            };
            Scene scene = new Scene(
                    now,
                    target,
                    own,
                    byEnd.getOrDefault(true, List.of()),
                    profiles,
                    neighbours(),
                    world.leastHistory(),
                    world.mayAct(),
                    "");
            step = carryOut(sizing, policy(object, rule), scene, status);
        }
        status.write(step.status());
        Event.Subject subject = new Event.Subject(Scaler.KIND, namespace, scaler.name(), scaler.uid());
        step.events().forEach(event -> event.post(api, subject, now));
        if (world.mayAct()
                && target.object().exists()
                && (wasRolledOut || step.actions().stream().anyMatch(Sizing.Rollout.class::isInstance))) {
            ManagedFields.release(api, target.path(), ManagedFields::hasTemplate);
        }
        return new Outcome(workloads, containers, step.due(), step.followsPods());
    }

    /** Each write fails if another has come between. */
    private final class StatusWriter {
        private final Scaler scaler;

        private String version;

        StatusWriter(Scaler scaler, Tree object) {
            this.scaler = scaler;

            version = object.text("metadata", "resourceVersion");
        }

        void write(Map<String, Object> status) throws IOException {
            Map<String, Object> object = Map.of(
                    "apiVersion",
                    Paths.API_VERSION,
                    "kind",
                    Scaler.KIND,
                    "metadata",
                    Map.of("name", scaler.name(), "resourceVersion", version),
                    "status",
                    status);
            version = api.put(scaler.path() + "/status" + Paths.AS_EBB, object).text("metadata", "resourceVersion");
        }
    }

    private static Policy policy(Tree scaler, @Nullable ScalerRule rule) {
        return Policy.read(scaler.at("spec"), rule == null ? new Tree(null) : rule.defaults());
    }

    private @Nullable Reason refusal(
            Scaler scaler, Tree object, Target target, List<LivePod> own, @Nullable ScalerRule rule) {
        if (!object.at("spec", "targetRef", "namespace").or(namespace).equals(namespace)) {
            return new Reason("Invalid", "spec.targetRef.namespace must be the scaler's own");
        }
        if (scaler.podSelector() != null && BuiltIn.of(scaler.target()) != null) {
            return new Reason("Invalid", "spec.targetRef.podSelector is only for custom kinds");
        }
        try {
            var _ = policy(object, rule);
        } catch (IllegalArgumentException e) {
            return new Reason(
                    "Invalid", e.getMessage() + (rule == null ? "" : ", with the defaults of " + rule.name()));
        }
        if (!target.object().exists() && (!target.path().isEmpty() || own.isEmpty())) {
            String cure = target.path().isEmpty() ? " that Ebb may read: see the chart's rbac.ownerKinds" : "";
            return Reason.of("TargetNotFound", "this namespace has no %s%s", target.title(), cure);
        }
        if (!target.owner().isEmpty()) {
            return Reason.of("Controlled", "%s is controlled by %s: name that instead", target.title(), target.owner());
        }
        // Without its rule it would act without its guardrails.
        if (scaler.isManaged() && (rule == null || !rule.name().equals(scaler.rule()))) {
            return Reason.of(
                    "RuleGone", "the WorkloadScalerRule %s no longer selects %s", scaler.rule(), target.title());
        }
        return all.stream()
                .filter(other -> !other.uid().equals(scaler.uid()) && (!other.isManaged() || scaler.isManaged()))
                .filter(other -> (other.target().equals(scaler.target())
                                && (other.podSelector() == null || scaler.podSelector() == null))
                        || own.stream().anyMatch(pod -> claims(other, pod)))
                .map(other -> Reason.of("Conflict", "the WorkloadScaler %s claims its pods too", other.name()))
                .findFirst()
                .orElse(null);
    }

    private Sizing.Step carryOut(Supplier<Sizing> sizing, Policy policy, Scene scene, StatusWriter status)
            throws IOException {
        Sizing.Step step = sizing.get().step(policy, scene);
        if (step.startsChange()) {
            status.write(step.status());
        }
        for (Sizing.Action action : step.actions()) {
            if (!world.leader().isLeading()) {
                throw new IOException("another replica has taken over");
            }
            try {
                perform(action, scene.target());
            } catch (Refusal e) {
                if (!e.isFinal()) {
                    if (step.startsChange() && action instanceof Sizing.Rollout) {
                        status.write(sizing.get()
                                .refused(policy, scene, Kube.cause(e))
                                .status());
                    }
                    throw e;
                }
                if (!(action instanceof Sizing.Resize resize)) {
                    return sizing.get().refused(policy, scene, Kube.cause(e));
                }
                // A cluster with no such subresource says the same as for a pod that has just gone.
                if (!e.isNotFound()
                        || api.find(Api.path(namespace, "pods", resize.pod().name()))
                                .exists()) {
                    return carryOut(sizing, policy, scene.refused(Kube.cause(e)), status);
                }
            }
        }
        return step;
    }

    private void perform(Sizing.Action action, Target target) throws IOException {
        // The next scaler must see what is left of a quota, and of a budget.
        neighbours = null;
        switch (action) {
            case Sizing.Resize(LivePod pod, Map<String, Sizes> sizes) ->
                api.patchStrategically(
                        Api.path(namespace, "pods", pod.name()) + "/resize" + Paths.AS_EBB, pod.patch(sizes));
            case Sizing.Replace(LivePod pod) ->
                api.deleteUnchanged(Api.path(namespace, "pods", pod.name()), pod.object());
            case Sizing.Rollout(Map<String, Sizes> sizes) ->
                api.patch(target.path() + Paths.AS_EBB, target.patch(sizes));
        }
    }

    private Target target(Scaler scaler, String apiVersion, boolean withWriter) throws IOException {
        try {
            String path = pathOf(scaler.target(), apiVersion);
            Tree object = path.isEmpty() ? new Tree(null) : api.find(path);
            return new Target(
                    scaler.target(),
                    path,
                    object,
                    withWriter && object.exists() ? ManagedFields.lastToWriteTemplate(api, path) : "");
        } catch (Refusal e) {
            if (!e.isForbidden() || BuiltIn.of(scaler.target()) != null) {
                throw e;
            }
            return new Target(scaler.target(), "", new Tree(null), "");
        }
    }

    /** Empty if no such kind is served. */
    private String pathOf(Peer peer, String apiVersion) throws IOException {
        if (BuiltIn.of(peer) instanceof BuiltIn kind) {
            return Paths.of(kind.apiVersion, namespace, kind.resource(), peer.getName());
        }
        return api.find(Api.root(apiVersion))
                .each("resources")
                .filter(served -> served.text("kind").equals(peer.getKind())
                        && !served.text("name").contains("/"))
                .map(served -> Paths.of(apiVersion, namespace, served.text("name"), peer.getName()))
                .findFirst()
                .orElse("");
    }

    private List<LivePod> podsOf(Scaler scaler) throws IOException {
        if (pods == null) {
            pods = list("v1", "pods").stream()
                    .filter(pod -> !pod.at("metadata", "deletionTimestamp").exists())
                    .sorted(Comparator.comparing((Tree pod) -> pod.text("metadata", "creationTimestamp"))
                            .reversed())
                    .map(LivePod::new)
                    .toList();
        }
        return pods.stream().filter(pod -> claims(scaler, pod)).toList();
    }

    private boolean claims(Scaler scaler, LivePod pod) {
        return scaler.podSelector() instanceof Selector selector
                ? selector.matches(pod.labels())
                : scaler.target().equals(workloadOf(pod));
    }

    private @Nullable Peer workloadOf(LivePod pod) {
        return world.inventory().pod(pod.object().text("metadata", "uid")) instanceof Pod known
                ? known.workload()
                : null;
    }

    private Scene.Neighbours neighbours() throws IOException {
        if (neighbours == null) {
            List<Tree> quotas = list("v1", "resourcequotas");
            neighbours = new Scene.Neighbours(
                    new Limits(list("v1", "limitranges"), quotas),
                    list("autoscaling/v2", "horizontalpodautoscalers"),
                    list("policy/v1", "poddisruptionbudgets"),
                    list("v1", "services"),
                    Maps.transformValues(world.inventory().liveNodes(), Node::allocatable),
                    quotas.isEmpty() ? List.of() : sleeping());
        }
        return neighbours;
    }

    private List<Target> sleeping() throws IOException {
        List<Target> all = new ArrayList<>();
        for (BuiltIn kind : List.of(BuiltIn.Deployment, BuiltIn.StatefulSet)) {
            for (Tree object : list(kind.apiVersion, kind.resource())) {
                all.add(new Target(
                        Peers.of("apps", kind.name(), namespace, object.text("metadata", "name")), "", object, ""));
            }
        }
        return all.stream().filter(each -> each.missingReplicas() > 0).toList();
    }

    private List<Tree> list(String apiVersion, String resource) throws IOException {
        return api.get(Paths.of(apiVersion, namespace, resource, ""))
                .each("items")
                .toList();
    }
}
