package dev.ebb.operator.sizing.decide;

import dev.ebb.common.ResourceRequests;
import dev.ebb.common.Times;
import dev.ebb.controller.usage.UsageProfile;
import dev.ebb.kube.resources.ContainerResources;
import dev.ebb.kube.resources.Resource;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.PodSpec;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.WorkloadView;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a scaler's next step depends on.
 * @param templateWriter the field manager that last changed the target's template; empty unless Ebb has rolled it out
 * @param nodes what each of the cluster's nodes can give to pods
 * @param pods those that have not ended, the newest first
 * @param profiles by container
 * @param leastHistory how long a container must have been observed
 * @param refusal why the API server has just refused to resize a pod, or empty
 */
public record ScalerContext(
        Instant now,
        WorkloadView target,
        String templateWriter,
        List<PodView> pods,
        List<PodView> ended,
        Function<String, UsageProfile> profiles,
        NamespaceSnapshot snapshot,
        Map<String, ResourceRequests> nodes,
        Duration leastHistory,
        boolean mayAct,
        String refusal) {
    private static final Duration FRESH = Duration.ofMinutes(2);

    public ScalerContext refused(String why) {
        return new ScalerContext(
                now, target, templateWriter, pods, ended, profiles, snapshot, nodes, leastHistory, mayAct, why);
    }

    /** Its pods, or those that come back when it wakes. */
    int replicas() {
        return pods.isEmpty() ? target.wantedReplicas() : pods.size();
    }

    /** The containers that its namespace is yet to make, as when what sleeps there wakes. */
    List<ContainerResources> reserved() {
        return snapshot.workloads().stream()
                .flatMap(each ->
                        Collections.nCopies(
                                each.missingReplicas(),
                                each.template().spec().sizes().values())
                                .stream())
                .flatMap(Collection::stream)
                .map(sizes -> sizes.over(snapshot.limits().defaults()))
                .toList();
    }

    /** As a pod has it, with what was injected, or else as the template does. */
    PodSpec podSpec() {
        return pods.isEmpty() ? target.template().spec() : pods.getFirst().spec();
    }

    Instant lastInUse() {
        return latest(UsageProfile::lastInUse);
    }

    /** Where no agent reports on it, that is not known. */
    boolean hasBeenIdle(Duration time) {
        return lastInUse().plus(time).isBefore(latest(UsageProfile::lastObserved))
                && latest(UsageProfile::lastObserved).plus(FRESH).isAfter(now);
    }

    private Instant latest(Function<UsageProfile, Instant> time) {
        return podSpec().sizes().keySet().stream().map(profiles).map(time).reduce(Instant.EPOCH, Times::later);
    }

    private Map<String, String> podLabels() {
        return pods.isEmpty() ? target.template().labels() : pods.getFirst().labels();
    }

    /** Whether a Service leads to it, so that it is there to be called. */
    boolean isExposed() {
        return snapshot.services().stream().anyMatch(service -> service.selects(podLabels()));
    }

    /** The HorizontalPodAutoscaler that scales it on a resource of this container, or null. */
    @Nullable
    String autoscaler(String container, Resource resource) {
        return snapshot.autoscalers().stream()
                .filter(each -> each.scalesOn(target.peer(), container, resource))
                .map(NamespaceSnapshot.Autoscaler::name)
                .findFirst()
                .orElse(null);
    }

    /** The PodDisruptionBudgets that cover one of its pods. */
    Stream<NamespaceSnapshot.DisruptionBudget> budgets() {
        return snapshot.budgets().stream()
                .filter(budget -> pods.stream().anyMatch(pod -> budget.pods().matches(pod.labels())));
    }
}
