package dev.ebb.controller.use;

import dev.ebb.v1.Peer;
import java.time.Instant;

/**
 * One sign that an application is in use.
 *
 * @param workload the one that shows it
 * @param from the start of the time in which it fell. That is {@code at}, but for a sample of CPU.
 * @param at when it restarted the idle timer
 * @param holdsUntil until when it keeps the application awake, however short the timer
 * @param underWay whether it is work that a stop would cut off now
 * @param what for people
 */
public record Use(
        Kind kind, Peer workload, Instant from, Instant at, Instant holdsUntil, boolean underWay, String what) {
    public enum Kind {
        CALL("Used"),
        OPEN_CONNECTION("OpenConnection"),
        WORKER_CALL("Working"),
        CPU("Computing"),
        EXEC("Exec"),
        JOB("JobRunning"),
        TRIGGER("Triggered");

        private final String reason;

        Kind(String reason) {
            this.reason = reason;
        }

        /** As a rule's status has it. */
        public String reason() {
            return reason;
        }
    }

    /** Whether it keeps awake what would be idle with no use after {@code since}. */
    public boolean counts(Instant since, Instant now) {
        return underWay || at.isAfter(since) || holdsUntil.isAfter(now);
    }

    /** One that is over. */
    public static Use past(Kind kind, Peer workload, Instant at, String what) {
        return new Use(kind, workload, at, at, at, false, what);
    }

    public static Use ongoing(Kind kind, Peer workload, Instant now, String what) {
        return new Use(kind, workload, now, now, now, true, what);
    }
}
