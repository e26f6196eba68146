package dev.ebb.api.rule;

import dev.ebb.common.Times;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * When a rule sleeps whatever its timer says. All is worked out from the present time and nothing is remembered, so no
 * minute can be missed. A time that daylight saving skips counts when the clock jumps, and one that it repeats counts
 * the first time.
 */
public record Schedule(List<Window> windows) {
    /** Past this many times that change nothing, no next change is given. */
    private static final int LOOK_AHEAD = 100;

    private static final DateTimeFormatter FOR_PEOPLE =
            DateTimeFormatter.ofPattern("EEEE d MMMM, HH:mm '('VV')'", Locale.ENGLISH);

    /** A later one wins where windows overlap. */
    public enum State {
        AWAKE("Awake"),
        /** A call wakes it. */
        ASLEEP("Asleep"),
        FORCED("Forced");

        final String text;

        State(String text) {
            this.text = text;
        }
    }

    /** Open from each time to sleep until the next time to wake. If both fall on one minute, waking wins. */
    public record Window(Cron sleep, Cron wake, ZoneId zone, boolean force) {
        boolean isOpen(Instant time) {
            LocalDateTime clock = clock(time);
            return sleep.last(clock).isAfter(wake.last(clock));
        }

        Instant last(Cron cron, Instant time) {
            return instant(cron.last(clock(time)));
        }

        Instant nextTurn(Instant time) {
            return instant((isOpen(time) ? wake : sleep).next(clock(time)));
        }

        /** The latest that the zone's clocks have shown. */
        private LocalDateTime clock(Instant time) {
            LocalDateTime shown = LocalDateTime.ofInstant(time, zone);
            return zone.getRules().getTransition(shown) instanceof ZoneOffsetTransition back
                            && !time.isBefore(back.getInstant())
                    ? back.getDateTimeBefore().minusNanos(1)
                    : shown;
        }

        private Instant instant(LocalDateTime clock) {
            return zone.getRules().getTransition(clock) instanceof ZoneOffsetTransition jump && jump.isGap()
                    ? jump.getInstant()
                    : clock.atZone(zone).toInstant();
        }
    }

    /** {@code text} is the time for people, in the zone of the window that turns. */
    public record Change(Instant at, State to, String text) {}

    /**
     * How a schedule stands at one time.
     *
     * @param began the latest time to sleep of the windows that are open; the epoch if none is
     * @param woke the latest time to wake; the epoch if there is no window
     */
    public record Position(
            State state,
            Instant began,
            Instant woke,
            @Nullable Change next) {
        public String until() {
            return next == null ? "further notice" : next.text;
        }
    }

    public static Schedule of(List<RuleSpec.Window> given) {
        List<Window> windows = new ArrayList<>();
        for (RuleSpec.Window each : given) {
            String field = "spec.schedules[" + windows.size() + "].";
            Cron sleep = Cron.parse(field + "sleep", each.sleep());
            Cron wake = Cron.parse(field + "wake", each.wake());
            if (sleep.equals(wake)) {
                throw new IllegalArgumentException(field + "wake is the same as sleep");
            }
            if (!ZoneId.getAvailableZoneIds().contains(each.timeZone())) {
                throw new IllegalArgumentException(
                        "%stimeZone '%s' is no IANA time zone such as Europe/Berlin".formatted(field, each.timeZone()));
            }
            windows.add(new Window(sleep, wake, ZoneId.of(each.timeZone()), each.force()));
        }
        return new Schedule(List.copyOf(windows));
    }

    public Position at(Instant now) {
        Instant began = Instant.EPOCH;
        Instant woke = Instant.EPOCH;
        for (Window window : windows) {
            woke = Times.later(woke, window.last(window.wake, now));
            began = window.isOpen(now) ? Times.later(began, window.last(window.sleep, now)) : began;
        }
        return new Position(state(now), began, woke, windows.isEmpty() ? null : next(now));
    }

    /** Before which {@link #at} gives what it does now. */
    public Instant steadyUntil(Instant now) {
        return windows.stream()
                .flatMap(window ->
                        Stream.of(window.sleep, window.wake).map(cron -> window.instant(cron.next(window.clock(now)))))
                .reduce(Instant.MAX, Times::earlier);
    }

    private State state(Instant time) {
        return windows.stream()
                .filter(window -> window.isOpen(time))
                .map(window -> window.force ? State.FORCED : State.ASLEEP)
                .max(Comparator.naturalOrder())
                .orElse(State.AWAKE);
    }

    private @Nullable Change next(Instant now) {
        State state = state(now);
        Instant time = now;
        for (int turns = 0; turns < LOOK_AHEAD; turns++) {
            Instant from = time;
            Window first = Collections.min(windows, Comparator.comparing(window -> window.nextTurn(from)));
            time = first.nextTurn(from);
            if (state(time) != state) {
                return new Change(time, state(time), FOR_PEOPLE.format(time.atZone(first.zone)));
            }
        }
        return null;
    }
}
