package dev.ebb.operator.snapshot;

import com.google.common.primitives.Doubles;
import dev.ebb.api.scaler.Trial;
import dev.ebb.common.Digests;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.Condition;
import org.jspecify.annotations.Nullable;

/**
 * How a workload replaces its pods, and how far it has come.
 *
 * @param revision of its template, sizes included
 * @param observed whether its controller has seen its latest spec
 * @param underWay never for one that waits for its pods to be deleted
 * @param maxUnavailable a number or a percentage
 * @param pods how many it has
 * @param failure why it can't make pods, or null
 */
public record RolloutView(
        Trial.Revision revision,
        boolean observed,
        boolean paused,
        boolean underWay,
        String maxUnavailable,
        boolean roundsUp,
        int pods,
        @Nullable Condition failure) {
    /** {@code kind} is null for a custom one. */
    static RolloutView read(@Nullable Kind kind, Tree object, Tree template) {
        long generation = (long) object.number("metadata", "generation");
        boolean isDeployment = kind == Kind.DEPLOYMENT;
        Tree strategy = object.at("spec", isDeployment ? "strategy" : "updateStrategy");
        // A custom kind's status may hold anything under the same names.
        Tree status = kind == null ? Tree.ABSENT : object.at("status");
        boolean observed = Doubles.tryParse(object.text("status", "observedGeneration")) instanceof Double seen
                && seen >= generation;
        return new RolloutView(
                new Trial.Revision(Digests.of(KubeJson.canonical(template.value())), generation),
                observed,
                object.is("spec", "paused"),
                kind != null
                        && kind != Kind.CRON_JOB
                        && !strategy.text("type").equals("OnDelete")
                        && (!observed || hasOldPods(strategy, status)),
                strategy.text("type").equals("Recreate")
                        ? "100%"
                        : strategy.at("rollingUpdate", "maxUnavailable").or(isDeployment ? "25%" : "1"),
                !isDeployment,
                (int) status.number("replicas"),
                kind == null
                        ? null
                        : Condition.holding(object, "ReplicaFailure").orElse(null));
    }

    private static boolean hasOldPods(Tree strategy, Tree status) {
        boolean partitioned = strategy.number("rollingUpdate", "partition") > 0;
        return (!partitioned && status.number("updatedReplicas") < status.number("replicas"))
                || status.number("updatedNumberScheduled") < status.number("desiredNumberScheduled");
    }

    /** How many of this many pods it takes away at once. */
    public int unavailable(int of) {
        if (!maxUnavailable.matches("\\d{1,9}%?")) {
            return 1;
        }
        double count = maxUnavailable.endsWith("%")
                ? of * (double) Integer.parseInt(maxUnavailable.replace("%", "")) / 100
                : Integer.parseInt(maxUnavailable);
        return (int) Math.min(of, roundsUp ? Math.ceil(count) : count);
    }
}
