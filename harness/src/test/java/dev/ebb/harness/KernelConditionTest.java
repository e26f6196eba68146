package dev.ebb.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Optional;
import org.junit.jupiter.api.Test;

class KernelConditionTest {
    @Test
    void aTestThatCanRunDoes() {
        assertThat(KernelCondition.decide("Example", Optional.empty(), false).isDisabled())
                .isFalse();
    }

    @Test
    void aTestThatCannotRunIsSkippedWithTheReason() {
        var result = KernelCondition.decide("Example", Optional.of("root"), false);

        assertThat(result.isDisabled()).isTrue();
        assertThat(result.getReason()).contains("Example needs root");
    }

    @Test
    void aTestThatCannotRunFailsInCi() {
        assertThatThrownBy(() -> KernelCondition.decide("Example", Optional.of("root"), true))
                .hasMessageContaining("needs root");
    }
}
