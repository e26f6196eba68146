package dev.ebb.controller.cost;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ebb.common.ResourceRequests;
import dev.ebb.controller.metrics.CostMetrics;
import dev.ebb.controller.totals.Amounts;
import dev.ebb.daemon.monitor.Scrape;
import dev.ebb.v1.Prices;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each value here is worked out by hand in the comment beside it. */
class CostMetricsTest {
    private static final Prices PRICES =
            Prices.newBuilder().setCpu(0.04).setMemory(0.005).build();

    private final Estate estate = new Estate();

    @BeforeEach
    void fillTheCluster() {
        estate.node("a", "main", "cpu: 8, memory: 32Gi", "");
        estate.node("b", "spot", "cpu: 8, memory: 32Gi", "");
        estate.pod("prod/api-1", "a", "cpu: 1, memory: 2Gi", "");
        estate.uses("prod/api-1", 250, 2);
        estate.pod("ml/train-1", "a", "cpu: 2", "");
        estate.idle.add(Estate.deployment("ml", "train"));
        estate.freed =
                pod -> pod.namespace().equals("prod") ? new ResourceRequests(0.5, -Amounts.GIB) : ResourceRequests.NONE;
    }

    private void sleep() {
        estate.start();
        estate.sleep("pr-1", "spot", 2, 4);
        estate.pod("pr-1/ebb-waker-1", "a", "cpu: 10m, memory: 32Mi", "");
        estate.status(
                "trial",
                "wouldHaveSaved",
                saved -> saved.freeing(new ResourceRequests(1.01, 0)).begin(estate.now),
                "");
        estate.passHours(3);
    }

    /** By what follows {@code ebb_controller_}. */
    private Map<String, Double> series() {
        Scrape scrape = new Scrape(false);
        new CostMetrics(estate.replicas.getLast()).addTo(scrape);
        return new String(scrape.text(), UTF_8)
                .lines()
                .filter(line -> !line.startsWith("#"))
                .map(line ->
                        line.replace("ebb_controller_", "").replace("\"", "").split(" ", 2))
                .collect(Collectors.toMap(parts -> parts[0], parts -> Double.valueOf(parts[1])));
    }

    private void assertSeries(Map<String, Double> expected) {
        Map<String, Double> series = series();
        expected.forEach((name, value) ->
                assertThat(series.get(name)).as("%s in %s", name, series).isCloseTo(value, within(1e-9)));
    }

    @Test
    void whatIsFreedIsARateBySourceAndAWakersIsNegative() {
        sleep();

        assertSeries(Map.of(
                "freed_cpu_cores{source=sleep}",
                2.0,
                "freed_cpu_cores{source=right_sizing}",
                0.5,
                "freed_cpu_cores{source=waker}",
                -0.01,
                // Less the waker that it would need.
                "freed_cpu_cores{source=dry_run}",
                1.0,
                "freed_memory_bytes{source=sleep}",
                4.0 * Amounts.GIB,
                "freed_memory_bytes{source=right_sizing}",
                -1.0 * Amounts.GIB,
                "freed_memory_bytes{source=waker}",
                -32.0 * (1 << 20)));
        assertThat(series().keySet()).as("with no prices").noneMatch(name -> name.startsWith("estimated"));
    }

    @Test
    void moneyIsForAnHourAtEachPoolsPrices() {
        estate.prices = PRICES;
        estate.node("b", "spot", "cpu: 8, memory: 32Gi", "metadata: {labels: {ebb.dev/cpu-price: '0.01'}}");
        sleep();

        assertSeries(Map.of(
                // 2 x 0.01 + 4 x 0.005
                "estimated_hourly_savings{source=sleep}", 0.04,
                // 0.5 x 0.04 - 0.005
                "estimated_hourly_savings{source=right_sizing}", 0.015,
                // 0.01 x 0.04 + 0.005 / 32
                "estimated_hourly_savings{source=waker}", -0.00055625,
                // 0.25 x 0.04 + 2 x 0.005, and the waker
                "estimated_hourly_cost{part=in_use}", 0.02 + 0.00055625,
                // 0.75 x 0.04
                "estimated_hourly_cost{part=oversized}", 0.03,
                // 2 x 0.04
                "estimated_hourly_cost{part=idle}", 0.08));
    }

    @Test
    void aWakeEndsWhatItsSleepHadFreed() {
        sleep();
        estate.wake("pr-1");
        estate.remove("pr-1/ebb-waker-1");
        estate.passHours(1);

        assertSeries(Map.of("freed_cpu_cores{source=sleep}", 0.0, "freed_cpu_cores{source=waker}", 0.0));
    }
}
