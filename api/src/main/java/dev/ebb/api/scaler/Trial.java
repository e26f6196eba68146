package dev.ebb.api.scaler;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.ebb.kube.meta.Reason;
import dev.ebb.kube.resources.ContainerResources;
import dev.ebb.kube.resources.Resource;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a scaler's last change has fared. */
public record Trial(
        State state,

        @JsonPropertyDescription("When it was made or, once it is undone, when that was.")
        Instant since,

        @JsonPropertyDescription("The last good sizes.") @ContainerSizes.AsList
        Map<String, ContainerResources> before,

        @ContainerSizes.AsList Map<String, ContainerResources> after,

        @JsonPropertyDescription("The template that a rollout has replaced. Absent for a change in place.") @Nullable
        Revision replaced,

        String message) {
    public enum State {
        OnTrial,
        /** It serves well, but a program may read its memory limit only when it starts. */
        AwaitingRestart,
        Passed,
        /** It only gave more room, and the pods fail all the same. */
        NoCure,
        Undone
    }

    /** {@code generation} is the workload's. */
    public record Revision(String digest, long generation) {}

    /** Sizes that are still on trial are not yet good ones to go back to. */
    public static Trial start(
            @Nullable Trial last,
            Map<String, ContainerResources> current,
            Map<String, ContainerResources> after,
            @Nullable Revision replaced,
            Instant now) {
        Map<String, ContainerResources> before = new LinkedHashMap<>(current);
        before.keySet().retainAll(after.keySet());
        if (last != null && last.isOpen()) {
            before.replaceAll(last.before::getOrDefault);
        }
        return new Trial(State.OnTrial, now, before, after, replaced, "no pod has the new sizes yet");
    }

    public boolean isOpen() {
        return state == State.OnTrial || state == State.AwaitingRestart;
    }

    public Trial in(State next, String why) {
        return new Trial(next, since, before, after, replaced, why);
    }

    public Trial undone(String why, Instant now) {
        return new Trial(State.Undone, now, before, after, replaced, why);
    }

    public Map<String, ContainerResources> wanted() {
        return state == State.Undone ? before : after;
    }

    public Floors cuts() {
        return Floors.ofCuts(before, after);
    }

    public boolean lowersLimit(String container, Resource resource) {
        return Floors.lowersLimit(before, after, container, resource);
    }

    /** Whether these sizes would make an undone change again, where no floor stands against that. */
    public boolean isRepeatedBy(Map<String, ContainerResources> next) {
        return state == State.Undone
                && cuts().isEmpty()
                && Floors.ofCuts(after, next).isEmpty();
    }

    public Reason reason() {
        return new Reason(state.name(), message);
    }
}
