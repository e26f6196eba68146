package dev.ebb.operator.sleep.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.rule.Cron;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.RuleSpec;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.api.rule.Schedule;
import dev.ebb.api.rule.Schedule.State;
import dev.ebb.kube.json.KubeJson;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The stage starts on a Monday, at 10:00 UTC. */
class ScheduleTest {
    private final SimulatedNamespace simulation = SimulatedNamespace.shop();

    private static String window(String sleep, String wake, String zone, boolean force) {
        return "{sleep: '%s', wake: '%s', timeZone: %s, force: %b}".formatted(sleep, wake, zone, force);
    }

    private static Schedule schedule(String... windows) {
        return Schedule.of(KubeJson.read(
                        SimulatedNamespace.tree("schedules: [" + String.join(", ", windows) + "]"), RuleSpec.class)
                .schedules());
    }

    /** From 11:00 to 13:00, and with no timer outside of that. */
    private void lunch(boolean force) {
        simulation.idleAfter = "";
        simulation.spec += ", schedules: [" + window("0 11 * * *", "0 13 * * *", "UTC", force) + "]";
    }

    private Phase phase() {
        return simulation.status().phase();
    }

    @Test
    void itSleepsAndWakesOnTimeAndItsStatusShowsTheNextChange() {
        lunch(false);
        assertThat(simulation.pass("59m59s").status().schedule())
                .isEqualTo(new RuleStatus.Scheduled("Awake", Instant.parse("2026-01-05T11:00:00Z"), "Asleep"));
        assertThat(phase()).isEqualTo(Phase.AWAKE);
        assertThat(simulation.pass("1s").status().phase()).isEqualTo(Phase.STOPPING);
        assertThat(simulation.pass("1h59m59s").status().phase()).isEqualTo(Phase.ASLEEP);
        assertThat(simulation.pass("1s").replicas()).isEqualTo(Map.of("web", 3, "api", 2, "db", 1));
        assertThat(simulation.pass("5h").status().phase()).isEqualTo(Phase.AWAKE);
    }

