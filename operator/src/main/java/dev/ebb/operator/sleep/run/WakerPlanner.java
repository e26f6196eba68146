package dev.ebb.operator.sleep.run;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import com.google.common.collect.TreeBasedTable;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.operator.sleep.decide.NetworkPolicies;
import dev.ebb.operator.sleep.decide.RuleContext;
import dev.ebb.operator.sleep.decide.RuleStateMachine;
import dev.ebb.operator.sleep.routing.ServiceRerouter;
import dev.ebb.operator.sleep.routing.WakerNetworkPolicy;
import dev.ebb.operator.sleep.routing.WakerPlans;
import dev.ebb.operator.sleep.routing.WakerSlices;
import dev.ebb.operator.snapshot.WorkloadView;
import dev.ebb.v1.WakerPlan;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** What a namespace's wakers must serve: the rules that need one and, for a while, those that did. For one thread at a time. */
final class WakerPlanner {
    private record Lingering(WakerPlan.Application application, Instant until) {}

    private final RuleLookups lookups;

    /** By the names of the waker and the rule, so that a rule that is deleted still lingers. */
    private final Table<String, String, Lingering> lingering = HashBasedTable.create();

    WakerPlanner(RuleLookups lookups) {
        this.lookups = lookups;
    }

    static boolean needsWaker(Rule rule, RuleContext context) {
        return !rule.status().routes().isEmpty()
                && (rule.status().phase() != Phase.AWAKE
                        || rule.awaitsPods(context.now())
                        || context.proxy().isWanted()
                        || rule.status().routes().stream()
                                .anyMatch(route -> ServiceRerouter.awaitsLoadBalancer(rule, route, context)));
    }

    /** A waker refuses the callers that it holds for an application that leaves the plan. */
    private static boolean isPlanned(Rule rule, RuleContext context, Instant now) {
        return lingersUntil(rule, context).isAfter(now) || context.waker().mayHoldCalls();
    }

    /** Until when its routes wait for new callers, as things stand. */
    private static Instant lingersUntil(Rule rule, RuleContext context) {
        return (needsWaker(rule, context)
                        ? context.now()
                        : Objects.requireNonNullElse(rule.status().since(), Instant.EPOCH))
                .plus(WakerPlans.LINGER);
    }

    static List<WakerNetworkPolicy.Port> ports(Map<Rule, RuleContext> contexts, Instant now) {
        List<WakerNetworkPolicy.Port> ports = new ArrayList<>();
        contexts.forEach((rule, context) -> {
            if (isPlanned(rule, context, now)) {
                NetworkPolicies policies = new NetworkPolicies(rule, context);
                List<WorkloadView> members =
                        RuleStateMachine.recorded(rule.status().workloads(), context.snapshot());
                rule.status()
                        .routes()
                        .forEach(route ->
                                ports.add(new WakerNetworkPolicy.Port(route, policies.admitted(route, members))));
            }
        });
        return ports;
    }

    /** Unless the ports are {@code guarded}, it has only the applications whose calls come to the waker already. */
    Table<String, String, WakerPlan.Application> plan(Map<Rule, RuleContext> contexts, boolean guarded, Instant now) {
        Table<String, String, WakerPlan.Application> plan = TreeBasedTable.create();
        contexts.forEach((rule, context) -> {
            boolean routed = context.snapshot().slices().keySet().stream()
                    .anyMatch(name -> name.contains(WakerSlices.mark(rule)));
            if (isPlanned(rule, context, now) && (guarded || routed)) {
                for (String waker : rule.status().wakers()) {
                    WakerPlan.Application application = new WakerPlans(rule, context, lookups).application(waker);
                    plan.put(waker, rule.name(), application);
                    WakerPlan.Application awake = application.toBuilder()
                            .setPhase(WakerPlan.Phase.AWAKE)
                            .setProbingRoutes(false)
                            .build();
                    lingering.put(waker, rule.name(), new Lingering(awake, lingersUntil(rule, context)));
                }
            }
        });
        lingering.values().removeIf(each -> !each.until.isAfter(now));
        lingering
                .rowMap()
                .forEach((waker, rules) -> rules.forEach((name, each) -> {
                    Map<String, WakerPlan.Application> planned = plan.row(waker);
                    Set<Integer> ports = planned.values().stream()
                            .flatMap(other -> other.getRoutesList().stream())
                            .map(WakerPlan.Route::getPort)
                            .collect(Collectors.toSet());
                    if (each.application.getRoutesList().stream().noneMatch(route -> ports.contains(route.getPort()))) {
                        planned.putIfAbsent(name, each.application);
                    }
                }));
        return plan;
    }
}
