package dev.ebb.kube.meta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LabelSelectorTextTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            team=shop                          | true
            team == shop                       | true
            team!=shop                         | false
            other!=shop                        | true
            team=                              | false
            example.com/tier                   | true
            !team                              | false
            team in (a, shop),!other           | true
            team notin (a,shop)                | false
            team=shop, example.com/tier in (1) | false
            """)
    void itMeansWhatItDoesToKubectl(String text, boolean matches) {
        assertThat(LabelSelector.parse(text).matches(Map.of("team", "shop", "example.com/tier", "2")))
                .isEqualTo(matches);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "team=shop,", "team in ()", "team in a", "team: shop", "=shop"})
    void oneThatIsMalformedSelectsNothingByAccident(String text) {
        assertThatThrownBy(() -> LabelSelector.parse(text)).hasMessageContaining("is not a label selector");
    }
}