    @Test
    void aCallWakesItInAnOpenWindowAndThenTheTimerStopsItAgain() {
        lunch(false);
        simulation.pass("70m").demand = "called";
        assertThat(simulation.pass("14m").status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(simulation.pass("2m").status().phase()).isEqualTo(Phase.ASLEEP);
    }

    @Test
    void aForcedWindowStopsItUnderTrafficAndWithNoCoverageAndOnlyAPersonHasItBackForAWhile() {
        lunch(true);
        simulation.doubt = "no agent";
        simulation.pass("1h").demand = "called";
        simulation.pass("1s").call(SimulatedNamespace.VISITOR, simulation.peer("web"), 8080);
        assertThat(simulation.pass("10m").status().phase()).isEqualTo(Phase.ASLEEP);
        assertThat(simulation.waker.application().getDownUntil()).isEqualTo("Monday 5 January, 13:00 (UTC)");

        simulation.askToWake();
        simulation.pass("14m").call(SimulatedNamespace.VISITOR, simulation.peer("web"), 8080);
        assertThat(phase()).isEqualTo(Phase.AWAKE);
        assertThat(simulation.pass("2m").status().phase()).isEqualTo(Phase.ASLEEP);

        simulation.metadata = "annotations: {ebb.dev/keep-awake-until: '2026-01-05T12:30:00Z'}";
        assertThat(simulation.pass("1h").status().phase()).isEqualTo(Phase.AWAKE);
    }

    @ParameterizedTest
    @CsvSource({"30m, 1h, ASLEEP", "90m, 2h, AWAKE", "90m, 24h, ASLEEP", "30m, 3h, AWAKE"})
    void aControllerThatReturnsDoesWhatTheScheduleSaysOfThePresent(String before, String outage, Phase expected) {
        lunch(true);
        assertThat(simulation.pass(before).outage(outage).pass("1m").status().phase())
                .isEqualTo(expected);
    }

    @Test
    void aTimeToWakeThatWasMissedAlsoWakesWhatItsTimerHadStopped() {
        simulation.spec += ", schedules: [" + window("0 0 1 6 *", "0 13 * * *", "UTC", false) + "]";
        simulation.asleep().outage("5h");
        assertThat(phase()).isEqualTo(Phase.AWAKE);
        assertThat(simulation.pass("16m").status().phase()).isEqualTo(Phase.ASLEEP);
    }

    @Test
    void whatNoServiceLeadsToSleepsByItsScheduleAllTheSame() {
        lunch(false);
        simulation.services.clear();
        assertThat(simulation.pass("61m").status().phase()).isEqualTo(Phase.ASLEEP);
        assertThat(simulation.pass("2h").status().phase()).isEqualTo(Phase.AWAKE);
    }

    // In Berlin, 02:00 to 03:00 is skipped on 29 March 2026 at 01:00 UTC, and repeated on 25 October at 01:00 UTC.
    @ParameterizedTest
    @CsvSource({
        "30 2 * * *, 0 7 * * *, 2026-03-28T12:00:00Z, 2026-03-29T01:00:00Z 2026-03-29T05:00:00Z",
        "0 20 * * *, 30 2 * * *, 2026-03-28T12:00:00Z, 2026-03-28T19:00:00Z 2026-03-29T01:00:00Z",
        "30 2 * * *, 0 7 * * *, 2026-10-24T12:00:00Z, 2026-10-25T00:30:00Z 2026-10-25T06:00:00Z",
        "0 20 * * *, 30 2 * * *, 2026-10-24T12:00:00Z, 2026-10-24T18:00:00Z 2026-10-25T00:30:00Z",
        "15 2 * * *, 45 2 * * *, 2026-10-24T12:00:00Z, 2026-10-25T00:15:00Z 2026-10-25T00:45:00Z"
    })
    void acrossADaylightSavingChangeItSleepsOnceAndWakesOnce(String sleep, String wake, Instant from, String changes) {
        simulation.now = from;
        simulation.idleAfter = "";
        simulation.spec += ", schedules: [" + window(sleep, wake, "Europe/Berlin", true) + "]";
        List<String> seen = new ArrayList<>();
        List<String> foretold = new ArrayList<>();
        for (int quarter = 0; quarter < 20 * 4; quarter++) {
            boolean up = simulation.settle().status().phase() == Phase.AWAKE;
            Instant next = simulation.status().schedule().nextChange();
            simulation.now = from.plus(Duration.ofMinutes(15L * (quarter + 1)));
            if ((simulation.settle().status().phase() == Phase.AWAKE) != up) {
                seen.add(simulation.now.toString());
                foretold.add(next.toString());
                simulation.pass("20s");
            }
        }
        assertThat(String.join(" ", seen)).isEqualTo(changes);
        assertThat(foretold).isEqualTo(seen);
    }

    @Test
    void whereWindowsOverlapForceWinsAndTheNextChangeIsTheFirstThatMatters() {
        Schedule both = schedule(
                window("0 20 * * *", "0 7 * * *", "UTC", true),
                window("0 1 * * *", "0 10 * * *", "Europe/Berlin", true),
                window("0 18 * * *", "0 12 * * *", "UTC", false));
        Schedule.Position night = both.at(Instant.parse("2026-01-05T21:00:00Z"));
        assertThat(night.state()).isEqualTo(State.FORCED);
        assertThat(night.next())
                .isEqualTo(new Schedule.Change(
                        Instant.parse("2026-01-06T09:00:00Z"),
                        State.ASLEEP,
                        "Tuesday 6 January, 10:00 (Europe/Berlin)"));
    }

    @Test
    void cronTimesAreThoseOfACountOfEveryMinute() {
        Map<String, Predicate<LocalDateTime>> meanings = Map.of(
                "0 20 * * 1-5",
                        t -> t.getMinute() == 0
                                && t.getHour() == 20
                                && t.getDayOfWeek().getValue() <= 5,
                "30 7 * * MON,SAT",
                        t -> t.getMinute() == 30
                                && t.getHour() == 7
                                && t.getDayOfWeek().getValue() % 5 == 1,
                "0 0 * * 0",
                        t -> t.getMinute() == 0
                                && t.getHour() == 0
                                && t.getDayOfWeek().getValue() == 7,
                "0 0 * * 6-7",
                        t -> t.getMinute() == 0
                                && t.getHour() == 0
                                && t.getDayOfWeek().getValue() >= 6,
                "*/20 9-17 * * *", t -> t.getMinute() % 20 == 0 && t.getHour() >= 9 && t.getHour() <= 17,
                "59 23 31 * *", t -> t.getMinute() == 59 && t.getHour() == 23 && t.getDayOfMonth() == 31,
                "5 4 13 * 5",
                        t -> t.getMinute() == 5
                                && t.getHour() == 4
                                && (t.getDayOfMonth() == 13 || t.getDayOfWeek().getValue() == 5),
                "0 6 1 1,7 *",
                        t -> t.getMinute() == 0
                                && t.getHour() == 6
                                && t.getDayOfMonth() == 1
                                && t.getMonthValue() % 6 == 1,
                "* * * * *", _ -> true);
        new TreeMap<>(meanings).forEach((text, matches) -> {
            Random random = new Random(text.hashCode());
            Cron cron = Cron.parse("field", text);
            for (int round = 0; round < 60; round++) {
                LocalDateTime time = LocalDateTime.of(2026, 1, 1, 0, 0).plusSeconds(random.nextInt(100_000_000));
                time = round % 3 == 0 ? cron.next(time) : time;
                LocalDateTime minute = time.truncatedTo(ChronoUnit.MINUTES);
                assertThat(cron.last(time))
                        .as("%s until %s", text, time)
                        .isEqualTo(Stream.iterate(minute, t -> t.minusMinutes(1))
                                .filter(matches)
                                .findFirst()
                                .orElseThrow());
                assertThat(cron.next(time))
                        .as("%s after %s", text, time)
                        .isEqualTo(Stream.iterate(minute, t -> t.plusMinutes(1))
                                .skip(1)
                                .filter(matches)
                                .findFirst()
                                .orElseThrow());
            }
        });
    }

    @ParameterizedTest
    @CsvSource({
        "0 25 * * *, 0 7 * * *, UTC, spec.schedules[1].sleep",
        "0 20 * * *, 0 7 * *, UTC, spec.schedules[1].wake",
        "0 20 * * *, 0 7 31 2 *, UTC, spec.schedules[1].wake",
        "0 20 * * *, 0 20 * * *, UTC, spec.schedules[1].wake",
        "0 20 * * *, 0 7 * * *, Mars/Olympus, spec.schedules[1].timeZone",
        "0 20 * * *, 0 7 * * *, GMT+2, spec.schedules[1].timeZone"
    })
    void aBadWindowIsRefusedByItsFieldAndWhatSleptIsRestored(String sleep, String wake, String zone, String field) {
        simulation.asleep().spec += ", schedules: [%s, %s]"
                .formatted(window("0 1 * * *", "0 2 * * *", "UTC", false), window(sleep, wake, zone, false));
        assertThat(simulation.settle().condition("Ready").message()).startsWith(field + " ");
        assertThat(simulation.replicas()).containsEntry("web", 3);
    }
}
