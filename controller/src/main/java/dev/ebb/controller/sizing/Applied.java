package dev.ebb.controller.sizing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.ebb.controller.kube.Fields;
import dev.ebb.controller.resources.Sizes;
import dev.ebb.inventory.kube.Tree;
import java.time.Instant;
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

        return applied.time("at") instanceof Instant at
                ? new Applied(
                        at,
                        (long) applied.number("generation"),
                        applied.text("changes"),
                        applied.text("template"),
                        Sizes.readAll(applied.at("containers")))
                : null;
    }

    static String digest(Target target) {
        return digest(target.template().sizes().toString());
    }

    static String digest(String text) {
        return Hashing.sha256().hashString(text, UTF_8).toString().substring(0, 10);
    }

    Map<String, Object> json() {
        return Fields.of(
                "at", at,
                "generation", generation,
                "method", held.isEmpty() ? "Rollout" : "InPlace",
                "changes", changes,
                "template", template,
                "containers", Sizes.jsonOf(held));
    }
}
