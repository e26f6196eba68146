package dev.ebb.controller.cost;

import static dev.ebb.controller.request.RequestValidator.require;

import com.google.common.collect.Comparators;
import dev.ebb.common.Span;
import dev.ebb.common.Times;
import dev.ebb.controller.request.RequestRefused;
import dev.ebb.controller.request.RequestValidator;
import dev.ebb.controller.totals.DailyTotals;
import dev.ebb.v1.Period;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.List;

/** The days of a period, both included. */
record Days(LocalDate first, LocalDate last, Instant now) {
    private static final Duration USUAL = Duration.ofDays(7);

    /** Cut down to those that are kept. */
    static Days of(Period period, LocalDate earliest, Instant now) {
        require(!period.hasSince() || period.getFrom().isEmpty(), "a period has either since or from, not both");
        require(RequestValidator.isAge(period.getSince()), "since is negative, or above 100 years");
        LocalDate today = DailyTotals.dayOf(now);
        LocalDate first = period.getFrom().isEmpty()
                ? DailyTotals.dayOf(now.minus(period.hasSince() ? Times.duration(period.getSince()) : USUAL))
                : day(period.getFrom());
        LocalDate last = period.getTo().isEmpty() ? today : Comparators.min(today, day(period.getTo()));
        require(!first.isAfter(last), "the period begins on " + first + ", which is after its end on " + last);
        require(!last.isBefore(earliest), "totals are kept only from " + earliest + " on");
        return new Days(Comparators.max(first, earliest), last, now);
    }

    private static LocalDate day(String text) {
        try {
            return LocalDate.parse(text);
        } catch (DateTimeParseException _) {
            throw new RequestRefused(RequestRefused.Reason.MALFORMED, "a day is written like 2026-01-05");
        }
    }

    List<LocalDate> all() {
        return first.datesUntil(last.plusDays(1)).toList();
    }

    Span span() {
        return new Span(DailyTotals.start(first), Times.earlier(now, DailyTotals.start(last.plusDays(1))));
    }
}
