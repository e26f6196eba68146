package dev.ebb.controller;

import dev.ebb.wire.Counts;

/** All that has been posted to a half. */
final class Tally {
    final long id;
    final Half half;
    Counts counts = Counts.ZERO;
    Span seen = Span.NEVER;

    /** The part of {@link #seen} that no correction can take back. */
    Span settled = Span.NEVER;

    /** How many postings to it may yet be corrected. */
    int provisional;

    Tally(long id, Half half) {
        this.id = id;
        this.half = half;
    }

    boolean isAtRest() {
        return counts.open() == 0 && provisional == 0;
    }

    boolean isFailedCallToSeveral() {
        return counts.failed() > 0 && !half.candidates().isEmpty();
    }
}
