package dev.ebb.controller;

import dev.ebb.api.rule.Rule;
import dev.ebb.common.Times;
import dev.ebb.v1.Filter;
import dev.ebb.v1.GetRulesResponse;
import java.time.Instant;
import java.util.List;

/** Where the cluster's rules stand, for the API and the metrics. Any thread may ask. */
public interface RuleSource {
    /** For a controller with no cluster. */
    RuleSource NONE = _ ->
            GetRulesResponse.newBuilder().setAsOf(Times.proto(Instant.now())).build();

    GetRulesResponse get(Filter filter);

    /** By name. */
    default List<Rule> in(String namespace) {
        return List.of();
    }

    /** Whether the rules have been listed. */
    default boolean isReady() {
        return true;
    }
}
