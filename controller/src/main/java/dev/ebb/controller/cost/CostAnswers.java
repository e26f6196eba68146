package dev.ebb.controller.cost;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.ebb.api.rule.Savings;
import dev.ebb.common.Times;
import dev.ebb.controller.totals.Amounts;
import dev.ebb.v1.Basis;
import dev.ebb.v1.Cost;
import dev.ebb.v1.GetCostsResponse;
import dev.ebb.v1.GetNodesResponse;
import dev.ebb.v1.GetSavingsResponse;
import dev.ebb.v1.Saved;
import dev.ebb.wire.Failure;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Orders the rows of answers about costs, and adds up the answers of several clusters. */
public final class CostAnswers {
    private CostAnswers() {}

    static List<Saved> orderSaved(Collection<Saved> rows, String by) {
        return ordered(
                rows,
                by,
                Saved::getName,
                Comparator.comparingDouble(Saved::getCost)
                        .thenComparingDouble(
                                row -> new Amounts(0, row.getCpuHours(), row.getMemoryGibHours(), row.getGpuHours(), 0)
                                        .weight()));
    }

    static List<Cost> orderCosts(Collection<Cost> rows, String by) {
        return ordered(
                rows,
                by,
                Cost::getName,
                Comparator.comparingDouble((Cost row) -> row.getAllocated().getCost())
                        .thenComparingDouble(Cost::getWeight));
    }

    private static <R> List<R> ordered(Collection<R> rows, String by, Function<R, String> name, Comparator<R> worth) {
        Comparator<R> byName = Comparator.comparing(name);
        return rows.stream()
                .sorted(by.equals("day") ? byName : worth.reversed().thenComparing(byName))
                .toList();
    }

    /** Each of these takes the answers by their clusters' names. Rows of the same name are added up. */
    public static GetSavingsResponse sumSavings(Map<String, GetSavingsResponse> answers, String by) {
        GetSavingsResponse all =
                answers.values().stream().reduce(CostAnswers::plus).orElseThrow();
        return all.toBuilder()
                .clearRows()
                .addAllRows(orderSaved(merged(all.getRowsList(), Saved::getName), by))
                .setBasis(basis(
                        answers,
                        GetSavingsResponse::getBasis,
                        each -> each.getTotal().hasCost()))
                .build();
    }

    public static GetCostsResponse sumCosts(Map<String, GetCostsResponse> answers, String by) {
        GetCostsResponse all =
                answers.values().stream().reduce(CostAnswers::plus).orElseThrow();
        return all.toBuilder()
                .clearRows()
                .addAllRows(orderCosts(merged(all.getRowsList(), Cost::getName), by))
                .setBasis(basis(
                        answers,
                        GetCostsResponse::getBasis,
                        each -> each.getTotal().getAllocated().hasCost()))
                .build();
    }

    /** No pod moves between clusters, so each pool stays apart, as {@code CLUSTER/POOL}. */
    public static GetNodesResponse sumNodes(Map<String, GetNodesResponse> answers) {
        GetNodesResponse.Builder all = answers.values().stream().reduce(CostAnswers::plus).orElseThrow().toBuilder()
                .clearPools();
        answers.forEach((cluster, answer) -> answer.getPoolsList()
                .forEach(pool -> all.addPools(pool.toBuilder().setName(cluster + "/" + pool.getName()))));
        return all.setBasis(basis(
                        answers,
                        GetNodesResponse::getBasis,
                        each -> each.getTotal().hasHourlyCost()))
                .build();
    }

    private static <R extends Message> Collection<R> merged(List<R> rows, Function<R, String> name) {
        return rows.stream()
                .collect(Collectors.toMap(name, row -> row, CostAnswers::plus))
                .values();
    }

    private static <A> Basis basis(Map<String, A> answers, Function<A, Basis> basis, Predicate<A> hasMoney) {
        List<Basis> all = answers.values().stream().map(basis).toList();
        Set<String> currencies = all.stream()
                .map(Basis::getCurrency)
                .filter(each -> !each.isEmpty())
                .collect(Collectors.toCollection(TreeSet::new));
        if (currencies.size() > 1) {
            throw new Failure(
                    "the clusters' prices are in " + String.join(" and ", currencies) + ", which can't be added up");
        }
        Set<String> notes = new LinkedHashSet<>();
        boolean anyMoney = answers.values().stream().anyMatch(hasMoney);
        answers.forEach((cluster, answer) -> notes.addAll(
                anyMoney && !hasMoney.test(answer)
                        ? List.of("The money leaves out " + cluster + ", which has no prices.")
                        : basis.apply(answer).getNotesList()));
        return Collections.min(all, Comparator.comparing(each -> Times.duration(each.getObserved()))).toBuilder()
                .setCurrency(String.join("", currencies))
                .clearNotes()
                .addAllNotes(notes)
                .build();
    }

    /** Adds doubles and counts at any depth, joins lists, and keeps the first of all else. */
    @SuppressWarnings("unchecked") // A builder makes its own type.
    public static <M extends Message> M plus(M one, M other) {
        Message.Builder sum = one.toBuilder();
        other.getAllFields().forEach((field, value) -> {
            Object own = one.getField(field);
            sum.setField(
                    field,
                    switch (value) {
                        case List<?> more ->
                            Stream.concat(((List<?>) own).stream(), more.stream())
                                    .toList();
                        case Double more -> Savings.round((Double) own + more);
                        case Integer more when field.getType() == FieldDescriptor.Type.UINT32 -> (Integer) own + more;
                        case Message more -> plus((Message) own, more);
                        default -> own;
                    });
        });
        return (M) sum.build();
    }
}
