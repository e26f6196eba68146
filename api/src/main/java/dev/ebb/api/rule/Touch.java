package dev.ebb.api.rule;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Something that a person did, as a rule's annotation holds it: a time, a space, and who did what. */
public record Touch(String text) {
    /** The latest exec, attach, port-forward or change. */
    public static final String LAST = "ebb.dev/last-touch";

    public static final String LAST_FORWARD = "ebb.dev/last-port-forward";

    public static Touch of(Instant at, String what) {
        return new Touch(at.truncatedTo(ChronoUnit.MILLIS) + " " + what);
    }

    public String what() {
        return text.substring(text.indexOf(' ') + 1);
    }

    /** Null if it has none. */
    public @Nullable Instant at() {
        try {
            return text.isEmpty()
                    ? null
                    : OffsetDateTime.parse(text.split(" ", 2)[0]).toInstant();
        } catch (DateTimeParseException _) {
            return null;
        }
    }
}
