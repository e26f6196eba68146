package dev.ebb.controller.sizing;

import dev.ebb.controller.kube.Selector;
import dev.ebb.controller.resources.Limits;
import dev.ebb.controller.resources.Resource;
import dev.ebb.controller.resources.Sizes;
import dev.ebb.controller.usage.Profile;
import dev.ebb.inventory.Requests;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.wire.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a scaler's next step depends on.
 *
 * @param pods those that have not ended, the newest first
 * @param profiles by container
 * @param leastHistory how long a container must have been observed
 * @param refusal why the API server has just refused to resize a pod, or empty
 */
record Scene(
        Instant now,
        Target target,
        List<LivePod> pods,
        List<LivePod> ended,
        Function<String, Profile> profiles,
        Neighbours neighbours,
        Duration leastHistory,
        boolean mayAct,
        String refusal) {
    private static final Duration FRESH = Duration.ofMinutes(2);

    /** What a namespace has that bears on a change, and what each of the cluster's nodes can give to pods. */
    record Neighbours(
            Limits limits,
            List<Tree> autoscalers,
            List<Tree> budgets,
            List<Tree> services,
            Map<String, Requests> nodes,
            List<Target> sleeping) {}

    Scene refused(String why) {
        return new Scene(now, target, pods, ended, profiles, neighbours, leastHistory, mayAct, why);
    }

    /** Its pods, or those that come back when it wakes. */
    int replicas() {
        return pods.isEmpty() ? target.wantedReplicas() : pods.size();
    }

    /** The containers that its namespace is yet to make, as when what sleeps there wakes. */
    List<Sizes> reserved() {
        return neighbours.sleeping.stream()
                .flatMap(each -> Collections.nCopies(
                        each.missingReplicas(), each.template().sizes().values())
                        .stream())
                .flatMap(Collection::stream)
                .map(sizes -> sizes.over(neighbours.limits.defaults()))
                .toList();
    }

    /** As a pod has it, with what was injected, or else as the template does. */
    PodSpec podSpec() {
        return pods.isEmpty() ? target.template() : pods.getFirst().spec();
    }

    Instant lastInUse() {
        return latest(Profile::lastInUse);
    }

    /** Where no agent reports on it, that is not known. */
    boolean hasBeenIdle(Duration time) {
        return lastInUse().plus(time).isBefore(latest(Profile::lastObserved))
                && latest(Profile::lastObserved).plus(FRESH).isAfter(now);
    }

    private Instant latest(Function<Profile, Instant> time) {
        return podSpec().sizes().keySet().stream().map(profiles).map(time).reduce(Instant.EPOCH, Times::later);
    }

    private Map<String, String> podLabels() {
        return pods.isEmpty() ? target.podLabels() : pods.getFirst().labels();
    }

    /** Whether a Service leads to it, so that it is there to be called. */
    boolean isExposed() {
        return neighbours.services.stream()
                .map(service -> service.labels("spec", "selector"))
                .anyMatch(selector ->
                        !selector.isEmpty() && podLabels().entrySet().containsAll(selector.entrySet()));
    }

    /** The HorizontalPodAutoscaler that scales it on a resource of this container, or null. */
    @Nullable
    String autoscaler(String container, Resource resource) {
        Predicate<Tree> watches = metric -> metric.text("resource", "name").equals(resource.key)
                || (metric.text("containerResource", "name").equals(resource.key)
                        && metric.text("containerResource", "container").equals(container));
        return neighbours.autoscalers.stream()
                .filter(each -> each.text("spec", "scaleTargetRef", "kind")
                                .equals(target.peer().getKind())
                        && each.text("spec", "scaleTargetRef", "name")
                                .equals(target.peer().getName()))
                .filter(each -> each.each("spec", "metrics").anyMatch(watches))
                .map(each -> each.text("metadata", "name"))
                .findFirst()
                .orElse(null);
    }

    /** The PodDisruptionBudgets that cover one of its pods. */
    Stream<Tree> budgets() {
        return neighbours.budgets.stream()
                .filter(budget -> budget.at("spec", "selector").exists()
                        && pods.stream()
                                .anyMatch(pod -> Selector.read(budget.at("spec", "selector"))
                                        .matches(pod.labels())));
    }
}
