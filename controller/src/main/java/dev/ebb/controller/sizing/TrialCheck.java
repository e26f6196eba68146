package dev.ebb.controller.sizing;

import com.google.common.collect.Streams;
import dev.ebb.controller.resources.Resource;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.wire.Durations;
import dev.ebb.wire.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Judges a change by the pods that have it. They must stay ready for {@code length}. */
record TrialCheck(Trial trial, Scene scene, Duration length) {
    /** Long enough for a slow start, and for an autoscaler to add a node. */
    private static final Duration READY_WITHIN = Duration.ofMinutes(5);

    /** A rollout may be refused a pod for a moment, until an old one has gone. */
    private static final Duration CREATED_WITHIN = Duration.ofSeconds(20);

    /** {@code Undone} says that it must be. */
    Trial judge() {
        List<LivePod> tried =
                scene.pods().stream().filter(pod -> pod.has(trial.after())).toList();
        if (cannotStart(tried) instanceof String fault) {
            return trial.undone(fault, scene.now());
        }
        if (fault(tried) instanceof String fault) {
            return Floors.tightens(trial.before(), trial.after())
                    ? trial.undone(fault, scene.now())
                    : trial.in(Trial.State.NoCure, fault);
        }
        if (jobs("Succeeded").findAny().isPresent()) {
            return trial.in(Trial.State.Passed, "a Job has succeeded with the new sizes");
        }
        if (unproven(tried) instanceof String wait) {
            return trial.state() == Trial.State.OnTrial ? trial.in(Trial.State.OnTrial, wait) : trial;
        }
        return awaitsRestart(tried)
                ? trial.in(
                        Trial.State.AwaitingRestart,
                        "its pods run well, but none has yet restarted with the lower memory limit")
                : trial.in(Trial.State.Passed, "its pods have run well with the new sizes");
    }

    private @Nullable String cannotStart(List<LivePod> tried) {
        Stream<String> refused = scene.target()
                .object()
                .each("status", "conditions")
                .filter(each -> each.text("type").equals("ReplicaFailure") && each.is("status"))
                .filter(each -> hasLasted(
                        LivePod.time(each, "lastTransitionTime"), tried.isEmpty() ? CREATED_WITHIN : READY_WITHIN))
                .map(each -> "its pods can't be made: " + each.text("message"));
        Stream<String> pending = tried.stream()
                .filter(pod -> !pod.isScheduled() && hasLasted(pod.createdAt(), READY_WITHIN))
                .map(pod -> "no node has taken " + pod.name());
        return Stream.concat(refused, pending).findFirst().orElse(null);
    }

    private @Nullable String fault(List<LivePod> tried) {
        return Streams.concat(
                        tried.stream().flatMap(this::crashes),
                        jobs("Failed").map(pod -> pod.name() + " has failed"),
                        tried.stream()
                                .filter(pod -> pod.isScheduled()
                                        && !pod.isReady()
                                        && hasLasted(pod.readinessSince(), READY_WITHIN))
                                .map(pod -> pod.name() + " has not been ready for " + Durations.text(READY_WITHIN)),
                        trial.after().entrySet().stream()
                                .filter(each -> trial.lowersLimit(each.getKey(), Resource.CPU)
                                        && scene.profiles()
                                                        .apply(each.getKey())
                                                        .cpu()
                                                        .ceiling()
                                                >= each.getValue().cpu().limit())
                                .map(each -> each.getKey() + " is throttled by its new CPU limit"))
                .findFirst()
                .orElse(null);
    }

    /** One crash is forgiven, as a program may start before what it calls does. */
    private Stream<String> crashes(LivePod pod) {
        return pod.statuses().flatMap(status -> {
            Tree end = LivePod.lastEnd(status);
            boolean killed = end.text("reason").equals("OOMKilled");
            String what = killed ? "ran out of memory" : "keeps ending, with exit code " + end.text("exitCode");
            return LivePod.time(end, "finishedAt").isAfter(trial.since())
                            && (killed || status.number("restartCount") >= 2)
                    ? Stream.of("%s of %s %s".formatted(status.text("name"), pod.name(), what))
                    : Stream.empty();
        });
    }

    private Stream<LivePod> jobs(String phase) {
        return scene.ended().stream()
                .filter(pod -> scene.target().isBatch() && pod.phase().equals(phase) && pod.has(trial.after()));
    }

    private @Nullable String unproven(List<LivePod> tried) {
        if (tried.isEmpty()) {
            return "no pod has the new sizes yet";
        }
        if (!tried.stream()
                .allMatch(pod -> pod.isReady() && !pod.isResizing() && hasLasted(pod.readinessSince(), length))) {
            return "the pods with the new sizes must stay ready for " + Durations.text(length);
        }
        Instant ready = tried.stream().map(LivePod::readinessSince).reduce(trial.since(), Times::later);
        return scene.isExposed() && !scene.lastInUse().isAfter(ready)
                ? "it has not yet been called with the new sizes"
                : null;
    }

    /** A pod that is resized after its start has started with the template's sizes, so only a restart tells. */
    private boolean awaitsRestart(List<LivePod> tried) {
        return trial.replaced() == null
                && trial.after().keySet().stream()
                        .filter(name -> trial.lowersLimit(name, Resource.MEMORY))
                        .anyMatch(name -> tried.stream()
                                .flatMap(LivePod::statuses)
                                .noneMatch(status -> status.text("name").equals(name)
                                        && LivePod.time(LivePod.lastEnd(status), "finishedAt")
                                                .isAfter(trial.since())));
    }

    private boolean hasLasted(Instant from, Duration time) {
        return !Times.later(from, trial.since()).plus(time).isAfter(scene.now());
    }
}
