package dev.ebb.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ThrottleTest {
    private final Throttle throttle = new Throttle(Duration.ofMinutes(1));

    @Test
    void aLastingFaultIsToldAtOnceAndThenOnceInEachPeriod() {
        assertThat(IntStream.range(0, 150).filter(second -> throttle.allows(Instant.ofEpochSecond(second))))
                .containsExactly(0, 60, 120);
    }

    @Test
    void aNewFaultIsToldAtOnce() {
        assertThat(throttle.allows(Instant.EPOCH)).isTrue();
        throttle.reset();
        assertThat(throttle.allows(Instant.EPOCH)).isTrue();
    }
}
