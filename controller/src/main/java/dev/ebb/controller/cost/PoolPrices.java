package dev.ebb.controller.cost;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Maps;
import com.google.common.collect.Table;
import dev.ebb.controller.totals.Account;
import dev.ebb.controller.totals.Amounts;
import dev.ebb.controller.totals.Category;
import dev.ebb.controller.totals.DailyTotals;
import dev.ebb.controller.totals.TotalsSample;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The mean prices of each node pool, at one time or over a day. */
public final class PoolPrices {
    private final Table<String, Category, Amounts> pools = HashBasedTable.create();
    private final Map<String, PriceList> means = new HashMap<>();
    private final Supplier<PriceList> overall = Suppliers.memoize(() -> mean(_ -> true));
    private final PriceList usual;
    private final PriceList override;

    private PoolPrices(PriceList usual, PriceList override) {
        this.usual = usual;
        this.override = override;
    }

    static PoolPrices of(List<TotalsSample.Line> lines, PriceList usual, PriceList override) {
        PoolPrices prices = new PoolPrices(usual, override);
        lines.forEach(line -> prices.add(line.account(), line.category(), line.amounts()));
        return prices;
    }

    static PoolPrices of(DailyTotals day, PriceList usual, PriceList override) {
        PoolPrices prices = new PoolPrices(usual, override);
        day.rows().forEach(row -> row.hours().forEach((category, hours) -> prices.add(row.account(), category, hours)));
        return prices;
    }

    private void add(Account account, Category category, Amounts amounts) {
        if (account.isPool()) {
            pools.row(account.pool()).merge(category, amounts, Amounts::plus);
        }
    }

    boolean has(String pool) {
        return pools.contains(pool, Category.CAPACITY);
    }

    public Amounts capacity(String pool) {
        return pools.row(pool).getOrDefault(Category.CAPACITY, Amounts.NONE);
    }

    /** A pool that has no node gets the mean of all. */
    public PriceList in(String pool) {
        return means.computeIfAbsent(pool, _ -> has(pool) ? mean(pool::equals) : overall());
    }

    public PriceList overall() {
        return overall.get();
    }

    private PriceList mean(Predicate<String> among) {
        Function<Category, Amounts> sum =
                category -> Maps.filterKeys(pools.column(category), among::test).values().stream()
                        .reduce(Amounts.NONE, Amounts::plus);
        return override.over(PriceList.mean(
                sum.apply(Category.CAPACITY),
                sum.apply(Category.PRICED_CAPACITY),
                sum.apply(Category.STATED_PRICE),
                usual));
    }
}
