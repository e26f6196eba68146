package dev.ebb.common;

import java.time.Instant;

/** The first and the latest of some times. */
public record Span(Instant first, Instant last) {
    public static final Span NEVER = new Span(Instant.MAX, Instant.MIN);

    public boolean happened() {
        return !first.isAfter(last);
    }

    Span and(Span other) {
        return new Span(Times.earlier(first, other.first), Times.later(last, other.last));
    }
}
