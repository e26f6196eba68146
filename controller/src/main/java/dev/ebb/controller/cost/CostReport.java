package dev.ebb.controller.cost;

import static dev.ebb.api.rule.Savings.round;
import static dev.ebb.controller.request.RequestValidator.require;

import dev.ebb.common.Peers;
import dev.ebb.controller.cost.PricedDays.Sum;
import dev.ebb.controller.map.EdgeFilter;
import dev.ebb.controller.request.RequestValidator;
import dev.ebb.controller.totals.Account;
import dev.ebb.controller.totals.Category;
import dev.ebb.controller.totals.DailyTotals;
import dev.ebb.v1.Cost;
import dev.ebb.v1.GetCostsResponse;
import dev.ebb.v1.GetSavingsResponse;
import dev.ebb.v1.ResourceHours;
import dev.ebb.v1.Saved;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Adds the days of a period up by namespace, workload, label or day, as savings or as costs. */
public final class CostReport {
    private static final String LABEL = "label:";

    private final PricedDays days;
    private final EdgeFilter filter;
    private final String by;
    private final Map<String, Map<Category, Sum>> groups = new TreeMap<>();
    private final Map<Category, Sum> total = new EnumMap<>(Category.class);
    private Sum capacity = Sum.NONE;
    private Sum onNodes = Sum.NONE;

    public CostReport(PricedDays days, EdgeFilter filter, String by) {
        RequestValidator.text(by);
        require(by.isEmpty() || isGrouping(by), "rows are by namespace, workload, day or label:KEY");
        this.days = days;
        this.filter = filter;
        this.by = by;
    }

    public static boolean isGrouping(String by) {
        return by.matches("namespace|workload|day|" + LABEL + "\\S+");
    }

    private void add(List<Category> categories) {
        days.forEach(day -> {
            if (by.equals("day")) {
                groups.put(day.day().toString(), new EnumMap<>(Category.class));
            }
            day.rows().forEach(row -> add(day, row, categories));
        });
    }

    private void add(DailyTotals day, DailyTotals.Row row, List<Category> categories) {
        Account account = row.account();
        if (account.isPool() && categories.equals(Category.COSTS) && filter.hasAll()) {
            capacity = capacity.plus(days.sum(day, row, Category.CAPACITY));
        }
        if (!filter.has(Peers.of("", account.kind(), account.namespace(), account.name()), row.labels())) {
            return;
        }
        for (Category category : categories) {
            if (row.hours().containsKey(category)) {
                Sum sum = days.sum(day, row, category);
                groups.computeIfAbsent(group(day, row), _ -> new EnumMap<>(Category.class))
                        .merge(category, sum, Sum::plus);
                total.merge(category, sum, Sum::plus);
                onNodes = onNodes.plus(days.sum(day, account, row.of(category).withoutStorage()));
            }
        }
    }

    private String group(DailyTotals day, DailyTotals.Row row) {
        Account account = row.account();
        return switch (by) {
            case "", "namespace" -> account.namespace();
            case "workload" ->
                Stream.of(account.namespace(), account.kind(), account.name())
                        .filter(part -> !part.isEmpty())
                        .collect(Collectors.joining("/"));
            case "day" -> day.day().toString();
            default -> row.labels().getOrDefault(by.substring(LABEL.length()), "");
        };
    }

    public GetSavingsResponse savings() {
        add(Category.SAVINGS);
        List<Saved> rows = new ArrayList<>();
        groups.forEach((name, sums) -> rows.add(saved(name, sums)));
        return GetSavingsResponse.newBuilder()
                .setTotal(saved("", total))
                .addAllRows(CostAnswers.orderSaved(rows, by))
                .setBasis(days.basis())
                .build();
    }

    private Saved saved(String name, Map<Category, Sum> sums) {
        Function<Category, Sum> of = category -> sums.getOrDefault(category, Sum.NONE);
        ResourceHours net = days.proto(
                of.apply(Category.SLEEP).plus(of.apply(Category.RIGHT_SIZING)).minus(of.apply(Category.WAKER)));
        Saved.Builder saved = Saved.newBuilder()
                .setName(name)
                .setHoursSlept(round(of.apply(Category.SLEEP).hours().count()))
                .setCpuHours(net.getCpuHours())
                .setMemoryGibHours(net.getMemoryGibHours())
                .setGpuHours(net.getGpuHours())
                .setSleep(days.proto(of.apply(Category.SLEEP)))
                .setRightSizing(days.proto(of.apply(Category.RIGHT_SIZING)))
                .setWakers(days.proto(of.apply(Category.WAKER)))
                .setDryRunHoursSlept(round(of.apply(Category.DRY_RUN).hours().count()))
                .setDryRun(days.proto(of.apply(Category.DRY_RUN)));
        return (net.hasCost() ? saved.setCost(net.getCost()) : saved).build();
    }

    public GetCostsResponse costs() {
        add(Category.COSTS);
        List<Cost> rows = new ArrayList<>();
        groups.forEach((name, sums) -> rows.add(cost(name, sums)));
        GetCostsResponse.Builder answer =
                GetCostsResponse.newBuilder().setTotal(cost("", total)).addAllRows(CostAnswers.orderCosts(rows, by));
        if (!capacity.equals(Sum.NONE)) {
            answer.setNodes(days.proto(capacity)).setUnallocated(days.proto(capacity.minus(onNodes)));
        }
        return answer.setBasis(days.basis()).build();
    }

    private Cost cost(String name, Map<Category, Sum> sums) {
        Sum allocated = sums.values().stream().reduce(Sum.NONE, Sum::plus);
        Sum idle = sums.getOrDefault(Category.IDLE, Sum.NONE);
        return Cost.newBuilder()
                .setName(name)
                .setAllocated(days.proto(allocated))
                .setInUse(days.proto(sums.getOrDefault(Category.IN_USE, Sum.NONE)))
                .setOversized(days.proto(sums.getOrDefault(Category.OVERSIZED, Sum.NONE)))
                .setIdle(days.proto(idle))
                .setWeight(round(allocated.hours().weight()))
                .setIdleWeight(round(idle.hours().weight()))
                .build();
    }
}
