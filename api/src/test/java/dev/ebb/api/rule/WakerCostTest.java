package dev.ebb.api.rule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.ResourceRequests;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WakerCostTest {
    @ParameterizedTest
    @CsvSource({
        "10, 16, 1, true",
        "1, 64, 1, true",
        "100, 8, 1, false",
        "10, 64, 1, false",
        "10, 64, 3, true",
        "0, 16, 1, true",
        "0, 32, 1, false",
        "5, 0, 1, true",
        "0, 0, 1, false",
        "1, 1, 0, false"
    })
    void onlyWhatIsRequestedIsCompared(int millicores, long mebibytes, int pods, boolean costsMore) {
        assertThat(WakerCost.above(new ResourceRequests(millicores / 1000.0, (double) (mebibytes << 20)), pods)
                        .isPresent())
                .isEqualTo(costsMore);
    }
}
