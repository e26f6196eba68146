package dev.ebb.api.rule;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import com.google.common.cache.CacheBuilder;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A cron expression of five fields, on a wall clock that never jumps. Given a zone, cron-utils would leave out a time
 * that daylight saving skips.
 */
public record Cron(String text) {
    private static final CronParser PARSER = new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
    private static final Map<String, ExecutionTime> PARSED = CacheBuilder.newBuilder()
            .maximumSize(1_000)
            .<String, ExecutionTime>build()
            .asMap();
    private static final ZonedDateTime SOME_DAY = ZonedDateTime.parse("2026-01-01T00:00:00Z");
    private static final List<String> DAYS = List.of("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT");
    private static final String DAY = "(0?[0-7]|" + String.join("|", DAYS) + ")";

    /** An item of the last field, such as {@code SUN-THU/2}. */
    private static final Pattern DAY_RANGE = Pattern.compile(
            "(?<=[\\s,])" + DAY + "-" + DAY + "(?:/([1-7]))?(?=(?:,\\S*)?\\s*$)", Pattern.CASE_INSENSITIVE);

    /** Throws an {@link IllegalArgumentException} that names the field. */
    public static Cron parse(String field, String text) {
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
            String listed = DAY_RANGE.matcher(text).replaceAll(Cron::listDays);
            ExecutionTime times = ExecutionTime.forCron(PARSER.parse(listed).validate());
            if (times.nextExecution(SOME_DAY).isEmpty()) {
                throw new IllegalArgumentException("no day has that date");
            }
            return times;
        });
    }

    /**
     * Sunday is 0 where a range starts and 7 where it ends, but cron-utils always takes SUN for 7. So it is given the
     * days one by one. A range that runs backwards is left for it to refuse.
     */
    private static String listDays(MatchResult range) {
        int first = day(range.group(1));
        int last = day(range.group(2));
        int from = first == 7 && last != 7 ? 0 : first;
        int to = last == 0 && from != 0 ? 7 : last;
        int step = range.group(3) == null ? 1 : Integer.parseInt(range.group(3));
        return from > to
                ? range.group()
                : IntStream.iterate(from, day -> day <= to, day -> day + step)
                        .mapToObj(day -> Integer.toString(day % 7))
                        .distinct()
                        .collect(Collectors.joining(","));
    }

    private static int day(String text) {
        int named = DAYS.indexOf(text.toUpperCase(Locale.ROOT));
        return named < 0 ? Integer.parseInt(text) : named;
    }

    /** The latest that is not after this time. */
    public LocalDateTime last(LocalDateTime time) {
        return times().lastExecution(minute(time).plusMinutes(1))
                .map(ZonedDateTime::toLocalDateTime)
                .orElseThrow();
    }

    /** The first after this time. */
    public LocalDateTime next(LocalDateTime time) {
        return times().nextExecution(minute(time))
                .map(ZonedDateTime::toLocalDateTime)
                .orElseThrow();
    }

    private static ZonedDateTime minute(LocalDateTime time) {
        return time.truncatedTo(ChronoUnit.MINUTES).atZone(ZoneOffset.UTC);
    }
}
