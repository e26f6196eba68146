package dev.ebb.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
    @ParameterizedTest
    @CsvSource({"30s, PT30S", "15m, PT15M", "1h30m, PT1H30M", "7d, P7D", "250ms, PT0.25S", "1m5ms, PT1M0.005S"})
    void aDurationIsReadAndWrittenAlike(String text, Duration duration) {
        assertThat(Durations.parse(text)).isEqualTo(duration);
        assertThat(Durations.text(duration)).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "15", "0s", "-1m", "1.5h", "30m1h", "1w", "15M", "999999999d", "99999999999999999999s"})
    void anythingElseIsRefusedAndQuoted(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Durations.parse(text))
                .withMessageStartingWith("'" + text + "'");
    }

    @ParameterizedTest
    @CsvSource({"PT0.9S, 0s", "PT4M5.5S, 4m5s", "PT2H3M59S, 2h3m", "P3DT4H59M, 3d4h"})
    void aRoughDurationKeepsTwoUnits(Duration duration, String text) {
        assertThat(Durations.rough(duration)).isEqualTo(text);
    }
}
