package dev.ebb.controller.kube;

import dev.ebb.inventory.kube.Tree;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One of an object's conditions. {@code status} is True, False or Unknown. */
public record Condition(String type, String status, String reason, String message, Instant lastTransitionTime) {
    public static List<Condition> readAll(Tree status) {
        return status.each("conditions")
                .map(each -> new Condition(
                        each.text("type"),
                        each.text("status"),
                        each.text("reason"),
                        each.text("message"),
                        Objects.requireNonNullElse(each.time("lastTransitionTime"), Instant.EPOCH)))
                .toList();
    }

    public Map<String, Object> json() {
        return Fields.of(
                "type", type,
                "status", status,
                "reason", reason,
                "message", message,
                "lastTransitionTime", lastTransitionTime);
    }
}
