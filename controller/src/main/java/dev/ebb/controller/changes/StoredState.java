package dev.ebb.controller.changes;

import dev.ebb.common.Span;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Heartbeat;
import dev.ebb.v1.Peer;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/**
 * All that outlasts a restart. Open connections do not: agents state them again as they reconnect.
 * Halves and agents' totals are too many to list, so they follow row by row.
 *
 * @param lookedAt when the timers were last stepped
 */
public record StoredState(
        List<AgentRow> agents, List<PodsRow> pods, List<TimerRow> timers, List<GapRow> gaps, Instant lookedAt) {

    public record AgentRow(
            String node,
            String run,
            List<String> endedRuns,
            long revision,
            Span covered,
            String coveredBy,
            Instant trustedFrom,
            Instant heardAt) {}

    public record PodsRow(String node, Heartbeat.Pods pods) {}

    public record TimerRow(Peer workload, Instant coveredFrom, Set<String> nodes, Instant readyBy) {}

    public record GapRow(String id, Gap gap) {}
}
