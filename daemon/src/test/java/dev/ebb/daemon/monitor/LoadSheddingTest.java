package dev.ebb.daemon.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LoadSheddingTest {
    private Instant now = Instant.EPOCH;
    private Duration used = Duration.ofHours(1);
    private final LoadShedding shedding = new LoadShedding(new CpuThreshold(0.5), () -> used, now);

    private boolean after(int seconds, int millicores) {
        for (int i = 0; i < seconds; i++) {
            now = now.plusSeconds(1);
            used = used.plusMillis(millicores);
            shedding.step(now);
        }
        return shedding.isOn();
    }

    @Test
    void itStartsAboveTheThresholdAndEndsOnlyWellBelowIt() {
        assertThat(after(10, 500)).isFalse();
        assertThat(after(5, 510)).isTrue();
        assertThat(after(20, 410)).isTrue();
        assertThat(after(5, 390)).isFalse();
        assertThat(after(20, 490)).isFalse();
    }

    @Test
    void oneBusySecondStartsNothing() {
        assertThat(after(1, 2_000)).isFalse();
        assertThat(after(4, 10)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"500m, 0.5", "1m, 0.001", "2, 2", "0.25, 0.25"})
    void aThresholdIsWrittenAsInKubernetes(String text, double cores) {
        assertThat(CpuThreshold.parse(text).cores()).isEqualTo(cores);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "0", "0m", "-1", "80%", "NaN", "1e3", "0.5m", "99999999999m"})
    void anyOtherThresholdIsRefusedWithAnExample(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CpuThreshold.parse(text))
                .withMessageContaining("such as 0.5 or 500m");
    }
}
