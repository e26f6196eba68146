package dev.ebb.controller.sizing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.ebb.controller.kube.Fields;
import dev.ebb.controller.resources.Sizes;
import dev.ebb.inventory.kube.Tree;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A scaler's last change.
 *
 * @param generation of the scaler, at that time
 * @param template a digest of the template's sizes, which {@code held} stand in for
 * @param held what each pod is resized to; empty after a rollout
 */
record Applied(Instant at, long generation, String changes, String template, Map<String, Sizes> held) {
    static @Nullable Applied read(Tree applied) {
        Map<String, Sizes> held = new LinkedHashMap<>();
        applied.each("containers").forEach(each -> held.put(each.text("name"), Sizes.read(each)));
        return applied.time("at") instanceof Instant at
                ? new Applied(
                        at,
                        (long) applied.number("generation"),
                        applied.text("changes"),
                        applied.text("template"),
                        held)
                : null;
    }

    static String digest(Target target) {
        return Hashing.sha256()
                .hashString(target.template().sizes().toString(), UTF_8)
                .toString()
                .substring(0, 10);
    }

    Map<String, Object> json() {
        return Fields.of(
                "at", at,
                "generation", generation,
                "method", held.isEmpty() ? "Rollout" : "InPlace",
                "changes", changes,
                "template", template,
                "containers",
                        held.entrySet().stream()
                                .map(each -> Fields.of(
                                        "name",
                                        each.getKey(),
                                        "resources",
                                        each.getValue().json()))
                                .toList());
    }
}
