package dev.ebb.controller;

import dev.ebb.wire.Nanos;

/** All that has been posted to a half. */
final class Tally extends Stored {
    final Half half;
    final Link link;

    /** How many postings to it may yet be corrected. */
    int provisional;

    /** When it last went from no open connection to one. */
    long openedNanos = Long.MIN_VALUE;

    // The part of its span that no correction can take back.
    private long settledFirst = Long.MAX_VALUE;
    private long settledLast = Long.MIN_VALUE;

    Tally(long id, Half half, Link link) {
        super(id);
        this.half = half;
        this.link = link;
    }

    void settle(Span seen) {
        settledFirst = Math.min(settledFirst, Nanos.of(seen.first()));
        settledLast = Math.max(settledLast, Nanos.of(seen.last()));
    }

    Span settled() {
        return new Span(Nanos.time(settledFirst), Nanos.time(settledLast));
    }

    boolean isAtRest() {
        return open() == 0 && provisional == 0;
    }

    boolean isFailedCallToSeveral() {
        return counts().failed() > 0 && !half.candidates().isEmpty();
    }
}
