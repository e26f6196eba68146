package dev.ebb.cli.views;

import static dev.ebb.common.Printable.printable;

import dev.ebb.common.Durations;
import dev.ebb.common.Times;
import dev.ebb.controller.cost.CostAnswers;
import dev.ebb.v1.Basis;
import dev.ebb.v1.Cost;
import dev.ebb.v1.GetCostsResponse;
import dev.ebb.v1.GetNodesResponse;
import dev.ebb.v1.GetSavingsResponse;
import dev.ebb.v1.NodePool;
import dev.ebb.v1.ResourceHours;
import dev.ebb.v1.Saved;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The controller's answers about money, as tables for people or as CSV. */
public record CostViews(boolean csv, boolean wide) {
    private static final String NONE = "-";
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm").withZone(ZoneOffset.UTC);

    /** CSV has them all, and a table the {@code shown} ones unless it is wide. A value is null where there is none. */
    private record Column<R>(String heading, boolean shown, Function<R, @Nullable Object> value) {}

    public void savings(GetSavingsResponse answer, String by, PrintWriter out) {
        Saved total = answer.getTotal();
        boolean priced = total.hasCost();
        List<Column<Saved>> columns = new ArrayList<>(List.of(
                new Column<>(by, true, Saved::getName),
                new Column<>("hours slept", true, Saved::getHoursSlept),
                new Column<>("CPU hours", true, Saved::getCpuHours),
                new Column<>("GiB hours", true, Saved::getMemoryGibHours),
                new Column<>("GPU hours", total.getGpuHours() != 0, Saved::getGpuHours),
                new Column<>("est. saved", priced, row -> row.hasCost() ? row.getCost() : null)));
        columns.addAll(parts("sleep", false, priced, Saved::getSleep));
        columns.addAll(parts("right-sizing", false, priced, Saved::getRightSizing));
        columns.addAll(parts("wakers", false, priced, Saved::getWakers));
        columns.add(new Column<>("dry run hours", false, Saved::getDryRunHoursSlept));
        columns.addAll(parts("dry run", false, false, Saved::getDryRun));
        List<Saved> rows = answer.getRowsList().stream()
                .filter(row -> csv || wide || by.equals("day") || !isOnlyDryRun(row))
                .toList();
        print(columns, rows, total.toBuilder().setName("TOTAL").build(), out);
        List<Saved> dry = answer.getRowsList().stream()
                .filter(row -> row.getDryRunHoursSlept() > 0)
                .toList();
        if (!csv && !wide && !dry.isEmpty()) {
            out.println();
            out.println("Beyond that, rules in DryRun would have freed:");
            print(
                    List.of(
                            columns.getFirst(),
                            new Column<>("hours slept", true, Saved::getDryRunHoursSlept),
                            new Column<>(
                                    "CPU hours", true, row -> row.getDryRun().getCpuHours()),
                            new Column<>(
                                    "GiB hours", true, row -> row.getDryRun().getMemoryGibHours()),
                            new Column<>("est. saved", priced, row -> cost(row.getDryRun()))),
                    dry,
                    total.toBuilder().setName("TOTAL").build(),
                    out);
        }
        basis(answer.getBasis(), out);
    }

    private static boolean isOnlyDryRun(Saved row) {
        return row.getDryRunHoursSlept() > 0
                && row.getHoursSlept() == 0
                && row.getCpuHours() == 0
                && row.getMemoryGibHours() == 0;
    }

