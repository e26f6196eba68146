package dev.ebb.controller.sizing;

import dev.ebb.controller.kube.Fields;
import dev.ebb.controller.kube.Reason;
import dev.ebb.controller.resources.Resource;
import dev.ebb.controller.resources.Sizes;
import dev.ebb.inventory.kube.Tree;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a scaler's last change has fared.
 *
 * @param since when it was made or, once it is undone, when that was
 * @param before the last good sizes
 * @param replaced the template that a rollout has replaced; null for a change in place
 */
record Trial(
        State state,
        Instant since,
        Map<String, Sizes> before,
        Map<String, Sizes> after,
        @Nullable Revision replaced,
        String message) {
    enum State {
        OnTrial,
        /** It serves well, but a program may read its memory limit only when it starts. */
        AwaitingRestart,
        Passed,
        /** It only gave more room, and the pods fail all the same. */
        NoCure,
        Undone
    }

    /** {@code generation} is the workload's. */
    record Revision(String digest, long generation) {}

    static @Nullable Trial read(Tree trial) {
        return trial.time("since") instanceof Instant since
                ? new Trial(
                        State.valueOf(trial.text("state")),
                        since,
                        Sizes.readAll(trial.at("before")),
                        Sizes.readAll(trial.at("after")),
                        trial.at("replaced").exists()
                                ? new Revision(
                                        trial.text("replaced", "digest"), (long) trial.number("replaced", "generation"))
                                : null,
                        trial.text("message"))
                : null;
    }

    /** Sizes that are still on trial are not yet good ones to go back to. */
    static Trial start(
            @Nullable Trial last,
            Map<String, Sizes> current,
            Map<String, Sizes> after,
            @Nullable Revision replaced,
            Instant now) {
        Map<String, Sizes> before = new LinkedHashMap<>(current);
        before.keySet().retainAll(after.keySet());
        if (last != null && last.isOpen()) {
            before.replaceAll(last.before::getOrDefault);
        }
        return new Trial(State.OnTrial, now, before, after, replaced, "no pod has the new sizes yet");
    }

    boolean isOpen() {
        return state == State.OnTrial || state == State.AwaitingRestart;
    }

    Trial in(State next, String why) {
        return new Trial(next, since, before, after, replaced, why);
    }

    Trial undone(String why, Instant now) {
        return new Trial(State.Undone, now, before, after, replaced, why);
    }

    Map<String, Sizes> wanted() {
        return state == State.Undone ? before : after;
    }

    Floors cuts() {
        return Floors.ofCuts(before, after);
    }

    boolean lowersLimit(String container, Resource resource) {
        return Floors.lowersLimit(before, after, container, resource);
    }

    /** Whether these sizes would make an undone change again, where no floor stands against that. */
    boolean isRepeatedBy(Map<String, Sizes> next) {
        return state == State.Undone
                && cuts().isEmpty()
                && Floors.ofCuts(after, next).isEmpty();
    }

    Reason reason() {
        return new Reason(state.name(), message);
    }

    Map<String, Object> json() {
        return Fields.of(
                "state",
                state.name(),
                "since",
                since,
                "before",
                Sizes.jsonOf(before),
                "after",
                Sizes.jsonOf(after),
                "replaced",
                replaced == null ? null : Fields.of("digest", replaced.digest, "generation", replaced.generation),
                "message",
                message);
    }
}
