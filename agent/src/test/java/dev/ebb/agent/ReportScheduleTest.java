package dev.ebb.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportScheduleTest {
    @ParameterizedTest
    @CsvSource({"false, 1010, 12", "true, 1010, 4", "true, 1300, 6", "true, 1800, 12", "true, 6000, 12"})
    void sheddingSkipsOnlyTheStepsThatFreshnessCanSpare(boolean shedding, long stepMillis, int reportsOfTwelve) {
        ReportSchedule pace = new ReportSchedule();
        Instant start = Instant.parse("2026-01-05T10:00:00Z");
        assertThat(IntStream.range(0, 12).filter(step -> pace.isDue(start.plusMillis(step * stepMillis), shedding)))
                .hasSize(reportsOfTwelve)
                .startsWith(0);
    }
}
