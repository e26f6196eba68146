package dev.ebb.controller.rules;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import com.google.common.cache.CacheBuilder;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Map;

/**
 * A cron expression of five fields, on a wall clock that never jumps. Given a zone, cron-utils would leave out a time
 * that daylight saving skips.
 */
record Cron(String text) {
    private static final CronParser PARSER = new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
    private static final Map<String, ExecutionTime> PARSED = CacheBuilder.newBuilder()
            .maximumSize(1_000)
            .<String, ExecutionTime>build()
            .asMap();
    private static final ZonedDateTime SOME_DAY = ZonedDateTime.parse("2026-01-01T00:00:00Z");

    /** Throws an {@link IllegalArgumentException} that names the field. */
    static Cron parse(String field, String text) {
        try {
            var _ = new Cron(text).times();
            return new Cron(text);
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(
                    "%s '%s' is no cron time such as '0 20 * * 1-5': %s".formatted(field, text, e.getMessage()), e);
        }
    }

    private ExecutionTime times() {
        return PARSED.computeIfAbsent(text, _ -> {
            ExecutionTime times = ExecutionTime.forCron(PARSER.parse(text).validate());
            if (times.nextExecution(SOME_DAY).isEmpty()) {
                throw new IllegalArgumentException("no day has that date");
            }
            return times;
        });
    }

    /** The latest that is not after this time. */
    LocalDateTime last(LocalDateTime time) {
        return times().lastExecution(minute(time).plusMinutes(1))
                .map(ZonedDateTime::toLocalDateTime)
                .orElseThrow();
    }

    /** The first after this time. */
    LocalDateTime next(LocalDateTime time) {
        return times().nextExecution(minute(time))
                .map(ZonedDateTime::toLocalDateTime)
                .orElseThrow();
    }

    private static ZonedDateTime minute(LocalDateTime time) {
        return time.truncatedTo(ChronoUnit.MINUTES).atZone(ZoneOffset.UTC);
    }
}
