package dev.ebb.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import tools.jackson.dataformat.yaml.YAMLMapper;

class AlertsTest {
    private static final Path RULES = Prometheus.ROOT.resolve("monitor/alerts.yaml");
    private static final Path CASES = Prometheus.ROOT.resolve("monitor/alerts-test.yaml");

    @Test
    void eachAlertIsSoundAndFiresWhenItsCaseSays() {
        Prometheus.promtool("", "check", "rules", "--lint-fatal", RULES.toString());
        Prometheus.promtool("", "test", "rules", CASES.toString());

        YAMLMapper yaml = new YAMLMapper();
        assertThat(Set.copyOf(yaml.readTree(CASES).findValuesAsString("alertname")))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(yaml.readTree(RULES).findValuesAsString("alert"));
    }
}
