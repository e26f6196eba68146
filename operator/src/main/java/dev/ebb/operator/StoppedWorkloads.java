package dev.ebb.operator;

import com.google.common.collect.Sets;
import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Rule;
import dev.ebb.controller.Observations;
import dev.ebb.operator.snapshot.RuleWatch;
import dev.ebb.v1.Peer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells a controller which workloads its cluster's rules have stopped. */
public final class StoppedWorkloads {
    private StoppedWorkloads() {}

    public static void follow(RuleWatch rules, Observations controller) {
        rules.tell((before, after) -> {
            Map<Peer, String> now = stopped(after);
            Sets.union(stopped(before).keySet(), now.keySet())
                    .forEach(each -> controller.setAsleep(each, now.get(each)));
        });
    }

    private static Map<Peer, String> stopped(@Nullable Rule rule) {
        Map<Peer, String> stopped = new HashMap<>();
        if (rule != null) {
            rule.status().workloads().stream()
                    .filter(member -> member.state() == Member.State.STOPPED && member.replicas() > 0)
                    .forEach(member -> stopped.put(member.peer(rule.namespace()), rule.name()));
        }
        return stopped;
    }
}