    public void costs(GetCostsResponse answer, String by, PrintWriter out) {
        ResourceHours all = answer.getTotal().getAllocated();
        boolean priced = all.hasCost();
        List<Column<Cost>> columns = new ArrayList<>(List.of(
                new Column<>(by, true, Cost::getName),
                new Column<>("CPU hours", true, row -> row.getAllocated().getCpuHours()),
                new Column<>("GiB hours", true, row -> row.getAllocated().getMemoryGibHours()),
                new Column<>(
                        "GPU hours",
                        all.getGpuHours() != 0,
                        row -> row.getAllocated().getGpuHours()),
                new Column<>(
                        "volume GiB hours",
                        all.getStorageGibHours() != 0,
                        row -> row.getAllocated().getStorageGibHours()),
                new Column<>("est. cost", priced, row -> cost(row.getAllocated()))));
        columns.addAll(parts("in use", false, priced, row -> row.hasInUse() ? row.getInUse() : null));
        columns.addAll(parts("oversized", !priced, priced, row -> row.hasOversized() ? row.getOversized() : null));
        columns.addAll(parts("idle", !priced, priced, row -> row.hasIdle() ? row.getIdle() : null));
        List<Cost> rows = new ArrayList<>(answer.getRowsList());
        Cost.Builder total = answer.getTotal().toBuilder().setName("TOTAL");
        if (answer.hasUnallocated()) {
            rows.add(Cost.newBuilder()
                    .setName("(unallocated)")
                    .setAllocated(answer.getUnallocated())
                    .build());
            total.setAllocated(CostAnswers.plus(all, answer.getUnallocated()));
        }
        print(columns, rows, total.build(), out);
        basis(answer.getBasis(), out);
    }

    public void nodes(GetNodesResponse answer, boolean compared, PrintWriter out) {
        List<Column<NodePool>> columns = new ArrayList<>(List.of(
                new Column<>("pool", true, NodePool::getName),
                new Column<>("nodes", true, NodePool::getNodes),
                new Column<>("needs now", true, NodePool::getNeededNow),
                new Column<>("at peak", true, NodePool::getNeededAtPeak),
                new Column<>("if recommended", true, NodePool::getNeededIfRecommended),
                new Column<>("CPU requested %", true, share(NodePool::getRequested, ResourceHours::getCpuHours)),
                new Column<>("CPU used %", true, share(NodePool::getUsed, ResourceHours::getCpuHours)),
                new Column<>(
                        "memory requested %", true, share(NodePool::getRequested, ResourceHours::getMemoryGibHours)),
                new Column<>("memory used %", true, share(NodePool::getUsed, ResourceHours::getMemoryGibHours)),
                new Column<>(
                        "GPUs requested %",
                        answer.getTotal().getCapacity().getGpuHours() > 0,
                        share(NodePool::getRequested, ResourceHours::getGpuHours)),
                new Column<>(
                        "est. hourly cost",
                        answer.getTotal().hasHourlyCost(),
                        pool -> pool.hasHourlyCost() ? pool.getHourlyCost() : null)));
        columns.addAll(parts("capacity", false, false, NodePool::getCapacity));
        columns.addAll(List.of(
                new Column<>(
                        "spare",
                        false,
                        pool -> pool.getNearlyEmptyList().stream()
                                .filter(NodePool.Node::getSpare)
                                .map(NodePool.Node::getName)
                                .reduce((one, other) -> one + " " + other)
                                .orElse(null)),
                new Column<>(
                        "cheapest type",
                        false,
                        pool -> pool.hasCheapest()
                                ? pool.getCheapest().getType().getName()
                                : null),
                new Column<>(
                        "cheapest nodes",
                        false,
                        pool -> pool.hasCheapest() ? pool.getCheapest().getNodes() : null),
                new Column<>(
                        "cheapest est. hourly cost",
                        false,
                        pool -> pool.hasCheapest() ? pool.getCheapest().getHourlyCost() : null)));
        print(
                columns,
                answer.getPoolsList(),
                answer.getTotal().toBuilder().setName("TOTAL").build(),
                out);
        if (!csv) {
            nearlyEmpty(answer, out);
            out.print(compared ? "\n" : "");
            answer.getPoolsList().stream()
                    .filter(pool -> compared && pool.getNodes() > 0)
                    .forEach(pool -> out.println(printable(cheapest(pool))));
        }
        basis(answer.getBasis(), out);
    }

    private static void nearlyEmpty(GetNodesResponse answer, PrintWriter out) {
        if (answer.getPoolsList().stream().allMatch(pool -> pool.getNearlyEmptyCount() == 0)) {
            return;
        }
        Table table = new Table("NODE", "POOL", "REQUESTED", "HELD BY");
        for (NodePool pool : answer.getPoolsList()) {
            for (NodePool.Node node : pool.getNearlyEmptyList()) {
                table.add(
                        node.getName(),
                        text(pool.getName()),
                        Math.round(100 * node.getRequestedShare()) + "%",
                        node.getSpare() ? "nothing: it is spare" : node.getHeldBy(0));
                node.getHeldByList().stream().skip(1).forEach(hold -> table.add("", "", "", hold));
            }
        }
        out.println();
        table.print(out);
    }

