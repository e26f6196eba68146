package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Event;
import java.time.Instant;
import java.util.List;

/**
 * What to do next for a rule: the actions first, and then the status.
 *
 * @param condemns whether the namespace is due to be deleted, as far as this rule goes
 * @param due when to look again, if nothing changes before
 */
record Step(List<Action> actions, Status status, List<Event> events, boolean condemns, Instant due) {
    sealed interface Action {}

    /** Only if it is still as it was read. */
    record Scale(Workload workload, int replicas) implements Action {}

    /** Marks a pod unready, which takes it out of its Services. The chart's admission policy keeps it so while the rule is stopping. */
    record Withdraw(Replica pod) implements Action {}

    record PauseScaler(String name, boolean paused) implements Action {}

    /** Empties one of Kubernetes' own slices. Its Service must be held, or it would be filled again. */
    record Unroute(String slice) implements Action {}

    record EndKeepAwake() implements Action {}
}
