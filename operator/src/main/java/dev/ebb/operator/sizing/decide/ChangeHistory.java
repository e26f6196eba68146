package dev.ebb.operator.sizing.decide;

import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import dev.ebb.api.scaler.AppliedChange;
import dev.ebb.api.scaler.Floors;
import dev.ebb.api.scaler.ScalerSpec;
import dev.ebb.api.scaler.ScalerStatus;
import dev.ebb.api.scaler.Trial;
import dev.ebb.common.RequestAndLimit;
import dev.ebb.kube.Kind;
import dev.ebb.kube.resources.ContainerResources;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.WorkloadView;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a scaler's status remembers of its changes, and what becomes of the last one. */
final class ChangeHistory {
    private static final Duration LONGEST_TRIAL = Duration.ofMinutes(10);

    /** An API server gives a request a minute. */
    private static final Duration LANDS_WITHIN = Duration.ofMinutes(2);

    private static final String HELM = "helm";

    private @Nullable AppliedChange applied;
    private @Nullable Trial trial;
    private Floors floors;
    private final Map<String, ContainerResources> original;

    ChangeHistory(ScalerStatus status) {
        applied = status.applied();
        trial = status.trial();
        floors = new Floors(status.floors());
        original = new LinkedHashMap<>(status.original());
    }

    /** The sizes that somebody else gave it last. */
    Map<String, ContainerResources> original() {
        return trial == null ? Map.of() : original;
    }

    @Nullable
    AppliedChange applied() {
        return applied;
    }

    @Nullable
    Trial trial() {
        return trial;
    }

    /** A limit that is still on trial is not cut further. */
    Floors floors() {
        return trial != null && trial.state() == Trial.State.AwaitingRestart
                ? floors.and(new Floors(Maps.transformValues(
                        trial.after(),
                        each -> new ContainerResources(
                                RequestAndLimit.NONE,
                                new RequestAndLimit(0, each.memory().limit())))))
                : floors;
    }

    /** What each pod is resized to. Whoever edits the template's sizes means them, at least until the next change is due. */
    Map<String, ContainerResources> held(ScalerPolicy policy, ScalerContext context) {
        return policy.mode() == ScalerSpec.UpdateMode.InPlaceOrRecreate
                        && applied != null
                        && applied.template()
                                .equals(AppliedChange.digest(
                                        context.target().template().spec().sizes()))
                ? applied.containers()
                : Map.of();
    }

    void made(
            ScalerContext context,
            long generation,
            String text,
            Map<String, ContainerResources> current,
            Map<String, ContainerResources> sizes,
            boolean inPlace) {
        WorkloadView target = context.target();
        if (trial == null) {
            original.clear();
        }
        current.forEach(original::putIfAbsent);
        applied = new AppliedChange(
                context.now(),
                generation,
                text,
                inPlace ? AppliedChange.digest(target.template().spec().sizes()) : "",
                inPlace ? sizes : Map.of());
        // A rollout of what the pods were resized to puts nothing new on trial, once that has been judged.
        if (!current.entrySet().containsAll(sizes.entrySet()) || (trial != null && trial.isOpen())) {
            trial = Trial.start(
                    trial, current, sizes, inPlace ? null : target.rollout().revision(), context.now());
        }
    }

    /** Returns the sizes that the template must be given back; empty if there are none. */
    Map<String, ContainerResources> review(ScalerPolicy policy, ScalerContext context) {
        if (!(trial instanceof Trial last) || last.state() == Trial.State.Undone) {
            return Map.of();
        }
        if (last.replaced() == null
                ? held(policy, context).isEmpty()
                : !context.target().template().spec().unlike(last.after()).isEmpty()) {
            if (context.target().rollout().revision().equals(last.replaced())) {
                awaitRollout(last, context.now());
            } else {
                changedByOthers(last, context);
            }
            return Map.of();
        }
        if (!last.isOpen()) {
            return Map.of();
        }
        Trial judged = new TrialCheck(last, context, Comparators.min(LONGEST_TRIAL, policy.interval())).judge();
        trial = judged;
        if (judged.state() != Trial.State.Undone) {
            return Map.of();
        }
        undo(last, judged.message(), context.now());
        if (last.replaced() == null && applied != null) {
            applied = new AppliedChange(
                    applied.at(), applied.generation(), applied.changes(), applied.template(), last.before());
            return Map.of();
        }
        return last.before();
    }

    /** The status is written first, and the rollout has not followed. One that lands late must still find its trial. */
    private void awaitRollout(Trial last, Instant now) {
        if (last.since().plus(LANDS_WITHIN).isAfter(now)) {
            trial = last.in(last.state(), "the API server has not confirmed the rollout, which may still land");
        } else {
            trial = null;
            applied = null;
        }
    }

    /** Helm writes its chart's sizes at each upgrade, and means nothing by it. */
    private void changedByOthers(Trial last, ScalerContext context) {
        Trial.Revision now = context.target().rollout().revision();
        trial = null;
        if (last.replaced() instanceof Trial.Revision old
                && old.digest().equals(now.digest())
                && !context.templateWriter().equals(HELM)) {
            undo(last, "someone has put the template back", context.now());
        }
    }

    private void undo(Trial last, String cause, Instant now) {
        floors = floors.and(last.cuts());
        trial = last.undone(
                "%s, so this change is undone and is not made again: %s"
                        .formatted(cause, applied == null ? "" : applied.changes()),
                now);
    }

    /** Only the guardrails can ask for that, so an edit of the scaler allows one more try. */
    boolean isUndoneAgainBy(Recommendation advised, long generation) {
        return trial != null
                && applied != null
                && applied.generation() == generation
                && trial.state() == Trial.State.Undone
                && (trial.isRepeatedBy(advised.next()) || floors.areBrokenBy(advised.current(), advised.next()));
    }

    /**
     * The broken pods that have other sizes than their template, and that nothing else would replace: a StatefulSet
     * waits for them to become ready, and the kubelet can't resize them. None is deleted twice for one change.
     */
    Stream<PodView> podsToReplace(ScalerPolicy policy, ScalerContext context) {
        WorkloadView target = context.target();
        if (!(trial instanceof Trial last)
                || target.isBatch()
                || !target.rollout().observed()
                || !(target.is(Kind.STATEFUL_SET) || !held(policy, context).isEmpty())
                || target.template().spec().containers().isEmpty()
                || !target.template().spec().unlike(last.wanted()).isEmpty()) {
            return Stream.empty();
        }
        return context.pods().stream()
                .filter(pod -> pod.controlled()
                        && !pod.ready()
                        && !pod.spec().has(last.wanted())
                        && pod.created().isBefore(last.since())
                        && (last.state() == Trial.State.Undone || pod.isCrashing(context.now())));
    }

    /** Those that are kept, without any that is only on trial. */
    Floors learnedFloors() {
        return floors;
    }
}
