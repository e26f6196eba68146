package dev.ebb.controller.sizing;

import com.google.common.collect.Comparators;
import com.google.common.primitives.Ints;
import dev.ebb.controller.kube.Reason;
import dev.ebb.controller.resources.Limits;
import dev.ebb.controller.resources.Resource;
import dev.ebb.controller.resources.Sizes;
import dev.ebb.inventory.Requests;
import dev.ebb.inventory.Size;
import dev.ebb.wire.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds why a change has to wait. */
record Holds(Policy policy, Scene scene, Recommendation recommendation) {
    private static final Duration IDLE_FOR = Duration.ofMinutes(15);

    /** Whichever way it would be made. */
    @Nullable
    Reason any() {
        int pods = scene.replicas();
        if (recommendation.isBestEffort()) {
            return new Reason(
                    "QosClass", "its pods are BestEffort, which any request would end: give it its first by hand");
        }
        if (Stream.concat(
                        Stream.of(scene.target().template()),
                        scene.pods().stream().map(LivePod::spec))
                .anyMatch(pod -> !pod.spec().children("resources").isEmpty())) {
            return new Reason("PodResources", "its pods have resources of their own, beside their containers'");
        }
        if (pods > 0 && pods < policy.minReplicas()) {
            return Reason.of(
                    "MinReplicas", "it has %d of the %d pods that minReplicas asks for", pods, policy.minReplicas());
        }
        if (!policy.replicas().has(pods)) {
            return Reason.of("ReplicaBounds", "its %d pods are outside spec.replicas", pods);
        }
        for (Policy.Requirement requirement : policy.requirements()) {
            if (!recommendation.meets(requirement)) {
                return Reason.of(
                        "EvictionRequirement",
                        "evictionRequirements asks for a request that goes %s",
                        requirement.higher() ? "up" : "down");
            }
        }
        if (Floors.tightens(recommendation.current(), recommendation.next())
                && scene.pods().stream().anyMatch(pod -> !pod.isReady() || pod.isCrashing(scene.now()))) {
            return new Reason("NotReady", "nothing is cut while one of its pods is not ready, or crashes");
        }
        if (outgrowsNodes()) {
            return new Reason(
                    "NodeTooSmall", "its pods would request more than a node has: set a max, or add a larger node");
        }
        Limits limits = scene.neighbours().limits();
        return limits.refusal(recommendation.next().values()) instanceof Reason refusal ? refusal : shortage(0);
    }

    /** The margin can take a pod that fills its node past it, and then no new one would ever start. */
    private boolean outgrowsNodes() {
        Requests current = requests(recommendation.current().values());
        Requests next = requests(recommendation.next().values());
        if (holds(current, next)) {
            return false;
        }
        Map<String, Requests> nodes = scene.neighbours().nodes();
        return scene.target().is(BuiltIn.DaemonSet)
                ? scene.pods().stream().anyMatch(pod -> !holds(nodes.getOrDefault(pod.node(), next), next))
                : nodes.values().stream().noneMatch(node -> holds(node, next));
    }

    private static boolean holds(Requests room, Requests pod) {
        return room.max(pod).equals(room);
    }

    private static Requests requests(Collection<Sizes> pod) {
        return new Requests(Limits.sum(pod, Resource.CPU, Size::request) / 1e3, (double)
                Limits.sum(pod, Resource.MEMORY, Size::request));
    }

    private @Nullable Reason shortage(int extra) {
        return scene.neighbours()
                .limits()
                .shortage(
                        recommendation.current().values(),
                        recommendation.next().values(),
                        Ints.max(1, scene.pods().size(), scene.target().wantedReplicas()),
                        extra,
                        scene.reserved());
    }

    /** Beside those. Kubernetes itself asks no disruption budget about a rollout. */
    @Nullable
    Reason ofRollout() {
        Target target = scene.target();
        if (target.unchangeable() instanceof Reason reason) {
            return reason;
        }
        // A CronJob's pods are left to finish, and where none is ready there is nothing to disrupt.
        if (target.is(BuiltIn.CronJob) || scene.pods().stream().noneMatch(LivePod::isReady)) {
            return null;
        }
        // A rollout that is stuck for want of memory must not hold up its own cure.
        if (target.isRollingOut() && !recommendation.answersKillAfter(Instant.MIN)) {
            return Reason.of("RollingOut", "%s is in the middle of a rollout", target.title());
        }
        int down = target.unavailable(scene.pods().size());
        return scene.budgets()
                .filter(budget -> budget.number("status", "disruptionsAllowed") < Math.max(1, down))
                .map(budget -> Reason.of(
                        "DisruptionBudget",
                        "a rollout replaces %d pods at a time, and the PodDisruptionBudget %s allows %d",
                        Math.max(1, down),
                        budget.text("metadata", "name"),
                        (long) budget.number("status", "disruptionsAllowed")))
                .findFirst()
                .orElseGet(() -> down == 0 ? shortage(1) : outage(down));
    }

    private @Nullable Reason outage(int down) {
        Duration quiet = Comparators.min(IDLE_FOR, policy.interval());
        return down >= scene.pods().size() && !recommendation.answersKillAfter(Instant.MIN) && !scene.hasBeenIdle(quiet)
                ? Reason.of(
                        "InUse",
                        "a rollout would leave it with no pod, so it waits until it sleeps or has had no call for %s",
                        Durations.text(quiet))
                : null;
    }
}
