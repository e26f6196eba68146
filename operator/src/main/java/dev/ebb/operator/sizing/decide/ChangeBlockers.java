package dev.ebb.operator.sizing.decide;

import com.google.common.collect.Comparators;
import com.google.common.primitives.Ints;
import dev.ebb.api.scaler.Floors;
import dev.ebb.api.scaler.ScalerSpec;
import dev.ebb.common.Durations;
import dev.ebb.common.RequestAndLimit;
import dev.ebb.common.ResourceRequests;
import dev.ebb.kube.Kind;
import dev.ebb.kube.meta.Reason;
import dev.ebb.kube.resources.ContainerResources;
import dev.ebb.kube.resources.NamespaceLimits;
import dev.ebb.kube.resources.Resource;
import dev.ebb.operator.snapshot.PodSpec;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.WorkloadView;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds why a change has to wait. */
record ChangeBlockers(ScalerPolicy policy, ScalerContext context, Recommendation recommendation) {
    private static final Duration IDLE_FOR = Duration.ofMinutes(15);

    /** Whichever way it would be made. */
    @Nullable
    Reason any() {
        int pods = context.replicas();
        if (recommendation.isBestEffort()) {
            return new Reason(
                    "QosClass", "its pods are BestEffort, which any request would end: give it its first by hand");
        }
        if (Stream.concat(
                        Stream.of(context.target().template().spec()),
                        context.pods().stream().map(PodView::spec))
                .anyMatch(PodSpec::hasOwnResources)) {
            return new Reason("PodResources", "its pods have resources of their own, beside their containers'");
        }
        if (pods > 0 && pods < policy.minReplicas()) {
            return Reason.of(
                    "MinReplicas", "it has %d of the %d pods that minReplicas asks for", pods, policy.minReplicas());
        }
        if (!policy.replicas().has(pods)) {
            return Reason.of("ReplicaBounds", "its %d pods are outside spec.replicas", pods);
        }
        for (ScalerSpec.EvictionRequirement requirement : policy.requirements()) {
            if (!recommendation.meets(requirement)) {
                return Reason.of(
                        "EvictionRequirement",
                        "evictionRequirements asks for a request that goes %s",
                        requirement.isHigher() ? "up" : "down");
            }
        }
        if (Floors.tightens(recommendation.current(), recommendation.next())
                && context.pods().stream().anyMatch(pod -> !pod.ready() || pod.isCrashing(context.now()))) {
            return new Reason("NotReady", "nothing is cut while one of its pods is not ready, or crashes");
        }
        if (outgrowsNodes()) {
            return new Reason(
                    "NodeTooSmall", "its pods would request more than a node has: set a max, or add a larger node");
        }
        NamespaceLimits limits = context.snapshot().limits();
        return limits.refusal(recommendation.next().values()) instanceof Reason refusal ? refusal : shortage(0);
    }

    /** The margin can take a pod that fills its node past it, and then no new one would ever start. */
    private boolean outgrowsNodes() {
        ResourceRequests current = requests(recommendation.current().values());
        ResourceRequests next = requests(recommendation.next().values());
        if (holds(current, next)) {
            return false;
        }
        Map<String, ResourceRequests> nodes = context.nodes();
        return context.target().is(Kind.DAEMON_SET)
                ? context.pods().stream().anyMatch(pod -> !holds(nodes.getOrDefault(pod.node(), next), next))
                : nodes.values().stream().noneMatch(node -> holds(node, next));
    }

    private static boolean holds(ResourceRequests room, ResourceRequests pod) {
        return room.max(pod).equals(room);
    }

    private static ResourceRequests requests(Collection<ContainerResources> pod) {
        return new ResourceRequests(NamespaceLimits.sum(pod, Resource.CPU, RequestAndLimit::request) / 1e3, (double)
                NamespaceLimits.sum(pod, Resource.MEMORY, RequestAndLimit::request));
    }

    private @Nullable Reason shortage(int extra) {
        return context.snapshot()
                .limits()
                .shortage(
                        recommendation.current().values(),
                        recommendation.next().values(),
                        Ints.max(1, context.pods().size(), context.target().wantedReplicas()),
                        extra,
                        context.reserved());
    }

    /** Beside those. Kubernetes itself asks no disruption budget about a rollout. */
    @Nullable
    Reason ofRollout() {
        WorkloadView target = context.target();
        if (target.is(Kind.JOB) || target.template().spec().containers().isEmpty()) {
            return Reason.of(
                    "NoTemplate",
                    "%s has no template that can be changed, so it can only be resized in place",
                    target.title());
        }
        if (target.rollout().paused()) {
            return Reason.of("Paused", "%s is paused", target.title());
        }
        // A CronJob's pods are left to finish, and where none is ready there is nothing to disrupt.
        if (target.is(Kind.CRON_JOB) || context.pods().stream().noneMatch(PodView::ready)) {
            return null;
        }
        // A rollout that is stuck for want of memory must not hold up its own cure.
        if (target.rollout().underWay() && !recommendation.answersKillAfter(Instant.MIN)) {
            return Reason.of("RollingOut", "%s is in the middle of a rollout", target.title());
        }
        int down = target.rollout().unavailable(context.pods().size());
        return context.budgets()
                .filter(budget -> budget.allowed() < Math.max(1, down))
                .map(budget -> Reason.of(
                        "DisruptionBudget",
                        "a rollout replaces %d pods at a time, and the PodDisruptionBudget %s allows %d",
                        Math.max(1, down),
                        budget.name(),
                        budget.allowed()))
                .findFirst()
                .orElseGet(() -> down == 0 ? shortage(1) : outage(down));
    }

    private @Nullable Reason outage(int down) {
        Duration quiet = Comparators.min(IDLE_FOR, policy.interval());
        return down >= context.pods().size()
                        && !recommendation.answersKillAfter(Instant.MIN)
                        && !context.hasBeenIdle(quiet)
                ? Reason.of(
                        "InUse",
                        "a rollout would leave it with no pod, so it waits until it sleeps or has had no call for %s",
                        Durations.text(quiet))
                : null;
    }
}
