package dev.ebb.common;

import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The one grammar for durations: {@code 30s}, {@code 15m}, {@code 1h30m}, {@code 7d}, {@code 250ms}. */
public final class Durations {
    /** No duration that Ebb accepts is longer, so sums of them never overflow. */
    public static final Duration MAX = Duration.ofDays(36_500);

    private static final String[] UNITS = {"d", "h", "m", "s", "ms"};
    private static final long[] MILLIS = {86_400_000, 3_600_000, 60_000, 1_000, 1};
    private static final Pattern GRAMMAR =
            Pattern.compile("(?:(\\d{1,9})d)?(?:(\\d{1,9})h)?(?:(\\d{1,9})m)?(?:(\\d{1,9})s)?(?:(\\d{1,9})ms)?");

    private Durations() {}

    /** Reads a positive duration, or throws an {@link IllegalArgumentException} that says what is expected. */
    public static Duration parse(String text) {
        Matcher parts = GRAMMAR.matcher(text);
        if (text.isEmpty() || !parts.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not a duration such as 30s, 15m, 1h30m or 7d");
        }
        long millis = 0;
        for (int unit = 0; unit < UNITS.length; unit++) {
            String number = parts.group(unit + 1);
            millis += number == null ? 0 : Long.parseLong(number) * MILLIS[unit];
        }
        if (millis == 0 || millis > MAX.toMillis()) {
            throw new IllegalArgumentException("'" + text + "' must be above zero and at most " + text(MAX));
        }
        return Duration.ofMillis(millis);
    }

    /** Writes a duration exactly, to the millisecond. */
    public static String text(Duration duration) {
        StringBuilder text = new StringBuilder();
        long rest = duration.toMillis();
        for (int unit = 0; unit < UNITS.length; unit++) {
            if (rest >= MILLIS[unit]) {
                text.append(rest / MILLIS[unit]).append(UNITS[unit]);
                rest %= MILLIS[unit];
            }
        }
        return text.isEmpty() ? "0s" : text.toString();
    }

    /** Writes a duration rounded down to its two largest units, and to whole seconds. */
    public static String rough(Duration duration) {
        long step = duration.toDays() > 0 ? 3600 : duration.toHours() > 0 ? 60 : 1;
        return text(Duration.ofSeconds(duration.toSeconds() / step * step));
    }
}
