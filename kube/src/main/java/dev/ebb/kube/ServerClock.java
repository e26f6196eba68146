package dev.ebb.kube;

import java.time.Instant;
import java.time.InstantSource;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/** The latest time that the API server's clock can show, by the {@code Date} of its last answer. Without one, that is any time. */
final class ServerClock implements InstantSource {
    private record Answer(String date, long askedNanos) {}

    private volatile Answer last = new Answer("", 0);

    /** {@code askedNanos} is the {@link System#nanoTime} from before the request, so that a slow answer can only make this later. */
    void note(@Nullable String date, long askedNanos) {
        if (date != null) {
            last = new Answer(date, askedNanos);
        }
    }

    @Override
    public Instant instant() {
        Answer answer = last;
        try {
            // The header is rounded down to the second.
            return DateTimeFormatter.RFC_1123_DATE_TIME
                    .parse(answer.date, Instant::from)
                    .plusSeconds(1)
                    .plusNanos(System.nanoTime() - answer.askedNanos);
        } catch (DateTimeParseException _) {
            return Instant.MAX;
        }
    }
}