    private static String cheapest(NodePool pool) {
        NodePool.Shape shape = pool.getCheapest();
        return text(pool.getName()) + ": "
                + (pool.hasCheapest()
                        ? "the cheapest shape is %d of %s, at an estimated %s an hour."
                                .formatted(shape.getNodes(), shape.getType().getName(), text(shape.getHourlyCost()))
                        : "it has no pod that could move, or none of the machine types holds them all.");
    }

    private static Function<NodePool, @Nullable Object> share(
            Function<NodePool, ResourceHours> part, ToDoubleFunction<ResourceHours> resource) {
        return pool -> resource.applyAsDouble(pool.getCapacity()) == 0
                ? null
                : Math.round(
                        100 * resource.applyAsDouble(part.apply(pool)) / resource.applyAsDouble(pool.getCapacity()));
    }

    private static <R> List<Column<R>> parts(
            String name, boolean hours, boolean money, Function<R, @Nullable ResourceHours> part) {
        Function<Function<ResourceHours, @Nullable Object>, Function<R, @Nullable Object>> of =
                field -> row -> part.apply(row) instanceof ResourceHours each ? field.apply(each) : null;
        return List.of(
                new Column<>(name + " CPU hours", hours, of.apply(ResourceHours::getCpuHours)),
                new Column<>(name + " GiB hours", hours, of.apply(ResourceHours::getMemoryGibHours)),
                new Column<>("est. " + name, money, of.apply(CostViews::cost)));
    }

    private static @Nullable Double cost(ResourceHours hours) {
        return hours.hasCost() ? hours.getCost() : null;
    }

    /** CSV has no total, so that a column can be added up. */
    private <R> void print(List<Column<R>> all, List<R> rows, R total, PrintWriter out) {
        if (csv) {
            Csv.print(
                    all.stream().map(Column::heading).toList(),
                    rows.stream().map(row -> cells(all, row)).toList(),
                    out);
            return;
        }
        List<Column<R>> columns =
                all.stream().filter(column -> wide || column.shown).toList();
        Table table = new Table(columns.stream()
                .map(column -> column.heading.toUpperCase(Locale.ROOT))
                .toArray(String[]::new));
        Stream.concat(rows.stream(), Stream.of(total))
                .forEach(row -> table.add(
                        cells(columns, row).stream().map(CostViews::text).toArray()));
        table.print(out);
    }

    private static <R> List<@Nullable Object> cells(List<Column<R>> columns, R row) {
        List<@Nullable Object> cells = new ArrayList<>();
        columns.forEach(column -> cells.add(column.value.apply(row)));
        return cells;
    }

    /** A small amount keeps two digits, so that it does not read as nothing. */
    private static String text(@Nullable Object cell) {
        return switch (cell) {
            case null -> NONE;
            case Double number
            when number != 0 && Math.abs(number) < 0.1 ->
                BigDecimal.valueOf(number)
                        .round(new MathContext(2))
                        .stripTrailingZeros()
                        .toPlainString();
            case Double number -> String.format(Locale.ROOT, "%.2f", number + 0.0);
            default -> cell.equals("") ? "(none)" : cell.toString();
        };
    }

    private void basis(Basis basis, PrintWriter out) {
        if (!csv) {
            out.println();
            out.println(printable("From %s to %s UTC, of which %s was observed.%s"
                    .formatted(
                            TIME.format(Times.instant(basis.getFrom())),
                            TIME.format(Times.instant(basis.getTo())),
                            Durations.rough(Times.duration(basis.getObserved())),
                            basis.getCurrency().isEmpty() ? "" : " Prices are in " + basis.getCurrency() + ".")));
            basis.getNotesList().forEach(note -> out.println(printable(note)));
        }
    }
}
