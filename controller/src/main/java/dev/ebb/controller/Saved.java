package dev.ebb.controller;

import dev.ebb.v1.Gap;
import dev.ebb.v1.Heartbeat;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Counts;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/**
 * All that outlasts a restart. Open connections do not: agents state them again as they reconnect.
 * Halves and ledgers are too many to list, so they follow row by row.
 *
 * @param lookedAt when the timers were last stepped
 */
record Saved(List<AgentRow> agents, List<PodsRow> pods, List<TimerRow> timers, List<GapRow> gaps, Instant lookedAt) {

    record HalfRow(long id, Half half, Counts counts, Span seen) {}

    record AgentRow(
            String node,
            String run,
            List<String> endedRuns,
            long revision,
            Span covered,
            String coveredBy,
            Instant trustedFrom,
            Instant heardAt) {}

    record PodsRow(String node, Heartbeat.Pods pods) {}

    record LedgerRow(String node, long edge, Counts totals, Instant last) {}

    record TimerRow(Peer workload, Instant coveredFrom, Set<String> nodes) {}

    record GapRow(String id, Gap gap) {}
}
