package dev.ebb.controller.cost;

import static dev.ebb.api.rule.Savings.round;

import dev.ebb.common.Times;
import dev.ebb.controller.request.RequestRefused;
import dev.ebb.controller.totals.Account;
import dev.ebb.controller.totals.Amounts;
import dev.ebb.controller.totals.Category;
import dev.ebb.controller.totals.DailyTotals;
import dev.ebb.controller.totals.TotalsLedger;
import dev.ebb.controller.totals.TotalsSample;
import dev.ebb.kube.KubeClients;
import dev.ebb.v1.Basis;
import dev.ebb.v1.ResourceHours;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The stored days of a period, with their prices, for one report. */
public final class PricedDays {
    /** How long a pool that has no node keeps its last prices, for what sleeps there. */
    private static final int PRICES_LAST_DAYS = 35;

    /** Resource hours, and what they cost. */
    public record Sum(Amounts hours, double cost) {
        public static final Sum NONE = new Sum(Amounts.NONE, 0);

        public Sum plus(Sum other) {
            return new Sum(hours.plus(other.hours), cost + other.cost);
        }

        public Sum minus(Sum other) {
            return new Sum(hours.minus(other.hours), cost - other.cost);
        }
    }

    private final TotalsLedger ledger;
    private final List<TotalsSample> unstored;
    private final Days days;
    private final CostAccounting.Settings settings;
    private final PriceList override;
    private final Map<LocalDate, PoolPrices> prices = new HashMap<>();
    private final Set<String> unpriced = new TreeSet<>();
    private Duration observed = Duration.ZERO;
    private boolean priced;

    PricedDays(
            TotalsLedger ledger,
            List<TotalsSample> unstored,
            Days days,
            CostAccounting.Settings settings,
            PriceList override) {
        this.ledger = ledger;
        this.unstored = unstored;
        this.days = days;
        this.settings = settings;
        this.override = override;
        priced = !override.over(settings.prices()).isEmpty();
    }

    /** Reads them, the oldest first. Call it once. */
    public void forEach(Consumer<DailyTotals> each) {
        for (LocalDate date : days.all()) {
            DailyTotals day = read(date);
            PoolPrices ofDay = PoolPrices.of(day, settings.prices(), override);
            prices.put(date, ofDay);
            priced |= !ofDay.overall().isEmpty();
            observed = observed.plus(day.observed());
            each.accept(day);
        }
    }

    private DailyTotals read(LocalDate date) {
        try {
            return ledger.read(date, unstored);
        } catch (IOException e) {
            throw new RequestRefused(
                    RequestRefused.Reason.NOT_READY, "can't read the daily totals: " + KubeClients.cause(e));
        }
    }

    public Sum sum(DailyTotals day, DailyTotals.Row row, Category category) {
        return sum(day, row.account(), row.of(category));
    }

    Sum sum(DailyTotals day, Account account, Amounts hours) {
        if (hours.equals(Amounts.NONE)) {
            return Sum.NONE;
        }
        PriceList list = pricesOf(account.pool(), day.day());
        priced |= !list.isEmpty();
        unpriced.addAll(list.lacks(hours));
        return new Sum(hours, hours.at(list.prices()));
    }

    private PriceList pricesOf(String pool, LocalDate date) {
        return IntStream.rangeClosed(0, pool.isEmpty() ? 0 : PRICES_LAST_DAYS)
                .mapToObj(age -> pricesOn(date.minusDays(age)))
                .filter(each -> each.has(pool))
                .findFirst()
                .orElseGet(() -> pricesOn(date))
                .in(pool);
    }

    private PoolPrices pricesOn(LocalDate date) {
        return prices.computeIfAbsent(date, _ -> PoolPrices.of(read(date), settings.prices(), override));
    }

    /** Call this and {@link #basis} once all is summed. */
    public ResourceHours proto(Sum sum) {
        ResourceHours.Builder hours = ResourceHours.newBuilder()
                .setCpuHours(round(sum.hours.cpu()))
                .setMemoryGibHours(round(sum.hours.memory()))
                .setGpuHours(round(sum.hours.gpu()))
                .setStorageGibHours(round(sum.hours.storage()));
        return (priced ? hours.setCost(round(sum.cost)) : hours).build();
    }

    public Basis.Builder basis() {
        Basis.Builder basis = Basis.newBuilder()
                .setFrom(Times.proto(days.span().first()))
                .setTo(Times.proto(days.span().last()))
                .setObserved(Times.proto(observed))
                .setCurrency(settings.currency());
        if (!priced) {
            return basis.addNotes(
                    "No prices are set, so there is no money: set the chart's prices.cpu and prices.memory.");
        }
        basis.addNotes("Money is an estimate. Freed requests lower a bill only where they let nodes go.");
        return unpriced.isEmpty()
                ? basis
                : basis.addNotes("The money leaves out what has no price: " + String.join(", ", unpriced) + ".");
    }
}
