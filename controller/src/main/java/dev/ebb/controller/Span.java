package dev.ebb.controller;

import dev.ebb.wire.Times;
import java.time.Instant;

/** The first and the latest of some times. */
record Span(Instant first, Instant last) {
    static final Span NEVER = new Span(Instant.MAX, Instant.MIN);

    boolean happened() {
        return !first.isAfter(last);
    }

    Span and(Span other) {
        return new Span(Times.earlier(first, other.first), Times.later(last, other.last));
    }
}
