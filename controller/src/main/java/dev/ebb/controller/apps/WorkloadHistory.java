package dev.ebb.controller.apps;

import dev.ebb.common.Times;
import java.time.Duration;
import java.time.Instant;

/** All that is kept of one workload's activity. */
final class WorkloadHistory {

    /**
     * An agent that was cut off vouches for that time afterwards, but tells only when each edge was last used. So only
     * time that was seen as it passed, with no longer a break than this, is history.
     */
    private static final Duration LONGEST_BREAK = Duration.ofSeconds(45);

    final MinuteHistory minutes = new MinuteHistory();

    /** Equal for workloads that a call between them puts in one application. Empty if it is shared, or too new. */
    String circle = "";

    /** Whether a rule would stop it. */
    boolean stoppable;

    /** As {@code WorkloadRoles} has them. */
    boolean worker;

    boolean infrastructure;

    boolean stored;
    Instant listedAt;

    private Instant coveredFrom = Instant.MAX;
    private Instant coveredTo = Instant.MIN;
    private boolean covered;

    /** Bit N stands for N minutes before {@link #lastChatter}. Chatter is recorded once its minute proves covered. */
    private long chatter;

    private int lastChatter;

    WorkloadHistory(Instant now) {
        listedAt = now;
    }

    void chatter(int minute) {
        if (minute > lastChatter) {
            chatter = minute - lastChatter < Long.SIZE ? chatter << (minute - lastChatter) : 0;
            lastChatter = minute;
        }
        chatter |= lastChatter - minute < Long.SIZE ? 1L << (lastChatter - minute) : 0;
    }

    private boolean hadChatter(int minute) {
        int age = lastChatter - minute;
        return age >= 0 && age < Long.SIZE && (chatter >>> age & 1) != 0;
    }

    void doubtChatter(int until) {
        minutes.doubtChatter(until);
        for (int minute = lastChatter; minute > 0 && lastChatter - minute < Long.SIZE; minute--) {
            if (minute < until && hadChatter(minute)) {
                minutes.use(minute);
            }
        }
    }

    void cover(Instant from, Instant to) {
        boolean unbroken = !coveredTo.plus(LONGEST_BREAK).isBefore(to);
        coveredFrom = unbroken ? Times.later(coveredFrom, from) : Times.later(from, to);
        for (int minute = firstOpenMinute(); minute < MinuteHistory.of(to); minute++) {
            minutes.cover(minute, hadChatter(minute));
        }
        coveredTo = Times.later(coveredTo, to);
        covered = true;
    }

    void resume(Instant at) {
        int minute = MinuteHistory.of(at);
        if (minute > 0 && minutes.read(minute - 1, minute).unobserved().isEmpty()) {
            coveredFrom = MinuteHistory.start(minute);
            coveredTo = at;
        }
    }

    void doubt() {
        covered = false;
    }

    boolean isCovered() {
        return covered;
    }

    /** The first minute that has been covered from its start, and not yet recorded. */
    private int firstOpenMinute() {
        return Math.max(MinuteHistory.of(coveredTo), MinuteHistory.of(coveredFrom.minusNanos(1)) + 1);
    }

    /** The minutes that are still under way are as they have been so far. */
    ActivitySeries read(int from, int until) {
        ActivitySeries activity = minutes.read(from, until);
        if (covered) {
            int end = Math.min(until, MinuteHistory.of(coveredTo.plus(LONGEST_BREAK)) + 1);
            for (int minute = Math.max(from, firstOpenMinute()); minute < end; minute++) {
                activity.unobserved().clear(minute - from);
                activity.chatter().set(minute - from, hadChatter(minute));
            }
        }
        return activity;
    }
}
