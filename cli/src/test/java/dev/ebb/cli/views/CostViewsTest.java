package dev.ebb.cli.views;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.v1.GetSavingsResponse;
import dev.ebb.v1.Saved;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;

class CostViewsTest {
    private static List<String> print(boolean csv, Saved.Builder row) {
        StringWriter text = new StringWriter();
        new CostViews(csv, false)
                .savings(
                        GetSavingsResponse.newBuilder()
                                .setTotal(row)
                                .addRows(row)
                                .build(),
                        "label:team",
                        new PrintWriter(text));
        return text.toString().lines().toList();
    }

    @Test
    void inCsvTextStaysTextAndNumbersStayNumbers() {
        List<String> lines = print(
                true,
                Saved.newBuilder()
                        .setName("=HYPERLINK(\"x\",1)\n")
                        .setCpuHours(-0.000002)
                        .setCost(1e7));

        assertThat(lines).hasSize(2);
        assertThat(lines.getFirst()).startsWith("label_team,hours_slept,cpu_hours,gib_hours,gpu_hours,est_saved,");
        assertThat(lines.getLast()).startsWith("\"'=HYPERLINK(\"\"x\"\",1)?\",0,-0.000002,0,0,10000000,");
    }

    @Test
    void aTableHasMoneyOnlyAsAnEstimateAndSmallAmountsAreNotZero() {
        assertThat(print(false, Saved.newBuilder().setHoursSlept(1.5)).getFirst())
                .doesNotContain("SAVED");
        assertThat(print(false, Saved.newBuilder().setHoursSlept(1.5).setCost(0.00123))
                        .subList(0, 2))
                .map(line -> line.replaceAll(" {2,}", "|"))
                .containsExactly(
                        "LABEL:TEAM|HOURS SLEPT|CPU HOURS|GIB HOURS|EST. SAVED|EST. SLEEP|EST. RIGHT-SIZING|EST. WAKERS",
                        "(none)|1.50|0.00|0.00|0.0012|-|-|-");
    }
}
