package dev.ebb.operator.sleep.decide;

import dev.ebb.api.rule.RuleStatus;
import dev.ebb.kube.meta.Event;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.WorkloadView;
import java.time.Instant;
import java.util.List;

/**
 * What to do next for a rule: the actions first, and then the status.
 *
 * @param namespaceDue whether the namespace is due to be deleted, as far as this rule goes
 * @param due when to look again, if nothing changes before
 */
public record RuleStep(List<Action> actions, RuleStatus status, List<Event> events, boolean namespaceDue, Instant due) {
    public sealed interface Action {}

    /** Only if it is still as it was read. */
    public record Scale(WorkloadView workload, int replicas) implements Action {}

    /** Changes a workload's version, so that a scale-down which may still be on its way is refused. */
    public record CancelStop(WorkloadView workload) implements Action {}

    /** Marks a pod unready, which takes it out of its Services. The chart's admission policy keeps it so while the rule is stopping. */
    public record Withdraw(PodView pod) implements Action {}

    public record PauseScaler(String name, boolean paused) implements Action {}

    /** Empties one of Kubernetes' own slices. Its Service must be held, or it would be filled again. */
    public record Unroute(String slice) implements Action {}

    public record EndKeepAwake() implements Action {}

    public boolean scalesDown() {
        return actions.stream().anyMatch(action -> action instanceof Scale scale && scale.replicas == 0);
    }
}
