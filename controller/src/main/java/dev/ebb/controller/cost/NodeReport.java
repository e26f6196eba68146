package dev.ebb.controller.cost;

import static dev.ebb.controller.request.RequestValidator.require;

import com.google.common.collect.ListMultimap;
import dev.ebb.api.rule.Savings;
import dev.ebb.controller.cost.PricedDays.Sum;
import dev.ebb.controller.nodes.ExhaustedBudget;
import dev.ebb.controller.nodes.NodePlanner;
import dev.ebb.controller.request.RequestValidator;
import dev.ebb.controller.totals.Category;
import dev.ebb.controller.totals.DailyTotals;
import dev.ebb.inventory.Node;
import dev.ebb.inventory.Pod;
import dev.ebb.kube.KubeClients;
import dev.ebb.v1.Basis;
import dev.ebb.v1.GetNodesRequest;
import dev.ebb.v1.GetNodesResponse;
import dev.ebb.v1.MachineType;
import dev.ebb.v1.NodePool;
import dev.ebb.v1.Peer;
import dev.ebb.v1.ResourceHours;
import java.io.IOException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.DoubleStream;

/** Sets each node pool's capacity against what its pods need. */
public final class NodeReport {
    private static final int MAX_TYPES = 2_000;
    private static final List<Category> SHOWN = List.of(Category.CAPACITY, Category.REQUESTED, Category.USED);

    private final CostAccounting accounting;
    private final GetNodesRequest request;
    private final Map<String, Map<Category, Sum>> sums = new TreeMap<>();
    private final Map<String, Integer> peaks = new HashMap<>();

    public NodeReport(CostAccounting accounting, GetNodesRequest request) {
        require(request.getMachineTypesCount() <= MAX_TYPES, "at most " + MAX_TYPES + " machine types can be compared");
        for (MachineType type : request.getMachineTypesList()) {
            RequestValidator.text(type.getName());
            require(
                    type.getCpus() > 0
                            && type.getMemoryGib() > 0
                            && type.getMaxPods() >= 0
                            && DoubleStream.of(
                                            type.getCpus(), type.getMemoryGib(), type.getGpus(), type.getHourlyPrice())
                                    .allMatch(PriceList::isPrice),
                    "a machine type needs CPUs, memory and a price, each up to 1,000,000,000");
        }
        this.accounting = accounting;
        this.request = request;
    }

    /** {@code sleepers} are the workloads that would be asleep now under the recommended rules. */
    public GetNodesResponse of(Set<Peer> sleepers) {
        PricedDays days = accounting.days(request.getPeriod(), request.getPrices());
        days.forEach(day -> add(days, day));
        Basis.Builder basis = days.basis();
        NodePlanner planner = accounting.planner();
        planner.nodes().forEach(node -> sums.computeIfAbsent(node.pool(), _ -> new EnumMap<>(Category.class)));
        badPrices(planner.nodes()).ifPresent(basis::addNotes);
        Map<String, Integer> needed = planner.needed(Pod::requests, Set.of());
        Map<String, Integer> recommended = planner.needed(accounting.facts().recommendedRequests(), sleepers);
        ListMultimap<String, NodePool.Node> nearlyEmpty = planner.nearlyEmpty(budgets(basis));
        PoolPrices prices = accounting.prices(request.getPrices());
        boolean endsNow = request.getPeriod().getTo().isEmpty();
        GetNodesResponse.Builder answer = GetNodesResponse.newBuilder().setBasis(basis);
        NodePool total = NodePool.getDefaultInstance();
        for (var each : sums.entrySet()) {
            String name = each.getKey();
            Function<Category, ResourceHours> hours =
                    category -> days.proto(each.getValue().getOrDefault(category, Sum.NONE));
            int now = needed.getOrDefault(name, 0);
            NodePool.Builder pool = NodePool.newBuilder()
                    .setCapacity(hours.apply(Category.CAPACITY))
                    .setRequested(hours.apply(Category.REQUESTED))
                    .setUsed(hours.apply(Category.USED))
                    .setNodes((int) planner.nodes().stream()
                            .filter(node -> node.pool().equals(name))
                            .count())
                    .setNeededNow(now)
                    .setNeededAtPeak(Math.max(peaks.getOrDefault(name, 0), endsNow ? now : 0))
                    .setNeededIfRecommended(recommended.getOrDefault(name, 0));
            if (!prices.in(name).isEmpty()) {
                pool.setHourlyCost(
                        Savings.round(prices.capacity(name).at(prices.in(name).prices())));
            }
            total = CostAnswers.plus(total, pool.build());
            planner.cheapest(name, request.getMachineTypesList(), accounting.asleep())
                    .ifPresent(pool::setCheapest);
            answer.addPools(pool.setName(name).addAllNearlyEmpty(nearlyEmpty.get(name)));
        }
        return answer.setTotal(total).build();
    }

    private void add(PricedDays days, DailyTotals day) {
        day.neededNodes().forEach((pool, nodes) -> peaks.merge(pool, nodes, Math::max));
        for (DailyTotals.Row row : day.rows()) {
            for (Category category : row.account().isPool() ? SHOWN : List.<Category>of()) {
                sums.computeIfAbsent(row.account().pool(), _ -> new EnumMap<>(Category.class))
                        .merge(category, days.sum(day, row, category), Sum::plus);
            }
        }
    }

    private List<ExhaustedBudget> budgets(Basis.Builder basis) {
        try {
            return accounting.facts().exhaustedBudgets();
        } catch (IOException e) {
            basis.addNotes(
                    "A PodDisruptionBudget may hold a spare node, as they can't be read: " + KubeClients.cause(e));
            return List.of();
        }
    }

    private static Optional<String> badPrices(List<Node> nodes) {
        return nodes.stream()
                .flatMap(node -> node.spec().prices().keySet().stream()
                        .filter(resource ->
                                PriceList.stated(node.spec(), resource).isEmpty())
                        .map(resource ->
                                "ebb.dev/%s-price of the node %s is left out, as it is no number such as 0.035."
                                        .formatted(resource, node.name())))
                .findFirst();
    }
}
