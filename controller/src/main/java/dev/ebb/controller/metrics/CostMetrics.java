package dev.ebb.controller.metrics;

import dev.ebb.controller.cost.CostAccounting;
import dev.ebb.controller.cost.PoolPrices;
import dev.ebb.controller.cost.PricedDays.Sum;
import dev.ebb.controller.totals.Amounts;
import dev.ebb.controller.totals.Category;
import dev.ebb.controller.totals.TotalsSample;
import dev.ebb.daemon.monitor.Metrics;
import dev.ebb.daemon.monitor.Scrape;
import dev.ebb.v1.Prices;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** What is freed, and what the cluster costs, as of the last minute. Prometheus adds them up over time. */
public record CostMetrics(CostAccounting accounting) implements Metrics {
    @Override
    public void addTo(Scrape scrape) {
        PoolPrices prices = accounting.prices(Prices.getDefaultInstance());
        Map<Category, Sum> sums = new EnumMap<>(Category.class);
        for (TotalsSample.Line line : accounting.latest()) {
            Amounts amounts = line.amounts().times(line.category() == Category.WAKER ? -1 : 1);
            sums.merge(
                    line.category(),
                    new Sum(amounts, amounts.at(prices.in(line.account().pool()).prices())),
                    Sum::plus);
        }
        add(
                scrape.gauge("ebb_controller_freed_cpu_cores", "CPU requests that are freed. A waker's are negative."),
                "source",
                Category.SAVINGS,
                sums,
                sum -> sum.hours().cpu());
        add(
                scrape.gauge(
                        "ebb_controller_freed_memory_bytes", "Memory requests that are freed. A waker's are negative."),
                "source",
                Category.SAVINGS,
                sums,
                sum -> sum.hours().memory() * Amounts.GIB);
        if (!prices.overall().isEmpty()) {
            add(
                    scrape.gauge("ebb_controller_estimated_hourly_savings", "What those would cost for an hour."),
                    "source",
                    Category.SAVINGS,
                    sums,
                    Sum::cost);
            add(
                    scrape.gauge(
                            "ebb_controller_estimated_hourly_cost", "What workloads and volumes cost for an hour."),
                    "part",
                    Category.COSTS,
                    sums,
                    Sum::cost);
        }
    }

    private static void add(
            Scrape.Family family,
            String label,
            List<Category> categories,
            Map<Category, Sum> sums,
            ToDoubleFunction<Sum> value) {
        categories.forEach(each -> family.add(
                value.applyAsDouble(sums.getOrDefault(each, Sum.NONE)),
                label,
                each.name().toLowerCase(Locale.ROOT)));
    }
}
