package dev.ebb.agent;

import java.time.Duration;
import java.time.Instant;

/**
 * Which steps report. An agent that sheds load skips as many as it can and still stay fresh, so the slower its steps
 * are, the fewer it skips.
 */
public final class ReportSchedule {
    /** A controller stops trusting an agent after 5 s. The rest of that is for the report to be made and to arrive. */
    static final Duration LONGEST_SILENCE = Duration.ofMillis(3_500);

    private Instant steppedAt = Instant.EPOCH;
    private Instant reportedAt = Instant.EPOCH;

    public boolean isDue(Instant now, boolean shedding) {
        Instant nextStep = now.plus(Duration.between(steppedAt, now));
        steppedAt = now;
        if (shedding && !nextStep.isAfter(reportedAt.plus(LONGEST_SILENCE))) {
            return false;
        }
        reportedAt = now;
        return true;
    }
}
