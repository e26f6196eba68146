package dev.ebb.controller.totals;

import dev.ebb.common.Span;
import java.util.List;
import java.util.Map;

/**
 * All that one replica knows of a stretch of time, of one {@link Source}. Replicas' samples may overlap.
 *
 * @param neededNodes by pool, if that was worked out
 */
public record TotalsSample(Source source, Span span, List<Line> lines, Map<String, Integer> neededNodes) {
    /** Each has its own record of the time that is counted, since sleeps are known also of a time that nobody saw. */
    public enum Source {
        PODS,
        SLEEPS
    }

    /** An account had so much, for so long. */
    public record Line(Account account, Map<String, String> labels, Category category, Span span, Amounts amounts) {}
}
