package dev.ebb.operator.sizing.decide;

import com.google.common.collect.Streams;
import dev.ebb.api.scaler.Floors;
import dev.ebb.api.scaler.Trial;
import dev.ebb.common.Durations;
import dev.ebb.common.Times;
import dev.ebb.kube.meta.Reason;
import dev.ebb.kube.resources.Resource;
import dev.ebb.operator.snapshot.ContainerStatus;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.trial.Evidence;
import dev.ebb.operator.trial.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Judges a change by the pods that have it. They must stay ready for {@code length}. */
record TrialCheck(Trial trial, ScalerContext context, Duration length) implements Evidence {
    /** Long enough for a slow start, and for an autoscaler to add a node. */
    private static final Duration READY_WITHIN = Duration.ofMinutes(5);

    /** Where no pod is ready, callers wait, and the waker holds them for 5 minutes by default. */
    private static final Duration FIRST_READY_WITHIN = Duration.ofMinutes(2);

    /** A rollout may be refused a pod for a moment, until an old one has gone. */
    private static final Duration CREATED_WITHIN = Duration.ofSeconds(20);

    /** {@code Undone} says that it must be. */
    Trial judge() {
        return switch (Verdict.of(this)) {
            case Verdict.Undo(Reason why) -> trial.undone(why.message(), context.now());
            case Verdict.NoCure(Reason why) -> trial.in(Trial.State.NoCure, why.message());
            case Verdict.Wait(Reason why) ->
                trial.state() == Trial.State.OnTrial ? trial.in(Trial.State.valueOf(why.word()), why.message()) : trial;
            case Verdict.Keep _ ->
                trial.in(
                        Trial.State.Passed,
                        hasSucceeded()
                                ? "a Job has succeeded with the new sizes"
                                : "its pods have run well with the new sizes");
        };
    }

    @Override
    public @Nullable Reason harm() {
        String harm = cannotStart(tried());
        return reason(
                Trial.State.Undone,
                harm == null && Floors.tightens(trial.before(), trial.after()) ? fault(tried()) : harm);
    }

    @Override
    public @Nullable Reason failure() {
        return reason(Trial.State.NoCure, fault(tried()));
    }

    @Override
    public @Nullable Reason doubt() {
        if (hasSucceeded()) {
            return null;
        }
        if (unproven(tried()) instanceof String wait) {
            return reason(Trial.State.OnTrial, wait);
        }
        return awaitsRestart(tried())
                ? reason(
                        Trial.State.AwaitingRestart,
                        "its pods run well, but none has yet restarted with the lower memory limit")
                : null;
    }

    private static @Nullable Reason reason(Trial.State state, @Nullable String message) {
        return message == null ? null : new Reason(state.name(), message);
    }

    private List<PodView> tried() {
        return context.pods().stream()
                .filter(pod -> pod.spec().has(trial.after()))
                .toList();
    }

    private boolean hasSucceeded() {
        return jobs("Succeeded").findAny().isPresent();
    }

    private @Nullable String cannotStart(List<PodView> tried) {
        Stream<String> refused = Stream.ofNullable(context.target().rollout().failure())
                .filter(each -> hasLasted(each.lastTransitionTime(), tried.isEmpty() ? CREATED_WITHIN : READY_WITHIN))
                .map(each -> "its pods can't be made: " + each.message());
        Stream<String> pending = tried.stream()
                .filter(pod -> !pod.isScheduled() && hasLasted(pod.created(), READY_WITHIN))
                .map(pod -> "no node has taken " + pod.name());
        return Stream.concat(refused, pending).findFirst().orElse(null);
    }

    private @Nullable String fault(List<PodView> tried) {
        Duration readyWithin = context.pods().stream().anyMatch(PodView::ready) ? READY_WITHIN : FIRST_READY_WITHIN;
        return Streams.concat(
                        tried.stream().flatMap(this::crashes),
                        jobs("Failed").map(pod -> pod.name() + " has failed"),
                        tried.stream()
                                .filter(pod -> pod.isScheduled()
                                        && !pod.ready()
                                        && hasLasted(pod.readinessChanged(), readyWithin))
                                .map(pod -> pod.name() + " has not been ready for " + Durations.text(readyWithin)),
                        trial.after().entrySet().stream()
                                .filter(each -> trial.lowersLimit(each.getKey(), Resource.CPU)
                                        && context.profiles()
                                                        .apply(each.getKey())
                                                        .cpu()
                                                        .ceiling()
                                                >= each.getValue().cpu().limit())
                                .map(each -> each.getKey() + " is throttled by its new CPU limit"))
                .findFirst()
                .orElse(null);
    }

    /** One crash is forgiven, as a program may start before what it calls does. */
    private Stream<String> crashes(PodView pod) {
        return pod.statuses().stream().flatMap(status -> {
            ContainerStatus.End end = status.lastEnd();
            boolean killed = end.reason().equals("OOMKilled");
            String what = killed ? "ran out of memory" : "keeps ending, with exit code " + end.exitCode();
            return end.finishedAt().isAfter(trial.since()) && (killed || status.restarts() >= 2)
                    ? Stream.of("%s of %s %s".formatted(status.name(), pod.name(), what))
                    : Stream.empty();
        });
    }

    private Stream<PodView> jobs(String phase) {
        return context.ended().stream()
                .filter(pod -> context.target().isBatch()
                        && pod.phase().equals(phase)
                        && pod.spec().has(trial.after()));
    }

    private @Nullable String unproven(List<PodView> tried) {
        if (tried.isEmpty()) {
            return "no pod has the new sizes yet";
        }
        if (!tried.stream()
                .allMatch(pod -> pod.ready() && !pod.isResizing() && hasLasted(pod.readinessChanged(), length))) {
            return "the pods with the new sizes must stay ready for " + Durations.text(length);
        }
        Instant ready = tried.stream().map(PodView::readinessChanged).reduce(trial.since(), Times::later);
        return context.isExposed() && !context.lastInUse().isAfter(ready)
                ? "it has not yet been called with the new sizes"
                : null;
    }

    /** A pod that is resized after its start has started with the template's sizes, so only a restart tells. */
    private boolean awaitsRestart(List<PodView> tried) {
        return trial.replaced() == null
                && trial.after().keySet().stream()
                        .filter(name -> trial.lowersLimit(name, Resource.MEMORY))
                        .anyMatch(name -> tried.stream()
                                .flatMap(pod -> pod.statuses().stream())
                                .noneMatch(status -> status.name().equals(name)
                                        && status.lastEnd().finishedAt().isAfter(trial.since())));
    }

    private boolean hasLasted(Instant from, Duration time) {
        return !Times.later(from, trial.since()).plus(time).isAfter(context.now());
    }
}
