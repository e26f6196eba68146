package dev.ebb.api.rule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CronTest {
    private static final LocalDateTime SUNDAY = LocalDateTime.parse("2026-01-25T00:00");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SUN-THU         | SUN MON TUE WED THU
            sun-thu         | SUN MON TUE WED THU
            7-4             | SUN MON TUE WED THU
            0-4             | SUN MON TUE WED THU
            Sun-4           | SUN MON TUE WED THU
            SUN-THU/2       | SUN TUE THU
            7-6/3           | SUN WED SAT
            SUN-TUE,FRI     | SUN MON TUE FRI
            FRI,SUN-TUE     | SUN MON TUE FRI
            SUN-MON,FRI-SUN | SUN MON FRI SAT
            FRI-SUN         | SUN FRI SAT
            5-7             | SUN FRI SAT
            5-0             | SUN FRI SAT
            FRI-SUN/2       | SUN FRI
            THU-SUN/2       | THU SAT
            SUN-SUN         | SUN
            7-7             | SUN
            SUN             | SUN
            SUN-SAT         | SUN MON TUE WED THU FRI SAT
            MON-SUN         | SUN MON TUE WED THU FRI SAT
            0-7             | SUN MON TUE WED THU FRI SAT
            MON-FRI         | MON TUE WED THU FRI
            */2             | SUN TUE THU SAT
            SUN/2           | SUN TUE THU SAT
            0/2             | SUN TUE THU SAT
            """)
    void aRangeOfDaysMayStartOrEndOnSunday(String field, String days) {
        Cron cron = Cron.parse("sleep", "0 20 * * " + field);
        LocalDateTime end = SUNDAY.plusWeeks(3);
        List<LocalDateTime> expected = Stream.iterate(SUNDAY.withHour(20), end::isAfter, time -> time.plusDays(1))
                .filter(time -> days.contains(time.getDayOfWeek().name().substring(0, 3)))
                .toList();

        assertThat(Stream.iterate(cron.next(SUNDAY), end::isAfter, cron::next)).isEqualTo(expected);
        assertThat(Stream.iterate(cron.last(end), SUNDAY::isBefore, time -> cron.last(time.minusMinutes(1))))
                .isEqualTo(expected.reversed());
    }

    @Test
    void theOtherFieldsAreNotTakenForDays() {
        Cron cron = Cron.parse("sleep", " 0 6-7,9 * * SUN-THU ");
        assertThat(cron.next(SUNDAY)).isEqualTo(SUNDAY.withHour(6));
        assertThat(cron.next(SUNDAY.withHour(6))).isEqualTo(SUNDAY.withHour(7));
    }

    @ParameterizedTest
    @ValueSource(strings = {"THU-MON", "SUN-8", "SUN-THU/0", "SUN-", "SUN-THX"})
    void whatIsNoRangeIsRefusedAsItWasWritten(String field) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Cron.parse("sleep", "0 20 * * " + field))
                .withMessageStartingWith("sleep '0 20 * * " + field + "' is no cron time");
    }
}
