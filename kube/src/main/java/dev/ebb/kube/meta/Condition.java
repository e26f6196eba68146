package dev.ebb.kube.meta;

import dev.ebb.kube.json.Tree;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Required;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;

/** One of an object's conditions. */
public record Condition(
        @Required String type,
        @Required @SchemaFrom(type = Status.class) String status,
        @Required String reason,
        String message,
        @Required Instant lastTransitionTime) {
    /** The values of {@code status}. */
    enum Status {
        True,
        False,
        Unknown
    }

    public Condition {
        lastTransitionTime = Objects.requireNonNullElse(lastTransitionTime, Instant.EPOCH);
    }

    /** The one of this type in any object's status, if it is True. */
    public static Optional<Condition> holding(Tree object, String type) {
        return object.each("status", "conditions")
                .filter(each -> each.text("type").equals(type) && each.is("status"))
                .findFirst()
                .map(each -> new Condition(
                        type,
                        each.text("status"),
                        each.text("reason"),
                        each.text("message"),
                        Objects.requireNonNullElse(each.time("lastTransitionTime"), Instant.EPOCH)));
    }
}
