package dev.ebb.controller.sizing;

import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import dev.ebb.controller.kube.Fields;
import dev.ebb.controller.resources.Sizes;
import dev.ebb.inventory.Size;
import dev.ebb.inventory.kube.Tree;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a scaler's status remembers of its changes, and what becomes of the last one. */
final class Changes {
    private static final Duration LONGEST_TRIAL = Duration.ofMinutes(10);
    private static final String HELM = "helm";

    private @Nullable Applied applied;
    private @Nullable Trial trial;
    private Floors floors;

    Changes(Tree status) {
        applied = Applied.read(status.at("applied"));
        trial = Trial.read(status.at("trial"));
        floors = new Floors(Sizes.readAll(status.at("floors")));
    }

    @Nullable
    Applied applied() {
        return applied;
    }

    @Nullable
    Trial trial() {
        return trial;
    }

    boolean hasFloors() {
        return !floors.isEmpty();
    }

    /** A limit that is still on trial is not cut further. */
    Floors floors() {
        return trial != null && trial.state() == Trial.State.AwaitingRestart
                ? floors.and(new Floors(Maps.transformValues(
                        trial.after(),
                        each -> new Sizes(Size.NONE, new Size(0, each.memory().limit())))))
                : floors;
    }

    /** What each pod is resized to. Whoever edits the template's sizes means them, at least until the next change is due. */
    Map<String, Sizes> held(Policy policy, Scene scene) {
        return policy.mode() == Policy.Mode.InPlaceOrRecreate
                        && applied != null
                        && applied.template().equals(Applied.digest(scene.target()))
                ? applied.held()
                : Map.of();
    }

    void made(
            Scene scene,
            long generation,
            String text,
            Map<String, Sizes> current,
            Map<String, Sizes> sizes,
            boolean inPlace) {
        Target target = scene.target();
        applied = new Applied(
                scene.now(), generation, text, inPlace ? Applied.digest(target) : "", inPlace ? sizes : Map.of());
        // A rollout of what the pods were resized to puts nothing new on trial, once that has been judged.
        if (!current.entrySet().containsAll(sizes.entrySet()) || (trial != null && trial.isOpen())) {
            trial = Trial.start(trial, current, sizes, inPlace ? null : target.revision(), scene.now());
        }
    }

    /** Returns the sizes that the template must be given back; empty if there are none. */
    Map<String, Sizes> review(Policy policy, Scene scene) {
        if (!(trial instanceof Trial last) || last.state() == Trial.State.Undone) {
            return Map.of();
        }
        if (last.replaced() == null
                ? held(policy, scene).isEmpty()
                : !scene.target().template().unlike(last.after()).isEmpty()) {
            changedByOthers(last, scene);
            return Map.of();
        }
        if (!last.isOpen()) {
            return Map.of();
        }
        Trial judged = new TrialCheck(last, scene, Comparators.min(LONGEST_TRIAL, policy.interval())).judge();
        trial = judged;
        if (judged.state() != Trial.State.Undone) {
            return Map.of();
        }
        undo(last, judged.message(), scene.now());
        if (last.replaced() == null && applied != null) {
            applied = new Applied(
                    applied.at(), applied.generation(), applied.changes(), applied.template(), last.before());
            return Map.of();
        }
        return last.before();
    }

    /** Helm writes its chart's sizes at each upgrade, and means nothing by it. */
    private void changedByOthers(Trial last, Scene scene) {
        Trial.Revision now = scene.target().revision();
        trial = null;
        if (now.equals(last.replaced())) {
            // The status is written first, and the rollout never followed.
            applied = null;
        } else if (last.replaced() instanceof Trial.Revision old
                && old.digest().equals(now.digest())
                && !scene.target().writer().equals(HELM)) {
            undo(last, "someone has put the template back", scene.now());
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
    Stream<LivePod> podsToReplace(Policy policy, Scene scene) {
        Target target = scene.target();
        if (!(trial instanceof Trial last)
                || target.isBatch()
                || !target.isObserved()
                || !(target.is(BuiltIn.StatefulSet) || !held(policy, scene).isEmpty())
                || target.template().slots().isEmpty()
                || !target.template().unlike(last.wanted()).isEmpty()) {
            return Stream.empty();
        }
        return scene.pods().stream()
                .filter(pod -> pod.isControlled()
                        && !pod.isReady()
                        && !pod.has(last.wanted())
                        && pod.createdAt().isBefore(last.since())
                        && (last.state() == Trial.State.Undone || pod.isCrashing(scene.now())));
    }

    Map<String, Object> json() {
        return Fields.of(
                "applied",
                applied == null ? null : applied.json(),
                "trial",
                trial == null ? null : trial.json(),
                "floors",
                Sizes.jsonOf(floors.sizes()));
    }
}
