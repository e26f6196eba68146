package dev.ebb.controller.sizing;

import com.google.common.collect.Maps;
import dev.ebb.controller.kube.Event;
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
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One look at some of a namespace's scalers. It reads what they share once, and only if one of them needs it. */
final class Look {
    /** The workloads and containers whose histories it went by, and when to look again. */
    record Outcome(Set<Peer> workloads, Set<String> containers, Instant due) {}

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
        Target target = target(scaler, object.text("spec", "targetRef", "apiVersion"));
        List<LivePod> own = podsOf(scaler);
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
            Scene scene = new Scene(now, target, own, profiles, neighbours(), world.leastHistory(), world.mayAct(), "");
            step = carryOut(sizing, policy(object, rule), scene);
        }
        api.put(
                scaler.path() + "/status" + Paths.AS_EBB,
                Map.of(
                        "apiVersion",
                        Paths.API_VERSION,
                        "kind",
                        Scaler.KIND,
                        "metadata",
                        Map.of("name", scaler.name(), "resourceVersion", object.text("metadata", "resourceVersion")),
                        "status",
                        step.status()));
        Event.Subject subject = new Event.Subject(Scaler.KIND, namespace, scaler.name(), scaler.uid());
        step.events().forEach(event -> event.post(api, subject, now));
        return new Outcome(workloads, containers, step.due());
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

    private Sizing.Step carryOut(Supplier<Sizing> sizing, Policy policy, Scene scene) throws IOException {
        Sizing.Step step = sizing.get().step(policy, scene);
        for (Sizing.Action action : step.actions()) {
            if (!world.leader().isLeading()) {
                throw new IOException("another replica has taken over");
            }
            try {
                perform(action, scene.target());
            } catch (Refusal e) {
                if (!e.isFinal()) {
                    throw e;
                }
                if (!(action instanceof Sizing.Resize resize)) {
                    return sizing.get().refused(policy, scene, Kube.cause(e));
                }
                // A cluster with no such subresource says the same as for a pod that has just gone.
                if (!e.isNotFound()
                        || api.find(Api.path(namespace, "pods", resize.pod().name()))
                                .exists()) {
                    return carryOut(sizing, policy, scene.refused(Kube.cause(e)));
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
            case Sizing.Rollout(Map<String, Sizes> sizes) ->
                api.patch(target.path() + Paths.AS_EBB, target.patch(sizes));
        }
    }

    private Target target(Scaler scaler, String apiVersion) throws IOException {
        Peer peer = scaler.target();
        if (BuiltIn.of(peer) instanceof BuiltIn kind) {
            String path = Paths.of(kind.apiVersion, namespace, kind.resource(), peer.getName());
            return new Target(peer, path, api.find(path));
        }
        try {
            for (Tree served : api.find(Api.root(apiVersion)).each("resources").toList()) {
                if (served.text("kind").equals(peer.getKind())
                        && !served.text("name").contains("/")) {
                    String path = Paths.of(apiVersion, namespace, served.text("name"), peer.getName());
                    return new Target(peer, path, api.find(path));
                }
            }
        } catch (Refusal e) {
            if (!e.isForbidden()) {
                throw e;
            }
        }
        return new Target(peer, "", new Tree(null));
    }

    private List<LivePod> podsOf(Scaler scaler) throws IOException {
        if (pods == null) {
            pods = list("v1", "pods").stream()
                    .filter(LivePod::isLive)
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
            neighbours = new Scene.Neighbours(
                    new Limits(list("v1", "limitranges"), list("v1", "resourcequotas")),
                    list("autoscaling/v2", "horizontalpodautoscalers"),
                    list("policy/v1", "poddisruptionbudgets"),
                    list("v1", "services"),
                    Maps.transformValues(world.inventory().liveNodes(), Node::allocatable));
        }
        return neighbours;
    }

    private List<Tree> list(String apiVersion, String resource) throws IOException {
        return api.get(Paths.of(apiVersion, namespace, resource, ""))
                .each("items")
                .toList();
    }
}
