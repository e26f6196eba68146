package dev.ebb.api.scaler;

import com.fasterxml.jackson.annotation.JsonGetter;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.ebb.common.Digests;
import dev.ebb.common.RequestAndLimit;
import dev.ebb.kube.resources.ContainerResources;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;

/** A scaler's last change. */
public record AppliedChange(
        Instant at,

        @JsonPropertyDescription("The scaler's, at that time.")
        long generation,

        String changes,

        @JsonPropertyDescription("A digest of the template's sizes at that time.")
        String template,

        @JsonPropertyDescription("What each pod is resized to. Absent after a rollout.") @ContainerSizes.AsList
        Map<String, ContainerResources> containers) {
    public enum Method {
        InPlace,
        Rollout
    }

    @JsonGetter("method")
    public Method method() {
        return containers.isEmpty() ? Method.Rollout : Method.InPlace;
    }

    /** Statuses hold such digests, so this spelling must stay. */
    public static String digest(Map<String, ContainerResources> template) {
        return Digests.of(template.entrySet().stream()
                .map(each -> "%s=Sizes[cpu=%s, memory=%s]"
                        .formatted(
                                each.getKey(),
                                text(each.getValue().cpu()),
                                text(each.getValue().memory())))
                .collect(Collectors.joining(", ", "{", "}")));
    }

    private static String text(RequestAndLimit size) {
        return "Size[request=" + size.request() + ", limit=" + size.limit() + "]";
    }
}
